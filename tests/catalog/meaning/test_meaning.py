import pytest

from catalog.content import Block
from catalog.meaning.files import missing_files
from sites.settings.ranking import RankingSettings
from tests.support.searching import BASE, Library, names, page

QUESTION = "my server was hacked what should I do"
INTRUSION = "If an attacker has broken into your server, take it off the network and keep the evidence."
RANKING = RankingSettings()


@pytest.fixture(scope="module")
def library(module_engine):
    assert not missing_files(RANKING), "These tests need the model, and so huggingface.co or HF_ENDPOINT."
    return Library(
        module_engine,
        office=[
            page("canteen", "Ask a server for the soup of today. A server brings cake.", title="Lunch", language="en"),
            page("intrusion", INTRUSION, title="Dealing with a compromised machine", language="en"),
            page("malware", "Viruses, worms and other attacks on computers.", title="Malware", language="en"),
        ],
    )


def test_meaning_lifts_the_page_that_answers_in_other_words(library):
    assert names(library.search(QUESTION)) == ["canteen", "intrusion"]
    assert names(library.search(QUESTION, ranking=RANKING)) == ["intrusion", "canteen"]


def test_the_order_holds_from_page_to_page(library):
    pages = [names(library.search(QUESTION, ranking=RANKING, size=1, page=number)) for number in (1, 2)]
    assert pages == [["intrusion"], ["canteen"]]


def test_the_explanation_names_it(library):
    hit = library.search(QUESTION, ranking=RANKING, explain=True).hits[0]
    assert any("the meaning of the title" in line for line in hit.explanation)


@pytest.mark.parametrize("query", ["server", "server OR hacked OR attack OR computer", f"{QUESTION} -soap"])
def test_keywords_and_operators_are_ranked_by_their_words(library, query):
    assert library.search(query, ranking=RANKING).hits == library.search(query).hits != []


@pytest.mark.parametrize("noise", ["\ud800", "\x00", "🎉", "请假", "x" * 1500, "[SEP]"])
def test_no_character_in_a_sentence_is_an_error(library, noise):
    assert "intrusion" in names(library.search(f"my server was {noise} hacked", ranking=RANKING))


def test_pins_and_boosts_outweigh_it(library):
    for settings in ({"pins": {QUESTION: [BASE + "canteen"]}}, {"boosts": {"intrusion": 0.1}}):
        assert names(library.search(QUESTION, settings, ranking=RANKING))[0] == "canteen"


def test_other_languages_are_ranked_by_their_words(library, engine):
    texts = {"eins": "Der Server steht im Keller.", "zwei": "Ein Server wurde angegriffen."}
    german = Library(engine, amt=[page(name, text, language="de") for name, text in texts.items()])
    question = "wo ist der gehackte Server"
    assert german.search(question, ranking=RANKING).hits == german.search(question).hits != []


def test_without_the_model_words_alone_count(library, tmp_path):
    for ranking in (RankingSettings(meaning=False), RankingSettings(model_folder=str(tmp_path))):
        assert names(library.search(QUESTION, ranking=ranking)) == ["canteen", "intrusion"]


def test_a_broken_model_is_named_once_and_fails_no_search(library, tmp_path, caplog):
    ranking = RankingSettings(model_folder=str(tmp_path))
    (tmp_path / "onnx").mkdir()
    for name in missing_files(ranking):
        (tmp_path / name).write_text("cut short")
    for _ in range(2):
        assert names(library.search(QUESTION, ranking=ranking)) == ["canteen", "intrusion"]
    assert caplog.text.count(f"The model in {tmp_path} cannot be read") == 1


def test_a_heading_counts_half_for_a_sentence(engine):
    library = Library(engine, zoo=[page("one", Block("Otter feeding hours", "h2"), language="en")])

    def share(query):
        lines = library.search(query, explain=True).hits[0].explanation
        return next(float(line.split()[1]) for line in lines if line.endswith(" words in headings"))

    assert share("the otter feeding hours") == pytest.approx(share("otter feeding hours") / 2, rel=0.1)
