import pytest

from catalog.engine import bulk, indices
from catalog.search import keywords
from tests.support.searching import Library, names, page


@pytest.fixture(scope="module")
def library(module_engine):
    return Library(
        module_engine,
        zoo=[
            page("1", "quokka island"),
            page("2", "narwhal tusk", kind="pdf"),
            page("3", "pangolin scales, see get_user_name and PyTuple_New"),
            page("4", "Prüfung annual leave"),
            page("5", "staff recieve parcels"),
            page("6", "the card game"),
            page("7", "员工请假流程"),
            page("renaming", "Rename a branch with the move option.", title="Rename a branch"),
            page("remote", "Rename a remote branch by a push.", title="Remote branches"),
            page("tracker", "Marty's bug tracker shows in git-log how each branch was renamed, says Marty."),
            *(page(f"r{number}", "we receive a cart") for number in range(4)),
        ],
    )


@pytest.mark.parametrize(
    ("query", "suggestion"),
    [
        ("pangoiln", "pangolin"),
        ("Bangolin scals", "Pangolin scales"),
        ("pangoiln -tusk filetype:html", "pangolin -tusk filetype:html"),
        ("get_usre_name", "get_user_name"),
        ("PyTuple_Nwe", "PyTuple_New"),
        ("Prüfnug", "Prüfung"),
        ('"annual laeve"', '"annual leave"'),
        ("carx", "cart"),
        ("carx game", "card game"),
    ],
)
def test_spelling_is_corrected_from_the_site(library, query, suggestion):
    results = library.search(query)
    assert (results.mode, results.suggestion) == ("corrected", suggestion)
    assert names(results) == library.ranked(suggestion) != []


@pytest.mark.parametrize(
    ("query", "mode", "expected"),
    [
        ("teacher", "all", set()),
        ("gitlab", "all", set()),
        ("bug teacher", "any", {"tracker"}),
        ("deceive", "all", set()),
        ("bunch", "all", set()),
        ("ranch", "similar", {"renaming", "tracker", "remote"}),
        ("card", "all", {"6"}),
        ("how can I rename a branch for my teacher", "any", {"renaming", "tracker", "remote"}),
        ("how can I rename a branch for Martu", "any", {"renaming", "tracker", "remote"}),
        ("how can I rename a branch for my trakcer", "any", {"renaming", "tracker", "remote"}),
    ],
)
def test_another_word_is_no_typo(library, query, mode, expected):
    results = library.search(query)
    assert (results.mode, set(names(results)), results.suggestion) == (mode, expected, None)


@pytest.mark.parametrize(
    ("query", "suggestion", "first"),
    [
        ("how do I rename a remtoe branch", "how do I rename a remote branch", "remote"),
        ("how do I rneame a branch for my teacher", "how do I rename a branch for my teacher", "renaming"),
        ("how to rename a remote branch in a trakcer", "how to rename a remote branch in a tracker", "remote"),
    ],
)
def test_a_sentence_is_corrected_where_its_answer_has_the_word(library, query, suggestion, first):
    results = library.search(query)
    assert (results.mode, results.suggestion, names(results)[0]) == ("corrected", suggestion, first)


def test_a_rare_misspelling_that_matches_gets_a_suggestion(library):
    results = library.search("recieve")
    assert (results.mode, names(results), results.suggestion) == ("all", ["5"], "receive")
    assert library.search("receive").suggestion is None


@pytest.mark.parametrize(
    ("query", "mode", "expected"),
    [
        ("quokka narwhal", "any", {"1", "2"}),
        ("the quokka of xyzzy", "any", {"1"}),
        ('"island quokka"', "any", {"1"}),
        ("请假申请", "any", {"7"}),
        ("quokka narwhal filetype:pdf", "any", {"2"}),
        ("quokka narwhal -tusk", "any", {"1"}),
        ("+quokka narwhal", "any", {"1"}),
        ("quokak narwahl", "similar", {"1", "2"}),
        ("quokak narwahl -island", "similar", {"2"}),
        ("pango", "similar", {"3"}),
        ("pangoiln filetype:pdf", "all", set()),
        ("quokka -quokka", "all", set()),
        ("xyzzy", "all", set()),
    ],
)
def test_each_step_says_so_and_keeps_the_restrictions(library, query, mode, expected):
    results = library.search(query)
    assert (results.mode, set(names(results)), results.suggestion) == (mode, expected, None)


def test_a_chosen_facet_holds_in_a_fallback(library):
    assert names(library.search("quokka narwhal", chosen={"type": ["pdf"]})) == ["2"]


def test_as_typed_tries_nothing_else(library):
    assert library.search("pangoiln", as_typed=True).total == 0


def test_words_of_deleted_pages_are_never_offered(engine):
    library = Library(engine, zoo=[page("gone", "wolverine"), *(page(str(n), "quokka") for n in range(20))])
    generation = library.generations["zoo"]
    bulk.send(engine, generation.index, [bulk.delete("gone")])
    indices.refresh(engine, generation.index)
    results = library.search("wolverien")
    assert (results.total, results.suggestion, library.suggest("wolv")) == (0, None, [])
    assert "wolverine" not in [word.value for word in keywords(engine, library.sites()["zoo"], generation)]
