import psutil
import pytest

from catalog.content import Block
from catalog.index.door import visible_generations
from catalog.meaning import memory
from catalog.search.model import SearchRequest
from catalog.search.throughput.lines import Searcher
from tests.support.meaning import BASE, Town, every_core_taken, services
from tests.support.serving import entry

pytestmark = pytest.mark.slow

COUCH = "get rid of an old couch"
QUESTION = "my server was hacked what should I do"


def filler(mark):
    return " ".join(f"{mark}{number}" for number in range(60))


def section(heading, anchor, text):
    return [Block(heading, "h2", anchor=anchor, heading=heading), Block(text, anchor=anchor, heading=heading)]


@pytest.fixture(scope="module")
def council(tmp_path_factory, module_engine):
    council = Town(tmp_path_factory.mktemp("council"), module_engine)
    handbook = [
        *section("Parking", "parking", "Staff may leave their cars behind the town hall."),
        *section("Sickness", "sick", "Ring your manager before ten if you are unwell, and bring a doctor's note."),
    ]
    pages = services(
        canteen=("Lunch", "Ask a server for the soup of today. A server brings cake."),
        intrusion=("A compromised machine", "If an attacker has broken into your server, take it off the network."),
        handbook=("Staff handbook", *handbook),
        cursor=("Direct cursor", "Click anywhere on an empty page and type there, with the direct cursor."),
        riddle=("Crossword answers", "Across: oboe, exterminator, glacier, tango. Down: hire, saffron, comet, violet."),
        minutes=("Minutes", "writing", filler("a"), "direct", filler("b"), "cursor"),
    )
    council.publish(pages)
    council.embed()
    return council


@pytest.mark.parametrize(("query", "page"), [(COUCH, "bulky"), ("rodent infestation", "pests"), ("rodents", "pests")])
def test_a_page_is_found_without_any_of_the_words(council, query, page):
    results = council.search(query)
    assert (results.mode, results.hits[0].url, results.total) == ("meaning", BASE + page, len(results.hits))
    assert council.names(query, as_typed=True) == []


def test_meaning_lifts_the_page_that_answers_in_other_words(council):
    results = council.search(QUESTION, explain=True)
    assert (results.mode, council.names(QUESTION)) == ("any", ["intrusion", "canteen"])
    assert any("the meaning of" in line for line in results.hits[0].explanation)


@pytest.mark.parametrize(
    "query", [f"{COUCH} (a big one)", f"{COUCH} {' '.join(['that is in the way of all of us'] * 5)}"]
)
def test_brackets_and_length_do_not_turn_it_off(council, query):
    assert council.names(query)[0] == "bulky"


def test_a_phrase_in_a_sentence_binds_what_meaning_adds(council):
    assert "bulky" not in council.names('how do I get rid of an "old couch"')


def test_a_question_is_not_held_by_a_far_worse_page_that_has_its_words(council):
    assert council.names("where can I hire an exterminator", as_typed=True) == ["riddle"]
    assert council.names("where can I hire an exterminator")[:2] == ["pests", "riddle"]


def test_the_order_holds_from_page_to_page(council):
    assert [council.names(QUESTION, size=1, page=number) for number in (1, 2)] == [["intrusion"], ["canteen"]]


def test_keywords_that_a_page_has_by_chance_do_not_hide_the_page_about_them(council):
    assert council.names("writing direct cursor", as_typed=True) == ["minutes"]
    assert council.names("writing direct cursor") == ["cursor", "minutes"]


@pytest.mark.parametrize(
    "query",
    ["quantum chromodynamics lattice", "who won the cup final in 1966?", '"old couch"', "rodent_count", "+couch"],
)
def test_what_the_site_has_nothing_for_finds_nothing(council, query):
    assert council.names(query) == []


@pytest.mark.parametrize("query", ["server", "central library", '"pest control"', "rats OR frost", "intitle:lunch"])
def test_exact_queries_never_run_the_model(council, query, monkeypatch):
    monkeypatch.setattr(memory, "loaded", None)
    results = council.search(query)
    assert results.mode == "all" and results.hits


