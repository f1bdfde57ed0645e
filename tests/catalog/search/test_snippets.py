import html
import random
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from catalog.content import Block
from catalog.search.query.syntax import Word
from catalog.search.results import marking
from catalog.search.results.marking import Marker
from catalog.search.results.snippets import MOST, snippet
from catalog.search.scoring.weights import Weighted
from tests.support.searching import BASE, Library, page

FILLER = "General remarks on feeding. "


@pytest.fixture(scope="module")
def library(module_engine):
    sections = [
        Block("Wombat burrows", linked=14),
        Block("One", "h2", "One", "one"),
        Block("A quokka lives here. " + FILLER * 40, heading="One", anchor="one"),
        Block("Wombat burrows", "h2", "Wombat burrows", "über uns"),
        Block(FILLER * 9 + "The quokka is shy at noon. " + FILLER * 20, heading="Wombat burrows", anchor="über uns"),
    ]
    return Library(
        module_engine,
        zoo=[
            page("sections", *sections),
            page("a.pdf", Block("cover", anchor="page=1"), Block("narwhal", anchor="page=3"), kind="pdf"),
            page("terms", "The flag core.eol is explained below.", Block("core.eol", "term"), "Sets the line ending."),
            page("markup", "tapir <img src=x onerror=alert(1)> & <mark>"),
            page(
                "forms",
                "Runners were running on the runway; Straße, NÓMINA, e-mail, getUserName, C++ and C, 员工请假申请",
            ),
            page("huge", *[FILLER * 30] * 2000, Block(FILLER * 40_000 + "The last okapi sleeps. Fin.", anchor="end")),
            page("home", "Welcome to our zoo", title="Lemur", template_text=["Call reception", "Welcome, members"]),
            page("described", "Body", title="Serval", description="All about cats."),
        ],
    )


@pytest.mark.parametrize(
    ("query", "marked"),
    [
        ("runs", ["running"]), ("strasse nomina", ["Straße", "NÓMINA"]), ("email", ["e-mail"]), ("user", ["User"]),
        ("get_user_name", ["getUserName"]), ("c++", ["C++"]), ("c", ["C"]), ("请假", ["请假"]), ("runw*", ["runway"]),
        ("runwya~1", ["runway"]), ('"on the runway"', ["on the runway"]), ("the runway", ["runway"]),
        ("runwya", ["runway"]),
    ],
)  # fmt: skip
def test_every_form_that_matches_is_marked_and_no_other(library, query, marked):
    assert library.marked(query) == marked


def test_the_best_passage_is_shown_in_whole_sentences_and_linked(library):
    (hit,) = library.search("shy quokka").hits
    assert hit.snippet.startswith("The <mark>quokka</mark> is <mark>shy</mark> at noon.")
    assert hit.snippet.endswith("feeding.")
    assert hit.link == BASE + "sections#%C3%BCber%20uns:~:text=quokka%20is%20shy%20at"
    assert hit.section == "Wombat burrows"


def test_a_heading_wins_over_its_entry_in_the_contents(library):
    assert library.search("wombat").hits[0].link.endswith("uns")


def test_a_definition_wins_over_a_mention(library):
    assert library.search("core.eol").hits[0].snippet == "<mark>core.eol</mark> · Sets the line ending."


def test_a_link_leads_to_the_page_of_a_pdf(library):
    assert library.search("narwhal").hits[0].link == BASE + "a.pdf#page=3"


def test_the_end_of_a_huge_page_is_found(library):
    (hit,) = library.search("okapi").hits
    assert hit.snippet.startswith("The last <mark>okapi</mark> sleeps.")
    assert hit.link.endswith("#end:~:text=last%20okapi%20sleeps.%20Fin.")


def test_page_text_stays_text(library):
    assert library.search("tapir").hits[0].snippet == (
        "<mark>tapir</mark> &lt;img src=x onerror=alert(1)&gt; &amp; &lt;mark&gt;"
    )


@pytest.mark.parametrize(
    ("query", "shown"),
    [
        ("welcome", "<mark>Welcome</mark> to our zoo"),
        ("reception", "Call <mark>reception</mark>"),
        ("lemur", "Welcome to our zoo"),
        ("serval", "All about cats."),
    ],
)
def test_the_text_comes_before_the_template_and_the_description(library, query, shown):
    assert library.search(query).hits[0].snippet == shown


TEXT = st.lists(st.sampled_from(["\n", ". ", " ", "。", "<b>", "x" * 700, "word " * 90, "ß"]) | st.text(max_size=4))


@given(TEXT.map("".join), TEXT.map("".join))
def test_a_word_is_marked_in_a_short_snippet_wherever_it_is(before, after):
    marker = Marker([Weighted(Word("quokka"), 1)], lambda words: dict.fromkeys(words, frozenset()))
    shown = snippet({"url": BASE, "title": "", "text": f"{before} Quokka {after}"}, marker).html
    assert "<mark>Quokka</mark>" in shown
    plain = re.sub("</?mark>", "", shown)
    assert "<" not in plain and len(html.unescape(plain)) < MOST + 20


def test_ascii_is_cut_into_words_as_any_other_text_is():
    chance = random.Random(1)
    for _ in range(3000):
        text = "".join(chance.choices(["a", "bcd", "E", "FGH", "1", "23", " ", "+", "++", "#", "_", "'", "."], k=8))
        assert marking._ASCII_ATOM.findall(text) == marking._ATOM.findall(text), text
