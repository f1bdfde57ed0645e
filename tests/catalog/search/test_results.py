import msgspec
import pytest
from elasticsearch.dsl import Search
from hypothesis import example, given, settings
from hypothesis import strategies as st

from catalog.content import Block
from catalog.engine import indices
from catalog.engine.client import EngineError
from catalog.index.documents import DERIVED, to_document, with_derived
from catalog.search import keywords, page_text, search, suggest
from catalog.search.model import WINDOW, BadSearch, FacetValue, SearchRequest, Suggestion
from catalog.search.vocabulary import lexicon
from sites.settings.ranking import RankingSettings
from tests.support.searching import BASE, Library, names, page

pytestmark = pytest.mark.slow

LONG = "long?" + "x" * 9000
SETTINGS = {"synonyms": [["red", "dark rose"]], "pins": {"red": BASE + "a"}, "boosts": {"/b*": 2}}


@pytest.fixture(scope="module")
def library(module_engine):
    languages = ("de", "fr", "es", "it", "nl", "ru", "sv", "fi", "pt", "da", "tr", "ja")
    return Library(
        module_engine,
        one=[
            page(
                "a", "red quokka, the pangolin", title="Annual leave", language="en", date="2020-05-01T10:00:00+00:00"
            ),
            page("b", "quokka the pangolin panda", Block("2.1 Pangolin care", "h2"), kind="pdf", date="2023-01-01"),
            page("c", "quokka the pangolin, annual report", language="en"),
            page(LONG, "first", "second"),
        ],
        two=[page("d", "quokka Pancréas", language="de", date="2021-01-01")],
        world=[page(code, "red", title="", language=code) for code in languages],
    )


def test_facets_count_the_matches_and_leave_their_own_choice_out(library):
    results = library.search("quokka", chosen={"site": ["two"]})
    assert (results.total, names(results)) == (1, ["d"])
    assert results.facets["site"] == [FacetValue("one", 3), FacetValue("two", 1)]
    assert results.facets["language"] == [FacetValue("de", 1)]
    everything = library.search("quokka").facets
    assert [year.value for year in everything["year"]] == ["2023", "2021", "2020"]
    assert everything["type"] == [FacetValue("html", 3), FacetValue("pdf", 1)]


def test_sorting_by_date_puts_undated_pages_last(library):
    assert library.ranked("quokka", sort="date") == ["b", "d", "a", "c"]


