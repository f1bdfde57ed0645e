"""What reads more than the engine's hits: vectors, the lists of a site's words, and translations."""

from catalog.index.page import Version
from tests.support.meaning import BASE, Town, services
from tests.support.serving import entry

HR = '[["hr"]]'
QUESTIONS = ("how do I get rid of an old couch?", "who will lose their job?", "rodent infestation", "sacking staff")


def told(town, query, roles):
    results = town.search(query, roles)
    return results.total, results.mode, [hit.url for hit in results.hits], results.answer, results.suggestion


def test_meaning_and_answers_are_those_of_the_pages_that_the_visitor_may_see(tmp_path, engine):
    town = Town(tmp_path, engine)
    cuts = entry(BASE + "cuts", "Redundancies", "Twelve employees will be dismissed in May.", audience=HR)
    sofas = (
        entry(f"{BASE}{n}", f"Sofa {n}", f"How to get rid of an old couch in room {n}.", audience=HR)
        for n in range(110)
    )
    town.publish([*services(), cuts, *sofas])
    town.embed()
    assert town.names(QUESTIONS[1], roles=["hr"])[0] == "cuts"
    among_restricted = [told(town, query, []) for query in QUESTIONS]
    town.publish(services())
    town.embed()
    assert among_restricted == [told(town, query, []) for query in QUESTIONS]
    assert among_restricted[0][2][0] == BASE + "bulky"


def test_a_restricted_word_splits_no_compound_and_a_restricted_translation_is_not_chosen(tmp_path, engine):
    town = Town(tmp_path, engine, meaning=False)
    town.publish(
        [
            entry(BASE + "a", "Eins", "Der Zorblaxgarten ist offen.", language="de"),
            entry(BASE + "b", "Zwei", "Projekt Zorblax beginnt.", language="de", audience=HR),
            entry(BASE + "de", "Safari", "Karten", language="de", version=Version("safari", "de")),
            entry(BASE + "en", "Safari", "Tickets", version=Version("safari", "en"), audience=HR),
        ]
    )
    assert town.names("garten", roles=["hr"], as_typed=True) == ["a"]
    assert town.names("garten", roles=[], as_typed=True) == []
    assert [town.names("safari", roles=roles, languages=("en",)) for roles in (["hr"], [])] == [["en"], ["de"]]
