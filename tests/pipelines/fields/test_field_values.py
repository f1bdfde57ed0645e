import json
from datetime import date

import pytest
from babel.dates import format_date
from hypothesis import given
from hypothesis import strategies as st

from catalog.content import Content
from pipelines.fields.records import given_fields
from pipelines.fields.values import values_of
from sites.site import Site
from tests.support.modelled import framed, modelled
from tests.support.pages import URL, prose, read

LOCALES = "en_US en_GB en_AU de_DE fr_FR es_ES it_IT nl_NL pt_BR pl_PL sv_SE ru_RU ja_JP"


def values(markup, at=URL, **fields):
    return values_of(Site(start=[URL], fields=fields), at, read(markup, at, fields=fields))


def value(markup, at=URL, **field):
    return values(markup, at, it=field).found.get("it")


def linked(*things):
    return "".join(f'<script type="application/ld+json">{json.dumps(thing)}</script>' for thing in things)


def day(text, language="en", at=URL, beside="", **field):
    return value(f'<html lang="{language}"><p id="d">{text}</p><p>{beside}', at, css="#d", type="date", **field)


def test_meta_tags_give_each_keyword_once():
    tags = '<meta property="article:tag" content="Birds, seed"><meta NAME="Article:Tag" content=" Seed ,Café">'
    assert value(tags, meta="article:Tag", split=",") == ["Birds", "seed", "Café"]


def test_the_first_source_that_a_page_has_counts():
    field = {"meta": "brand", "css": ".brand", "url": "/docs/(\\w+)"}
    assert value('<meta name="brand" content="A"><span class="brand">B</span>', **field) == ["A"]
    assert value('<meta name="brand" content=" "><span class="brand">B</span>', **field) == ["B"]
    assert value("<p>Nothing", **field) == ["page"]


@pytest.mark.parametrize("brand", ["Acme &amp; Co", {"@type": "Brand", "name": "Acme & Co"}, [{"@id": "#b"}]])
@pytest.mark.parametrize("path", ["brand", "brand.name", "Product.brand.Name"])
def test_a_path_finds_a_name_however_it_is_nested(brand, path):
    graph = [{"@type": "Brand", "@id": "#b", "name": "Acme & Co"}, {"@type": ["Product"], "brand": brand}]
    assert value(linked({"@graph": graph}), jsonld=path) == ["Acme & Co"]


def test_the_site_and_its_publisher_are_not_what_a_page_is_about():
    site = [{"@type": "WebSite", "name": "Site"}, {"@type": "Organization", "@id": "#o", "name": "Us"}]
    page = {"@type": "WebPage", "publisher": {"@id": "#o"}}
    assert value(linked(site, page), jsonld="name") is None
    assert value(linked(site, page | {"name": "Page"}, {"@type": "Recipe", "name": "Soup"}), jsonld="name") == ["Soup"]
    assert value(linked(site, page), jsonld="Organization.name") == ["Us"]


def test_json_ld_is_read_as_templates_leave_it():
    script = '/*<![CDATA[*/{"sku": 1.10, "x": "a,}", "availability": "https://schema.org/InStock",\n}/*]]>*/'
    fields = {name: {"jsonld": name} for name in ("sku", "x", "availability")}
    found = values(f'<script type="application/ld+json">{script}</script>', **fields).found
    assert found == {"sku": ["1.10"], "x": ["a,}"], "availability": ["InStock"]}


def test_structured_data_has_a_decimal_point_in_any_language_and_names_its_currency():
    offer = linked({"@type": "Product", "offers": {"lowPrice": "1.799", "priceCurrency": "eur"}})
    found = values(f'<html lang="de">{offer}', price={"jsonld": "offers.price", "type": "number"})
    assert (found.found, found.currencies) == ({"price": 1.799}, {"price": "EUR"})


CARD = '<li class="product post-{0}"><a href="/{0}"><img alt=""><h2>Other</h2><span class="price">£{0}</span></a></li>'


@pytest.mark.parametrize(
    ("markup", "price"),
    [
        ('<span class="price"><del>£20</del><span class="sr-only">It cost £20</span> <ins>£15</ins></span>', 15),
        ('<s><span class="price">£20</span></s> <span class="price">£15</span>', 15),
        ('<p class="price"><span>€</span><span>12</span><sup>99</sup></p>', 12.99),
        ('<span class="price" itemprop="price" content="1000.00">a grand</span>', 1000),
        ('<nav><b class="price">£0.00</b></nav><h1>Feeder</h1><b class="price">£9</b>', 9),
        ('<aside><b class="price">£9</b></aside>', 9),
        (f'<ul>{CARD.format(1)}{CARD.format(2)}</ul><h1>Feeder</h1><b class="price">£9</b>', 9),
        (f"<h1>All feeders</h1><ul>{CARD.format(1)}{CARD.format(2)}</ul>", None),
    ],
)
def test_a_selector_finds_the_price_of_the_page_itself(markup, price):
    assert value(markup, css=".price", type="number") == price


@pytest.mark.parametrize("tag", ["span", "code"])
@pytest.mark.parametrize("selector", [".b", "p > .b", "{}.b", ".a + *", "p :nth-child(2)", "[class=b]"])
def test_a_selector_sees_the_elements_that_reading_leaves_out(selector, tag):
    markup = f'<!doctype html><p><{tag} class="a">one</{tag}><{tag} class="b">two</{tag}>'
    assert value(markup, css=selector.format(tag)) == ["two"]


