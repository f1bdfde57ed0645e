"""nosnippet, max-snippet and data-nosnippet: the text is found, and never shown."""

import html
import re

import msgspec
import pytest

from catalog.index.documents import to_document
from catalog.index.page import Page
from catalog.index.portable import checked_key, document_from
from catalog.search import page_text
from tests.support.pages import read
from tests.support.searching import BASE, Library


def page(name, body, robots="", **fields):
    head = f'<meta name="robots" content="{robots}"><meta name="description" content="Described as {name}ish">'
    content = read(f'<html lang="en"><head>{head}</head><body>{body}')
    return Page(key=name.ljust(32, "0"), site="zoo", url=BASE + name, title="Notes", content=content, **fields)


PAGES = [
    page(
        "a",
        "<h2 data-nosnippet>Smugglers tunnel</h2><p>The quokka is fed at noon. <span data-nosnippet>Its code is "
        "wallaby.</span> Visitors watch.</p><h2>Feeding rules</h2><footer data-nosnippet>Ring Bartholomew</footer>",
    ),
    page("b", '<h2 id="stew">Kelp stew</h2><p>The narwhal has a secret recipe.</p>', "nosnippet"),
    page("c", "<h2>A heading that is longer than the limit</h2><p>Fish &amp; chips. " + "Filler. " * 9 + "The tapir "
         "sleeps all day long and well into the evening.</p>", "max-snippet:25"),
]  # fmt: skip
PAGES[0].template_text = [PAGES[0].content.blocks.pop().text]


@pytest.fixture(scope="module")
def library(module_engine):
    return Library(module_engine, zoo=PAGES)


@pytest.mark.parametrize(
    ("word", "name"),
    [("wallaby", "a"), ("smugglers", "a"), ("bartholomew", "a"), ("recipe", "b"), ("kelp", "b"), ("bish", "b")],
)
def test_it_is_found_and_shown_nowhere(library, word, name):
    (hit,) = library.search(word).hits
    assert hit.url == BASE + name
    shown = [hit, library.suggest(word[:3]), page_text(library.engine, library.generations, hit.url)]
    shown += [library.search(word[:-2] + word[-1] + word[-2]).suggestion, library.search("quokka OR narwhal").hits]
    assert word not in str(shown).lower()


def test_the_rest_of_the_page_is_shown(library):
    assert library.search("quokka").hits[0].snippet.startswith("The <mark>quokka</mark> is fed at noon. … Visitors")
    assert "Feeding rules" in [each.text for each in library.suggest("feed")]
    assert library.search("qoukka").suggestion == "quokka"


def test_max_snippet_bounds_all_that_is_shown(library):
    for word in ("tapir", "chips", "evening"):
        (hit,) = library.search(word).hits
        assert f"<mark>{word}</mark>" in hit.snippet
        assert len(html.unescape(re.sub("</?mark>", "", hit.snippet)) + hit.section) <= 25
    assert page_text(library.engine, library.generations, BASE + "c").text == "A heading that is longer"
    assert not [each for each in library.suggest("a heading") if each.url]


@pytest.mark.parametrize("each", [*PAGES, page("d", "Gone soon", "unavailable_after: 2031-02-03")])
def test_the_limits_travel_in_a_catalog(each):
    document = to_document(each)
    line = msgspec.json.encode({"key": each.key} | document)
    assert checked_key(line) == each.key
    assert document.items() <= msgspec.json.decode(document_from(line, "zoo").source).items()


@pytest.mark.parametrize(
    ("markup", "shown"),
    [
        ("<div data-nosnippet><p>one</p><p>two <b data-nosnippet>three</b> four</p></div>five", ["", "", "five"]),
        ("<p>one <span DATA-NOSNIPPET=false>two<br><br>three</span> four", ["one", "four"]),
        ('<p>one <img data-nosnippet alt="two"></p><div data-nosnippet><img alt="three"></div>', ["one", "", ""]),
        ("<p>a <dfn>b <i data-nosnippet>c</i></dfn></p><p>d<span data-nosnippet></span></p>", ["a b", "", "d"]),
    ],
)
def test_data_nosnippet_covers_all_inside_its_element(markup, shown):
    content = read(markup)
    assert [content.masked.get(block.text, block.text) for block in content.blocks] == shown


def test_masked_link_text_is_not_lent_to_its_target():
    markup = '<p><a href="/a" data-nosnippet>one</a> <a href="/b">two</a> <a href="/c"><i data-nosnippet>three</i></a>'
    assert [link.text for link in read(markup).links] == ["", "two", ""]
