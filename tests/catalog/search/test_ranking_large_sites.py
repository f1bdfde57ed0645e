"""The limits are lowered, so that sixty pages are a large site."""

import pytest

from catalog.content import Block
from catalog.search import corpus
from catalog.search.scoring import plan
from tests.support.searching import BASE, Library, names, page

FILLER = "and other words that say little " * 5


@pytest.fixture(scope="module")
def library(module_engine):
    pages = [page(f"p{n}", f"An okapi {FILLER * (1 + n % 7)} and its calf.", inbound=n % 5) for n in range(55)]
    pages += [
        page("titled", "About this animal.", title="Okapi calf"),
        page("phrase", Block("Okapi calf care", "h2"), "Every okapi calf is shy."),
        page("defined", Block("okapi", "term"), "Its calf has stripes."),
        page("listing", "okapi okapi calf calf", title="Okapi calf list", kind="pdf", standing=0.1),
        page("plural", "Okapis graze. " * 6 + "Calves follow."),
        page("wordless", "Nothing of the kind."),
    ]
    return Library(module_engine, main=pages, other=[page("far", "okapi calf", title="Okapi")])


@pytest.fixture
def as_large(monkeypatch):
    def lower():
        monkeypatch.setattr(corpus, "LARGE", 20)
        monkeypatch.setattr(plan, "CANDIDATES", 16)

    return lower


@pytest.mark.parametrize("query", ["okapi calf", '"okapi calf" OR stripes', "okapi calves -shy", "okapi calf giraffe"])
def test_the_best_pages_their_scores_and_the_counts_are_those_of_ranking_every_match(library, as_large, query):
    whole = library.search(query, size=3)
    as_large()
    staged = library.search(query, size=3)
    assert whole.hits and (names(staged), staged.total, staged.facets) == (names(whole), whole.total, whole.facets)
    assert [hit.score for hit in staged.hits] == pytest.approx([hit.score for hit in whole.hits], rel=1e-5)


def test_paging_past_the_candidates_shows_every_match_once(library, as_large):
    as_large()
    shown = [name for number in range(1, 14) for name in names(library.search("okapi", size=5, page=number))]
    assert len(shown) == len(set(shown)) == 61


def test_pins_and_boosts_reach_pages_that_would_be_no_candidates(library, as_large):
    as_large()
    settings = {"main": {"pins": {"okapi": [BASE + "wordless"]}, "boosts": {"/p13": 50}}}
    results = library.search("okapi", by_site=settings, size=2, explain=True)
    assert names(results) == ["wordless", "p13"] and results.hits[0].pinned
    assert results.hits[1].explanation[-1] == 'x 50 boost for "/p13"'
