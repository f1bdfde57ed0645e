import pytest

from catalog.content import Block
from tests.support.searching import BASE, Library, names, page


def filler(mark):
    return " ".join(f"{mark}{number}" for number in range(60))


@pytest.fixture(scope="module")
def library(module_engine):
    return Library(
        module_engine,
        office=[
            page("minutes", "book", filler("a"), "large", filler("b"), "meeting", filler("c"), "room", "parking"),
            page("rooms", "Book a meeting room at the desk.", title="Book a meeting room"),
            page("permits", "Parking permits are blue.", title="Parking permits"),
            page("notice", "Permits for visitor parking are gone."),
        ],
    )


def test_a_question_finds_its_answer_though_a_long_page_has_all_its_words(library):
    results = library.search("how do I book a large meeting room")
    assert (results.mode, names(results)) == ("any", ["rooms", "minutes"])


def test_every_page_of_the_results_is_from_the_same_step(library):
    results = library.search("how do I book a large meeting room", page=2, size=1)
    assert (results.mode, names(results)) == ("any", ["minutes"])


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("book large meeting room", {"minutes"}),
        ("book a large AND meeting room", {"minutes"}),
        ('book a large "meeting" room', {"minutes"}),
        ("how do I book a meeting room", {"rooms", "minutes"}),
        ("where are the visitor parking permits", {"notice"}),
    ],
    ids=["keywords", "operator", "quotes", "the best page has them all", "a page has them together"],
)
def test_all_words_are_needed_otherwise(library, query, expected):
    results = library.search(query)
    assert (results.mode, set(names(results))) == ("all", expected)


def test_words_that_are_together_on_a_lesser_page_are_there_by_chance(engine):
    pages = [page(f"keys{number}", "An SSH key.", title="SSH") for number in range(3)]
    results = Library(engine, site=[*pages, page("power", filler("a"), "arrange", keywords="SSH")]).search(
        "how do I arrange SSH"
    )
    assert (results.mode, results.total) == ("any", 4)


def test_a_pinned_question_is_answered_as_typed(library):
    question = "book a large meeting room"
    results = library.search(question, settings={"pins": {question: [BASE + "notice"]}})
    assert (results.mode, names(results)) == ("all", ["notice", "minutes"])


def test_a_heading_counts_half_for_a_sentence(engine):
    library = Library(engine, zoo=[page("one", Block("Otter feeding hours", "h2"), language="en")])

    def share(query):
        lines = library.search(query, explain=True).hits[0].explanation
        return next(float(line.split()[1]) for line in lines if line.endswith(" words in headings"))

    assert share("the otter feeding hours") == pytest.approx(share("otter feeding hours") / 2, rel=0.1)
