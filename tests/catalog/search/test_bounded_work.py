"""What a search asks of the engine and does itself, counted for queries that were made to be costly."""

import random
import string
from collections import Counter

import pytest

from catalog.search.corpus import Corpus
from catalog.search.model import BadSearch
from catalog.search.results.marking import Marker
from catalog.search.results.pieces import Pieces
from tests.support.searching import Library, names, page

CHANCE = random.Random(1)
LETTERS = string.ascii_lowercase


def made_up(length):
    return "".join(CHANCE.choices(LETTERS, k=length))


VOCABULARY = [letter + made_up(6) for letter in LETTERS * 2]
COSTLY = {
    "long fuzzy words": " ".join(made_up(40) + "~2" for _ in range(32)),
    "fuzzy words": " ".join(made_up(12) + "~2" for _ in range(32)),
    "unknown words": " ".join(made_up(30) for _ in range(32)),
    "unknown compounds": " ".join("_".join(made_up(12) for _ in range(7)) for _ in range(6)),
    "wildcards": " OR ".join(f"{letter}*" for letter in LETTERS),
    "alternatives": " OR ".join(VOCABULARY),
    "near phrases": " OR ".join(f'"{first} {VOCABULARY[0]}"~100' for first in VOCABULARY),
    "long URL filters": VOCABULARY[0] + "".join(f" -inurl:{'é' * 199}{letter}" for letter in LETTERS),
}


@pytest.fixture(scope="module")
def library(module_engine):
    def lines():
        return [" ".join(CHANCE.choices(VOCABULARY, k=20)) for _ in range(150)]

    pages = [page(str(number), *lines(), "The last okapi sleeps.") for number in range(20)]
    return Library(module_engine, main=pages, other=[page("other", "okapi")])


@pytest.fixture
def work(monkeypatch):
    counted = Counter()
    ask, marks, lines_with = Corpus.ask, Marker.marks, Pieces.holding

    def count(clause):
        if isinstance(clause, dict):
            if "max_edits" in (options := clause.get("term", {})):
                counted[f"letters within {options['max_edits']}"] += len(clause["text"])
            counted["prefixes"] += "prefix" in clause
            counted["letters of patterns"] += len(clause.get("wildcard", {}).get("url", {}).get("value", ""))
        for each in clause.values() if isinstance(clause, dict) else clause if isinstance(clause, list) else ():
            count(each)

    def counting_ask(self, body, **params):
        count(body)
        return ask(self, body, **params)

    def counting_marks(self, text):
        found = marks(self, text)
        counted["marks"] += len(found)
        return found

    def counting_lines(self, *arguments, unspaced):
        counted["lines"] += len(lines := lines_with(self, *arguments, unspaced=unspaced))
        return lines

    monkeypatch.setattr(Corpus, "ask", counting_ask)
    monkeypatch.setattr(Marker, "marks", counting_marks)
    monkeypatch.setattr(Pieces, "holding", counting_lines)
    return counted


@pytest.mark.parametrize("kind", COSTLY)
def test_no_query_does_more_than_a_fixed_amount_of_work(library, work, kind):
    library.search(f"{VOCABULARY[0]} {VOCABULARY[1]}", size=20)
    plain = work.copy()
    work.clear()
    library.search(COSTLY[kind], size=20)
    most = {
        "letters within 2": 300,
        "letters within 1": 300,
        "prefixes": 120,
        "letters of patterns": 1200,
        "marks": 6000,
        "lines": 11 * plain["lines"],
    }
    assert work.total() and {name: count for name, count in work.items() if count > most[name]} == {}


def test_every_hit_of_a_long_query_still_has_a_marked_snippet(library):
    results = library.search(" ".join(VOCABULARY[:32]))
    assert results.total == 20 and all("<mark>" in hit.snippet for hit in results.hits)
    assert library.marked(" OR ".join([*(made_up(8) for _ in range(31)), "sleeps"])) == ["sleeps"]


def test_the_visitor_is_told_and_a_late_filter_holds(library):
    results = library.search("okapi " * 1000 + "site:other")
    assert names(results) == ["other"] and "only filters and exclusions" in results.notice
    mended = library.search("okpai" + " " * 3000 + "site:other")
    assert (names(mended), mended.suggestion) == (["other"], "okapi site:other")
    assert "count as several" in library.search(COSTLY["wildcards"]).notice


def test_a_query_too_long_to_read_is_refused_and_not_run_without_its_filter(library):
    with pytest.raises(BadSearch, match="65,536 characters"):
        library.search("okapi " * 20_000 + "site:other")
