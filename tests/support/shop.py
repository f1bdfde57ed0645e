"""A small shop, whose products have breadcrumbs, JSON-LD, meta tags and a price."""

import json

from tests.support.pages import prose
from tests.support.web import anchors, page

MARKUP = "<img src=x onerror=alert(1)>"
BRANDS = ["Acme", "Zenith Ltd", "Acme", *(f"Maker {letter}" for letter in "ABCDEFG"), MARKUP]
PRICES = ["£9.50", "£1,200.00", "£80", "£3", "£4", "£14.99", "£19", "£24", "£35", "£140", "£260", "On request"]


def product(number):
    section = ("Bird care", "Garden")[number % 2]
    thing = {"@type": "Product", "sku": f"10{number}", "brand": {"name": BRANDS[number % len(BRANDS)]}}
    thing |= {"weight": {"value": number + 1}, "url": "https://shop.example/", "itemCondition": "New"}
    head = f'<script type="application/ld+json">{json.dumps(thing)}</script><meta name="viewport" content="{number}">'
    head += f'<meta name="released" content="{2022 + number % 3}-03-{number + 1:02}">'
    trail = f'<nav class="breadcrumbs"><a href="/">Home</a> › <a href="/?in={number % 2}">{section}</a> › Feeder</nav>'
    body = f'{trail}<h1>Feeder {number}</h1><span class="price">{PRICES[number]}</span><p>{prose(number)}</p>'
    return page(body, f"Feeder {number}", head, lang="en-GB")


def stock(web):
    products = {f"/p{number}": product(number) for number in range(len(PRICES))}
    web.update(products | {"/": page("Welcome " + anchors(*products), "Shop")})