def test_an_attribute_or_a_part_of_the_text_can_be_named():
    assert value('<p data-SKU="A-1">x', css="p", attribute="data-SKU") == ["A-1"]
    assert value("<li>Colour: red<li>Size: 12 cm", css="li", pattern="Size: (.+)", type="number") == 12


def test_the_url_gives_values_to_documents_too():
    site = Site(start=[URL], fields={"team": {"url": "/teams/([^/]+)"}, "on": {"url": r"\d{4}/\d\d", "type": "date"}})
    found = values_of(site, "https://example.org/teams/Caf%C3%A9/2024/03/a.pdf", Content("pdf")).found
    assert found == {"team": ["Café"], "on": "2024-03"}


@pytest.mark.parametrize(
    ("text", "language", "expected"),
    [
        ("2024-03-05T19:30:00+01:00", "en", "2024-03-05T19:30:00+01:00"),
        ("20240305", "en", "2024-03-05"),
        ("1709667000", "en", "2024-03-05T19:30:00+00:00"),
        ("Tuesday 5th March 2024, 7:30 pm", "en", "2024-03-05T19:30:00"),
        ("Closes: Mar 5, 2024", "en", "2024-03-05"),
        ("5-Mar-24", "en", "2024-03-05"),
        ("5–7 March 2024", "en", "2024-03-05"),
        ("March 5–7, 2024", "en", "2024-03-05"),
        ("28 February – 2 March 2024", "en", "2024-02-28"),
        ("5. bis 7. März 2024", "de", "2024-03-05"),
        ("05.03.24", "de", "2024-03-05"),
        ("05.03.2024-07.03.2024", "de", "2024-03-05"),
        ("25/03/99", "en", "1999-03-25"),
        ("05/03/2024", "fr", "2024-03-05"),
        ("05/03/2024", "en-GB", "2024-03-05"),
        ("03/05/2024", "en-US", "2024-03-05"),
        ("2024年3月5日", "ja", "2024-03-05"),
        ("March 2024", "en", "2024-03"),
        ("marzo de 2024", "es", "2024-03"),
        ("03/2024", "en", "2024-03"),
        ("Built in 1897", "en", "1897"),
        ("31/02/2024", "en-GB", None),
        ("30 February 2024", "en", None),
        ("to be announced", "en", None),
    ],
)
def test_dates_as_people_write_them(text, language, expected):
    assert day(text, language) == expected


@given(
    st.dates(date(1990, 1, 1), date(2040, 1, 1)),
    st.sampled_from(LOCALES.split()),
    st.sampled_from(["short", "medium", "long", "full"]),
)
def test_any_day_is_read_back_in_its_own_language(when, locale, style):
    assert day(format_date(when, style, locale), locale.replace("_", "-")) == when.isoformat()


@given(st.text("0123456789./-: TMar–", max_size=24))
def test_any_text_gives_a_date_in_order_or_none(text):
    found = day(text, "en-GB")
    assert found is None or date.fromisoformat(f"{found}-01-01"[:10])


def test_the_order_of_day_and_month_is_never_guessed():
    found = values("<html lang=en><p>01/02/2024", due={"css": "p", "type": "date"})
    assert not found.found and "locale" in found.problems["due"]
    assert day("01/02/2024", locale="en-US") == "2024-01-02"
    assert day("01/02/2024", "en-US", beside="Opened 25/12/2023") == "2024-02-01"
    assert day("01/02/2024", at="https://example.org.uk/") == "2024-02-01"
    assert day("01/02/2024", "en-US", at="https://example.org.uk/") is None


SITE = Site(
    start=[URL],
    fields={"due_date": {"type": "date"}, "cost": {"record": "Price (net)", "type": "number"}, "tags": {}},
)


def test_a_record_gives_fields_by_name_or_column_and_keeps_those_not_yet_declared():
    given = {"Due Date": "5.3.2024", "price net": "1.200,50 €", "tags": ["a", 7, True, None], "later": "x", "cost": ""}
    content = Content("record", fields=given_fields(SITE, given))
    assert values_of(SITE, URL, content).found == {"due_date": "2024-03-05", "cost": 1200.5, "tags": ["a", "7", "true"]}
    assert values_of(Site(start=[URL], fields={"later": {}}), URL, content).found == {"later": ["x"]}


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"Price (net)": "dear"}, '"cost".*"dear" holds no number'),
        ({"Price (net)": 10**400}, '"cost".*15 digits'),
        ({"due_date": "01/02/2024"}, '"due_date".*locale'),
        ({"tags": {"a": 1}}, '"tags" should be a text'),
        ({"tags": "x" * 201}, '"tags".*200 characters'),
        ({"tags": ["x"] * 51}, '"tags" has more than 50'),
    ],
)
def test_a_record_with_a_value_that_cannot_be_read_is_told_why(given, cause):
    with pytest.raises(ValueError, match=cause):
        given_fields(SITE, given)


def test_pages_that_differ_in_a_field_are_no_copies_but_one_that_lacks_it_is():
    def variant(colour):
        return read(
            f'<meta name="colour" content="{colour}">{framed("Hat", prose(1))}', fields={"c": {"meta": "colour"}}
        )

    assert set(modelled({"a": variant("red"), "b": variant("blue")})) == {"a", "b"}
    assert set(modelled({"a": variant("red"), "b": variant("red"), "print": variant("")})) == {"a"}