def test_pages_follow_on_and_end_at_the_window(library):
    paged = [name for number in (1, 2, 3) for name in library.ranked("quokka", size=2, page=number)]
    assert paged == library.ranked("quokka")
    assert library.search("quokka", size=30, page=WINDOW // 30 + 1).total == 4
    with pytest.raises(BadSearch, match="first 10,000 results"):
        library.search("quokka", size=10, page=WINDOW // 10 + 1)


def test_only_the_generations_given_are_read(library):
    engine, sites, request = library.engine, library.sites(), SearchRequest(query="quokka")
    assert names(search(engine, sites, {"two": library.generations["two"]}, request)) == ["d"]
    assert search(engine, sites, {}, request).total == 0
    assert (suggest(engine, sites, {}, "quo"), page_text(engine, {}, BASE + "a")) == ([], None)


def test_more_index_names_than_a_request_line_holds(library):
    generations = {f"s{number}": library.generations["two"] for number in range(89)}
    sites = dict.fromkeys(generations, library.sites()["two"])
    generations["s88"] = library.generations["one"]
    for query, expected in {"pancraes": {"d"}, "panda pancreas": {"b", "d"}, "xyzzy": set()}.items():
        assert set(names(search(library.engine, sites, generations, SearchRequest(query=query)))) == expected


def test_a_site_that_cannot_be_read_is_an_error_and_not_a_short_result(engine):
    library = Library(engine, good=[page("a", "quokka")])
    broken = f"{engine.prefix}-unassigned"
    nowhere = {"settings": {"routing.allocation.require._name": "no such node"}}
    engine.request("PUT", f"/{broken}", nowhere, params={"wait_for_active_shards": 0})
    library.generations["bad"] = msgspec.structs.replace(library.generations["good"], index=broken)
    with pytest.raises(EngineError, match="only part"):
        library.search("quokka")
    indices.delete(engine, broken)


def test_words_complete_by_frequency_and_then_come_titles_and_headings(library):
    words = [Suggestion("pangolin"), Suggestion("pancréas"), Suggestion("panda")]
    assert library.suggest("Pan") == [*words, Suggestion("Pangolin care", BASE + "b", "Untitled")]
    assert library.suggest("pancre") == [Suggestion("pancréas")]
    assert len(library.suggest("pan", size=2)) == 2


def test_a_completion_follows_on_from_the_words_before(library):
    assert library.suggest("annual re") == [Suggestion("annual report")]
    assert library.suggest("annual le") == [Suggestion("Annual leave", BASE + "a")]


def test_titles_of_a_site_too_large_for_memory_still_complete(engine, monkeypatch):
    monkeypatch.setattr(lexicon, "MAX_PAGES", 1)
    library = Library(engine, big=[page("a", "text"), page("b", "text", title="Wombat care")])
    assert library.suggest("womb") == [Suggestion("Wombat care", BASE + "b")]


def test_keywords_are_the_words_on_most_pages_without_stop_words(library):
    found = keywords(library.engine, library.sites()["one"], library.generations["one"], 3)
    assert found == [FacetValue("pangolin", 3), FacetValue("quokka", 3), FacetValue("untitled", 3)]


@pytest.mark.parametrize("name", ["c#section", LONG])
def test_the_text_of_a_page(library, name):
    found = page_text(library.engine, library.generations, BASE + name)
    assert found.text == ("first\nsecond" if name == LONG else "quokka the pangolin, annual report")
    assert page_text(library.engine, library.generations, BASE + "x" + name) is None


def test_derived_fields_can_be_made_again_from_the_others():
    document = to_document(page("a", Block("Heading", "h1"), "text", link_texts=["link"], language="de"))
    assert with_derived({field: value for field, value in document.items() if field not in DERIVED}) == document


PIECES = [
    "red", "quokka", "pangoiln", "the", "die", " ", " ", " ", " OR ",
    " AND ", " NOT ", "(", ")", '"', "“", " -", " +", "*",
    "~", "~9", "\\", "/", ":", "^", "{", "site:", "intitle:", "inurl:", "lang:", "filetype:", "before:", "after:0001",
    "c++", ".net", "a.b", "e-mail", "getUser", "请假", "\x00", "\ud800", "\u0301", "🎉", "'", "_",
]  # fmt: skip


@settings(max_examples=120)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=30).map("".join))
@example(" ".join(f"zq{n}x.getName{n}.zqa-zqb" for n in range(40)))
@example(" ".join("-".join(f"zq{n}x{m}" for m in range(18)) for n in range(12)))
@example(" ".join(f'"absolutelyzq{chr(97 + n)} internationals"' for n in range(20)))
@example(" ".join(f"zq{n}-a*" for n in range(40)))
@example("zq OR -(zq " * 30 + ")" * 30)
@example("请假" * 1000)
@example("OR " * 600)
@example("inurl:" + "a?" * 500)
def test_no_input_is_an_error(library, query):
    results = library.search(query, settings=SETTINGS, ranking=RankingSettings(), size=3)
    assert len(results.hits) == min(results.total, 3)
    assert len(library.suggest(query)) <= 8


def test_every_body_is_one_that_the_elasticsearch_library_understands(library, monkeypatch):
    bodies, send = [], library.engine.request

    def record(method, path, body=None, **options):
        if path.endswith("/_search"):
            bodies.append(msgspec.json.decode(msgspec.json.encode(body)))
        return send(method, path, body, **options)

    monkeypatch.setattr(library.engine, "request", record)
    filters = "site:example.org/a filetype:html inurl:a lang:en after:2000 before:2030 intitle:annual"
    for query in ("red", f'"red quokka"~2 pang* -e-mail {filters}', "pangoiln", "quokak xyzzy"):
        library.search(query, by_site={"one": SETTINGS}, explain=True, sort="date", chosen={"type": ["html"]})
    assert len(bodies) > 10
    for body in bodies:
        assert Search.from_dict(body).to_dict().keys() == body.keys()
