import pytest
from pydantic import ValidationError

from catalog.content import Block
from sites.settings.search import SearchSettings
from tests.support.searching import BASE, Library, names, page

FILLER = "Keepers feed every animal twice daily and clean each enclosure."
# For each query, a page that should win and one that should lose. The loser is indexed first, so it would win a tie.
CONTESTS = {
    "aardvark": ({"title": "Aardvark"}, [], ["aardvark aardvark"]),
    "bison": ({}, [Block("Bison", "h2")], ["Bison"]),
    "coyote": ({}, [Block("coyote", "term")], ["coyote"]),
    "dingo": ({}, [Block("dingo", ids="dingo")], ["dingo"]),
    "emu": ({"link_texts": ["emu"]}, ["emu"], ["emu"]),
    "ferret": ({"description": "ferret"}, ["ferret"], ["ferret"]),
    "gecko": ({"keywords": "gecko"}, ["gecko"], ["gecko"]),
    "heron": ({"inbound": 16}, ["heron"], ["heron"]),
    "ibex": ({}, [Block("Ibex", "h2")], [Block("Ibex", "h2", linked=4)]),
    "jumping": ({}, ["jumping"], ["jumps"]),
    "jump": ({}, ["jump"], ["jumped"]),
    "koala lemur": ({}, [f"koala lemur {FILLER}"], [f"koala {FILLER} lemur"]),
    "copy vole": ({}, [*[FILLER] * 7, "copies voles copies voles"], [*[FILLER] * 7, "copies voles and and"]),
    "getUserName": ({}, ["getUserName"], ["get user name"]),
    "pay_claim_sheet.docx": ({}, ["pay_claim_sheet.docx"], ["pay claim sheet docx"]),
}


@pytest.fixture(scope="module")
def library(module_engine):
    pages = []
    for number, (fields, winner, loser) in enumerate(CONTESTS.values()):
        pages += [page(f"l{number}", *loser, FILLER), page(f"w{number}", *winner, FILLER, **fields)]
    pages += [
        page("home", FILLER, "mole", template_text=["newt"], inbound=1024),
        page("hill", "A mole digs, a mole eats and a mole sleeps.", FILLER, inbound=1),
        page("pond", "newt", FILLER),
        page("archive/otter", "otter", title="Otter"),
        page("guide.pdf", "otter", FILLER, kind="pdf"),
        page("contact/", "Telephone"),
    ]
    return Library(
        module_engine,
        zoo=pages,
        common=[page(f"c{number}", "yak zebra") for number in range(9)],
        scarce=[page("s", "yak zebra"), *(page(f"s{number}", "plain words") for number in range(9))],
    )


@pytest.mark.parametrize(("number", "query"), list(enumerate(CONTESTS)))
def test_each_signal_lifts_a_page(library, number, query):
    ranked = library.ranked(query)
    assert ranked.index(f"w{number}") == 0 and f"l{number}" in ranked


def test_the_template_ranks_below_real_text(library):
    assert library.ranked("newt") == ["pond", "home"]


def test_links_do_not_outweigh_a_better_match(library):
    assert library.ranked("mole") == ["hill", "home"]


def test_equal_pages_score_alike_on_sites_where_their_words_are_common_and_rare(library):
    scores = [hit.score for hit in library.search("yak zebra").hits]
    assert len(scores) == 10 and min(scores) == pytest.approx(max(scores), rel=0.01)


def test_a_long_question_finds_the_page_with_its_rare_words(library):
    question = "Could somebody please tell me where the keepers take a koala or a lemur when it has been feeling ill?"
    assert names(library.search(question))[0] == "w11"


def test_boosts_lift_and_bury(library):
    assert library.ranked("otter") == ["archive/otter", "guide.pdf"]
    assert library.ranked("otter", settings={"boosts": {"/Archive/": 0.1}}) == ["guide.pdf", "archive/otter"]
    assert library.ranked("otter", settings={"boosts": {"/g*.pdf": 10}}) == ["guide.pdf", "archive/otter"]


def test_pins_come_first_in_their_order_and_obey_filters(library):
    settings = {"pins": {"Otter": [BASE + "contact", BASE + "guide.pdf", BASE + "missing"]}}
    results = library.search("OTTER", settings=settings)
    assert names(results) == ["contact/", "guide.pdf", "archive/otter"]
    assert [hit.pinned for hit in results.hits] == [True, True, False]
    assert library.ranked("otter filetype:pdf", settings=settings) == ["guide.pdf"]
    assert library.ranked("otter -telephone", settings=settings) == ["guide.pdf", "archive/otter"]
    assert library.ranked("otter keepers", settings=settings) == ["guide.pdf"]


def test_an_explanation_adds_up_to_the_score(library):
    by_site = {"zoo": {"boosts": {"/archive/": 2, "/elsewhere/": 5}}}
    hit = library.search("otter", by_site=by_site, explain=True).hits[0]
    *added, standing, boost = hit.explanation
    assert boost == 'x 2 boost for "/archive/"'
    assert any(line.endswith("words in the title") for line in added)
    assert standing.startswith("x 1.000 standing")
    assert 2 * sum(float(line.split()[1]) for line in added) == pytest.approx(hit.score, abs=0.03)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"boosts": {r"\.pdf$": 2}}, "looks like a regular expression"),
        ({"boosts": {"/old/": 0}}, "greater than"),
        ({"pins": {"otter": "/contact"}}, "not a URL"),
        ({"synonyms": [["alone"]]}, "at least 2"),
        ({"synonyms": [["a", "!"]]}, "no letter or digit"),
        ({"go_words": "it us"}, "several words"),
    ],
)
def test_a_setting_that_could_not_work_is_refused(settings, message):
    with pytest.raises(ValidationError, match=message):
        SearchSettings(**settings)
