"""Text that a browser shows differently from its markup: shadow trees, cloaked addresses, superscript."""

import pytest

from tests.support.pages import read, texts


def host(shadow, children="", attributes=""):
    return f'<x-card {attributes}><template shadowrootmode="open">{shadow}</template>{children}</x-card>'


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("<p>before" + host("<style>p {}</style><p>inner</p>") + "after", ["before", "inner", "after"]),
        (
            host('<h2><slot name="t">none</slot></h2><p>a <slot></slot> c</p>', 'b<i slot="t">T</i><p slot="x">no</p>'),
            ["T", "a b c"],
        ),
        (host("<slot>fallback</slot><template><p>inert</p></template> end", " "), ["fallback end"]),
        (host(host("<p>a <slot></slot></p>", "<slot></slot>"), "passed on"), ["a passed on"]),
        (host("one <slot></slot>", host("two <slot></slot>", "three")), ["one", "two three"]),
        (f"<template>{host('inert')}</template>shown", ["shown"]),
    ],
)
def test_a_shadow_tree_is_read_with_its_slots_filled(markup, expected):
    assert texts(markup) == expected


def test_links_in_a_shadow_tree_are_found():
    links = read(host('<a href="/a">A</a><slot></slot>', '<a href="/b">B</a>')).links
    assert [link.text for link in links] == ["A", "B"]


def test_an_address_that_a_cdn_hid_is_text_and_no_link():
    code = "2a" + bytes(byte ^ 0x2A for byte in "zoë@example.org".encode()).hex()
    hidden, path = f'class="__cf_email__" data-cfemail="{code}">[email protected]', "/cdn-cgi/l/email-protection"
    content = read(f'<p>To <a href="{path}" {hidden}</a>.<p><a href="{path}#{code}"><span {hidden}</span></a>')
    assert [block.text for block in content.blocks] == ["To zoë@example.org.", "zoë@example.org"]
    assert content.links == []
    assert texts('<span data-cfemail="xyz">as written</span>') == ["as written"]


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("quokka<sup>a</sup> and tapir<sup>12</sup>.", "quokka a and tapir 12."),
        ("<b>EU</b><sup>1</sup><sup>,4</sup> in 2019<sup>4</sup>", "EU 1,4 in 2019 4"),
        ('tapir<a href="#n"><sup>1</sup></a> okapi<a href="#m">2</a>', "tapir 1 okapi 2"),
        ('tapir<span style="vertical-align: super">1</span>', "tapir 1"),
        ("<sup>1</sup>Institute, Acme<sup>TM</sup>", "1 Institute, Acme TM"),
        ("CO<sub>2</sub>, 5 m<sup>2</sup>, km<sup>3</sup>, 1<sup>st</sup>", "CO2, 5 m2, km3, 1st"),
        ("XIX<sup>e</sup> M<sup>me</sup> <sup>14</sup>C Ca<sup>2+</sup>", "XIXe Mme 14C Ca2+"),
        ("<sup>left<p>open", "left open"),
    ],
)
def test_a_footnote_mark_is_no_part_of_its_word(markup, expected):
    assert " ".join(texts(markup)) == expected
