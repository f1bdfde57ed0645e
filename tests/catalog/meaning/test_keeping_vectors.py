import contextlib

import pytest

from catalog.engine import indices, reads
from catalog.index.generations import live_generation
from catalog.index.swap import remove_site
from catalog.meaning import shelving, storage
from catalog.meaning.embedding import progress_of
from catalog.meaning.models.model import Model
from tests.support.meaning import BASE, SERVICES, services
from tests.support.serving import entry

pytestmark = pytest.mark.slow

COURTS = ("Tennis courts", "Book a court by the hour.")


@pytest.fixture
def embedded(monkeypatch):
    """The title of each passage that the model reads."""
    titles, packed = [], Model.packed
    monkeypatch.setattr(Model, "packed", lambda self, text: titles.append(text.split("\n")[0]) or packed(self, text))
    return titles


def by_links():
    return [entry(BASE + name, *texts, inbound=links) for links, (name, texts) in enumerate(SERVICES.items())]


def progress(town):
    found = progress_of(town.engine, town.config.ranking, live_generation(town.engine, "main"))
    return found.state, found.done, found.pages


def test_a_passage_is_embedded_once_across_generations_and_sites(town, embedded):
    town.publish(services())
    town.embed()
    assert len(embedded) == 2 * len(SERVICES)
    embedded.clear()
    town.publish(services(pests=COURTS, salt=None))
    assert progress(town)[0] == "embedding"
    town.embed()
    assert (set(embedded), progress(town)) == ({"Tennis courts"}, ("ready", 3, 3))
    embedded.clear()
    town.publish(services())
    town.publish(services(), "copy")
    town.embed()
    assert (embedded, town.names("rodent infestation")) == ([], ["pests", "pests"])
    assert town.embed() == {}


def test_a_generation_with_no_new_text_loads_no_model(town, monkeypatch):
    town.publish(services())
    town.embed()
    town.publish(services(salt=None))
    monkeypatch.setattr(Model, "__init__", None)
    assert town.embed()["main"].state == "ready"


def test_the_most_linked_pages_come_first_and_the_work_resumes(town, embedded, monkeypatch):
    monkeypatch.setattr(shelving, "PIECE", 2)
    town.publish(by_links())
    assert progress(town) == ("waiting", 0, 4)
    with contextlib.closing(town.embedding()) as steps:
        next(steps)
    assert (progress(town), town.names("rodent infestation")) == (("embedding", 1, 4), ["pests"])
    town.embed()
    assert list(dict.fromkeys(embedded)) == [title for title, _ in reversed(SERVICES.values())]
    assert (len(embedded), progress(town)) == (8, ("ready", 4, 4))


def test_past_the_limit_the_least_linked_pages_have_words_alone(town):
    town.rank(max_passages=5)
    town.publish(by_links())
    assert "past ranking.max_passages" in str(town.embed()["main"])
    assert (progress(town), town.names("old couch"), town.names("sofas")) == (("limited", 2, 4), [], ["bulky"])
    town.rank()
    town.embed()
    assert (progress(town), town.names("get rid of an old couch")[0]) == (("ready", 4, 4), "bulky")


def test_small_pieces_are_joined(town, monkeypatch):
    monkeypatch.setattr(shelving, "MAX_SMALL", 1)
    for count in (2, 3, 4):
        town.publish(services()[:count])
        town.embed()
    assert len(storage.shelves(town.engine, ["main"], with_pieces=True)["main"].pieces) == 2
    assert (town.names("get rid of an old couch")[0], town.names("rodent infestation")) == ("bulky", ["pests"])


def test_a_long_page_of_a_large_site_is_sampled_unless_the_owner_asks(town, monkeypatch):
    monkeypatch.setattr(shelving, "SMALL_SITE", -1)
    town.publish([entry(BASE, "Log", *["It rained all day, and nobody came. " * 14] * 64)])
    sampled = town.embed()["main"].passages
    town.rank(whole_pages=True)
    assert sampled < 0.6 * town.embed()["main"].passages


def test_removing_a_site_leaves_none_of_its_vectors(town):
    town.publish(services())
    town.embed()
    remove_site(town.engine, "main")
    indices.refresh(town.engine, storage.index_name(town.engine))
    assert list(reads.scan(town.engine, storage.index_name(town.engine))) == []
