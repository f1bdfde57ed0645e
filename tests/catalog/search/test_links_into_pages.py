from urllib.parse import unquote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from catalog.index.page import Page
from catalog.search.model import Suggestion
from catalog.search.results.links import Place, passage_link
from tests.support.pages import read
from tests.support.searching import BASE, Library

FILLER = "<p>" + "General remarks on feeding. " * 20 + "</p>"


def page(name, body, robots="", inbound=0):
    content = read(f'<html lang="en"><head><meta name="robots" content="{robots}"></head><body>{body}')
    return Page(key=name, site="", url=BASE + name, title=f"Page {name}", content=content, inbound=inbound)


@pytest.fixture(scope="module")
def library(module_engine):
    terms = "<p>See zoo.gate for more.</p><dl><dt>zoo.gate<dd>Opens the north-east gate, if set.</dl>"
    masked = "<p>The tapir sleeps <span data-nosnippet>behind door nine</span> all day.</p>"
    return Library(
        module_engine,
        one=[
            page("a", f'<h2 id="keys">Keys</h2>{FILLER}{terms}<h2>Night walks</h2><p>Bring a torch.</p>'),
            page("b", f'<p>A lemur waves.</p>{FILLER}<h2 id="lost">2.1 Lost umbrellas</h2>{masked}', inbound=5),
            page("c", f'{FILLER}<h2 id="c">Lost umbrellas</h2><h2>Late okapi</h2><p>It is shy.</p>', "max-snippet:40"),
            page("app#/birds", f"{FILLER}<p>The kiwi digs.</p>"),
        ],
        two=[page("d", '<h2 id="d">LOST UMBRELLAS</h2>')],
    )


@pytest.mark.parametrize(
    ("query", "link"),
    [
        ("zoo.gate", "a#keys:~:text=zoo.gate,-Opens%20the%20north%2Deast%20gate%2C"),
        ("keys", "a#keys"),
        ("lemur", "b"),
        ("tapir", "b#lost:~:text=The%20tapir%20sleeps"),
        ("shy", "c#c"),
        ("kiwi", "app#/birds:~:text=The%20kiwi%20digs."),
    ],
)
def test_a_link_names_the_words_that_its_anchor_does_not_show_if_they_may_be_quoted(library, query, link):
    assert library.search(query).hits[0].link == BASE + link


def test_equal_headings_are_one_suggestion_that_names_its_page_and_leads_to_its_section(library):
    assert library.suggest("lost umb")[1:] == [Suggestion("Lost umbrellas", BASE + "b#lost", "Page b")]


def test_a_heading_without_an_anchor_is_reached_by_its_words(library):
    assert library.suggest("night w")[-1].url == BASE + "a#keys:~:text=Night%20walks,-Bring%20a%20torch."
    assert library.suggest("late ok")[-1].url == BASE + "c#c"


def fragment(lines, line, at):
    shown = {"url": BASE, "type": "html", "text": "\n".join(lines)}
    return passage_link(shown, Place(line, "top"), lines[line], at).partition(":~:text=")[2]


def test_words_that_stand_earlier_too_are_told_apart_by_more():
    lines = ["If true, the gate opens.", "if true, the gate shuts.", "If true, the gate shuts."]
    fragments = [unquote(fragment(lines, line, 0)) for line in range(3)]
    assert fragments == ["If true, the gate", f"{lines[1]},-{lines[2]}", ""]


def test_chinese_is_cut_at_its_punctuation():
    assert unquote(fragment(["甲，乙，丙，丁，员工请假申请，戊，己，庚，辛。"], 0, 10)) == "员工请假申请，戊，己，庚"


WORDS = st.lists(st.sampled_from(["a", "B", "c-d,", "&", "…", "é" * 150]), min_size=1, max_size=20).map(" ".join)


@given(st.lists(WORDS, min_size=1, max_size=4), st.data())
def test_the_first_match_of_a_fragment_holds_the_spot_and_no_gap(lines, data):
    line = data.draw(st.integers(0, len(lines) - 1))
    at = data.draw(st.integers(0, len(lines[line]) - 1))
    if sought := " ".join(map(unquote, fragment(lines, line, at).split(",-"))).lower():
        start = " ".join(lines).lower().index(sought)
        assert start <= len(" ".join([*lines[:line], ""])) + at < start + len(sought) and "…" not in sought
