import pytest

from catalog.content import Block
from tests.support.meaning import BASE, Town, every_core_taken, services
from tests.support.serving import entry

pytestmark = pytest.mark.slow

OPENING = "when does the library open?"
DOGS = "Can I bring my dog to the park?"


def limited(name, title, text, **content):
    page = entry(BASE + name, title, text)
    for field, value in content.items():
        setattr(page.content, field, value)
    return page


@pytest.fixture(scope="module")
def council(tmp_path_factory, module_engine):
    council = Town(tmp_path_factory.mktemp("council"), module_engine)
    faq = [
        Block("Are barbecues allowed?", "h2", anchor="fire", heading="Are barbecues allowed?"),
        Block("Only on the stone slabs by the lake.", anchor="fire", heading="Are barbecues allowed?"),
        Block(DOGS, "h2", anchor="dogs", heading=DOGS),
        Block("Yes. Keep it on a lead near the playground. Bins are by each gate.", anchor="dogs", heading=DOGS),
    ]
    code = "The door code of the depot is 4711."
    council.publish(
        [
            *services(park=("Park questions", *faq)),
            entry(
                BASE + "bins", "Bins", "Whatever the season, and on bank holidays too, the", "bins are emptied daily."
            ),
            entry(BASE + "tram", "The tram runs to the airport", "The tram runs to the airport."),
            limited("pool", "Swimming pool", "A swim at the pool costs four pounds.", robots=["nosnippet"]),
            limited("museum", "Museum", "The museum is closed on Mondays all year.", robots=["max-snippet:20"]),
            limited("depot", "Depot", code, masked={code: "The door code of the depot is …."}),
        ]
    )
    council.embed()
    return council


def test_the_answer_is_the_pages_own_sentence(council):
    answer = council.search(OPENING).answer
    assert (answer.text, answer.title) == ("Central Library opens at 9am on weekdays.", "Library hours")
    assert answer.url == answer.link == BASE + "library"
    assert council.search(OPENING, size=1).answer == answer


def test_a_question_that_the_page_asks_itself_is_answered_by_what_follows(council):
    answer = council.search("are dogs allowed in the park?").answer
    assert answer.text == "Yes. Keep it on a lead near the playground."
    assert answer.link.startswith(BASE + "park#dogs:~:text=Yes")


@pytest.mark.parametrize(
    "query",
    [
        "who won the cup final in 1966?",
        "when does the tax office open?",
        "who designed the library building?",
        "how much does pest control cost?",
        "how many books can I borrow from the library?",
        "library hours",
        '"library opens"',
    ],
)
def test_there_is_none_for_what_no_page_says_or_nobody_asked(council, query):
    assert council.search(query).answer is None


@pytest.mark.parametrize(("query", "page"), [("when are bins emptied?", "bins"), ("where does the tram run?", "tram")])
def test_half_a_sentence_or_the_title_again_is_none(council, query, page):
    assert (council.names(query)[0], council.search(query).answer) == (page, None)


def test_only_the_first_page_in_the_best_order_has_one(council):
    assert council.search(OPENING, sort="date").answer is council.search(OPENING, size=1, page=2).answer is None


@pytest.mark.parametrize(
    ("query", "page", "secret"),
    [
        ("how much does a swim at the pool cost?", "pool", "four"),
        ("when is the museum closed?", "museum", "all year"),
        ("what is the door code of the depot?", "depot", "4711"),
    ],
)
def test_text_that_must_not_be_quoted_is_no_answer_and_no_passage(council, query, page, secret):
    results = council.search(query)
    assert (results.hits[0].url, results.answer, results.hits[0].passage) == (BASE + page, None, "")
    assert secret not in repr(results)


def test_answers_give_way_first_under_load(council, monkeypatch):
    with every_core_taken(monkeypatch, calm_seconds=600):
        pass
    results = council.search(OPENING)
    assert (results.answer, results.provisional, bool(results.hits[0].passage)) == (None, True, True)


def test_the_owner_can_turn_them_off(town):
    town.rank(answers=False)
    town.publish(services())
    town.embed()
    assert (town.names(OPENING)[0], town.search(OPENING).answer) == ("library", None)
