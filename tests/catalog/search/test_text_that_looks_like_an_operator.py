import random

import pytest

from catalog.content import Block
from catalog.index import lookalikes
from catalog.search.query import operators
from catalog.search.query.parser import parse, with_text
from tests.support.searching import Library, names, page


@pytest.fixture(scope="module")
def library(module_engine):
    return Library(
        module_engine,
        site=[
            page("rebase", Block("-i", kind="term"), "Edit the list before you rebase.", title="rebase"),
            page("story", "I rebase, and then I rebase again.", title="rebase"),
            page("plain", "We rebase often."),
            page("find", "Run find -name to match a file."),
            page("names", "Find a name for the cat."),
            page("sign", "Please do not feed the bears."),
            page("menu", "We feed at noon."),
            page("sql", "A column may be NOT NULL. CREATE OR REPLACE a view."),
            page("view", "Create a view of a column."),
            page("sick", "Kinds of leave:", "-sick leave", "-annual leave"),
            page("annual", "Annual leave in PDF."),
            page("named", "Annual leave by name in DOCX."),
        ],
    )


@pytest.mark.parametrize(
    ("query", "first", "words", "other"),
    [
        ("rebase -i", "rebase", ["-i"], "rebase -(i)"),
        ("what does rebase -i do?", "rebase", ["-i"], "what does rebase -(i) do?"),
        ("REBASE -I", "rebase", ["-I"], "REBASE -(I)"),
        ("rebsae -i", "rebase", ["-i"], "rebase -(i)"),
        ("find -name", "find", ["-name"], "find -(name)"),
        ("DO NOT FEED", "sign", ["NOT FEED"], "DO -(FEED)"),
        ("DO NOT FEED site:site", "sign", ["NOT FEED"], "DO -(FEED) site:site"),
        ("column NOT NULL", "sql", ["NOT NULL"], "column -(NULL)"),
    ],
)
def test_it_is_text_where_the_site_writes_it_or_all_is_in_capitals(library, query, first, words, other):
    results = library.search(query)
    (reading,) = results.readings
    assert (names(results)[0], reading.kind, reading.words, reading.other_query) == (first, "text", words, other)
    assert first not in library.found(other)


@pytest.mark.parametrize(
    ("query", "found", "words", "other"),
    [
        ("leave -sick", {"annual", "named"}, ["sick"], "leave sick"),
        ("leave NOT sick", {"annual", "named"}, ["sick"], "leave not sick"),
        ("LEAVE -SICK", {"annual", "named"}, ["SICK"], "LEAVE SICK"),
        ("leave -name", {"annual", "sick"}, ["name"], "leave name"),
        ("rebase -(i)", {"plain"}, ["i"], 'rebase "-i"'),
        ('leave -"sick leave" -filetype:pdf', {"annual", "named"}, ["sick leave"], 'leave "sick leave" -filetype:pdf'),
        ("leave -(sick OR pdf)", {"named"}, ["sick", "pdf"], "leave (sick OR pdf)"),
        ("bears -feed", set(), ["feed"], "bears feed"),
    ],
)
def test_an_exclusion_is_named_with_the_other_reading(library, query, found, words, other):
    results = library.search(query)
    (reading,) = results.readings
    assert (set(names(results)), reading.kind, reading.words, reading.other_query) == (found, "excluded", words, other)
    assert library.found(other) - found


def test_one_query_may_have_both(library):
    results = library.search("rebase -i -again")
    assert names(results) == ["rebase"]
    assert [each.other_query for each in results.readings] == ["rebase -i again", "rebase -(i) -again"]


@pytest.mark.parametrize("query", ["leave", "leave -filetype:pdf", "NOT NULL", "-i", "e-mail --all", '"rebase -i"'])
def test_nothing_is_said_where_no_word_could_be_left_out(library, query):
    assert library.search(query).readings == []


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("CREATE OR REPLACE", {"sql"}),
        ("CREATE OR REPLACE view", {"sql"}),
        ("create OR replace", {"sql", "view"}),
        ("(CREATE) OR REPLACE", {"sql", "view"}),
        ("PDF OR DOCX", {"annual", "named"}),
    ],
)
def test_or_among_capitals(library, query, found):
    assert library.found(query) == found


@pytest.mark.parametrize(
    ("text", "keys"),
    [
        ("tar [-x|-t] \u2212v, at -20", ["- x", "- t", "- v", "- 20"]),
        ("e-mail, 3-4, --all, a - b, CANNOT GO", []),
        ("Hauseingang und -tor\n-sick leave", []),
        ("IS NOT NULL", ["NOT null"]),
    ],
)
def test_what_a_page_writes_like_an_operator(text, keys):
    assert lookalikes.keys_in(text, []) == keys


def test_any_query_can_be_read_both_ways():
    chance = random.Random(3)
    pieces = [
        "-",
        "-a",
        "-B?",
        "NOT",
        "OR",
        "AND",
        "(",
        ")",
        '"',
        "x",
        "Y",
        "-site:z",
        "-.",
        "-中,文",
        "+c",
        " ",
        " ",
        " ",
    ]
    for _ in range(1000):
        parsed = parse("".join(chance.choice(pieces) + chance.choice(["", " "]) for _ in range(chance.randint(1, 9))))
        doubts = operators.doubts_in(parsed)
        if tree := with_text(parsed, {doubt.start for doubt in doubts}).tree:
            assert all(each.other_query != parsed.text for each in operators.readings(parsed, tree, doubts)), parsed