@pytest.mark.parametrize("limit", ["-sofas", "filetype:pdf", "inurl:pests", "lang:de", "site:example.com"])
def test_filters_and_exclusions_bind_it(council, limit):
    assert "bulky" not in council.names(f"{COUCH} {limit}")


def test_it_works_within_filters_and_facets(council):
    assert council.names(f"{COUCH} filetype:html -wasps")[0] == "bulky"
    assert council.names(COUCH, chosen={"type": ["pdf"]}) == []
    assert council.search(COUCH).facets["type"][0].count == council.search(COUCH).total


def test_the_snippet_and_the_link_lead_to_the_passage(council):
    hit = council.search("feeling ill, whom to phone").hits[0]
    assert (hit.link.partition(":~:")[0], hit.section) == (BASE + "handbook#sick", "Sickness")
    assert hit.snippet.startswith("Ring your manager") and hit.passage.endswith("a doctor's note.")


@pytest.mark.parametrize("noise", ["\ud800", "\x00", "🎉", "请假", "x" * 1500, "</s>"])
def test_no_character_in_a_sentence_is_an_error(council, noise):
    assert "intrusion" in council.names(f"my server was {noise} hacked")


def test_when_every_core_is_taken_words_alone_count(council, monkeypatch):
    with every_core_taken(monkeypatch, calm_seconds=0):
        assert council.names(QUESTION) == ["canteen", "intrusion"]
        assert council.search(QUESTION).provisional
    assert council.names(QUESTION) == ["intrusion", "canteen"]
    assert not council.search(QUESTION).provisional


def test_the_owners_settings_outweigh_it(town):
    town.publish(services())
    town.embed()
    town.site([BASE], pins={COUCH: [BASE + "salt"]})
    assert town.names(COUCH)[0] == "salt"
    town.site([BASE], deny="bulky")
    assert "bulky" not in town.names(COUCH)
    town.site([BASE])
    town.rank(meaning=False)
    assert town.names(COUCH) == []


def test_hidden_pages_and_other_audiences_pages_are_not_found(town):
    town.publish(services(pests=None))
    town.publish(services(bulky=None), "staff", ["staff"])
    town.embed()
    assert [town.names("rodent infestation", roles=roles) for roles in ([], ["staff"])] == [[], ["pests"]]
    town.json("hide", BASE + "bulky")
    assert "bulky" not in town.names(COUCH)


def test_a_page_is_not_found_by_text_that_it_has_lost(town):
    town.publish(services())
    town.embed()
    town.publish(services(pests=("Tennis courts", "Book a court by the hour.")))
    assert (town.names("rodent infestation"), town.names(COUCH)[0]) == ([], "bulky")


def test_a_question_finds_a_page_in_another_language_once_a_site_has_one(town):
    town.publish(services())
    town.embed()
    page = entry(BASE + "hunde", "Hundesteuer", "Wer einen Hund hält, zahlt 120 Euro im Jahr.", language="de")
    town.publish([page], "amt")
    assert {site: progress.state for site, progress in town.embed().items()} == {"main": "ready", "amt": "ready"}
    for question, name in [
        ("Wann öffnet die Bücherei?", "library"),
        ("图书馆几点开门", "library"),
        ("dog tax", "hunde"),
    ]:
        assert town.names(question)[0] == name
    assert town.search("Welke mattrassen en sofa's halen jullie op?").suggestion is None
    assert town.search("Wie hoch ist die Hundesteuer?").answer.text.endswith("120 Euro im Jahr.")


def test_a_helping_process_answers_a_question_with_the_models_of_the_server(council):
    config, searcher = council.config, Searcher()
    views = visible_generations(council.engine, config.sites, None)
    try:
        for query in (QUESTION, "Where may staff leave their cars?"):
            there = searcher.free[0].ask(council.engine, config, views, SearchRequest(query=query))
            here = council.search(query)
            assert (there.mode, there.hits, there.answer) == (here.mode, here.hits, here.answer)
        assert there.answer
        assert not any("onnxruntime" in each.path for each in psutil.Process(searcher.process.pid).memory_maps())
    finally:
        searcher.end()
