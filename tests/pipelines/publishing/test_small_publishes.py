"""Any series of small publishes gives the documents of a rebuild, and costs what changed."""

import functools
import random
import tracemalloc

import msgspec
import pytest

from catalog.content import Block, Content, Link, pack
from catalog.index import building
from catalog.index.store import Record, Store
from catalog.index.swap import rollback
from pipelines.publishing import publish, release
from pipelines.publishing.inventory import Inventory
from pipelines.publishing.model.keeping import memory, tables
from pipelines.publishing.model.keeping.tables import Tables
from pipelines.publishing.model.learning import learn
from pipelines.publishing.model.site_model import page_of
from pipelines.publishing.model.template import Layout, kept
from pipelines.publishing.revising import publish_records
from pipelines.scoping import scope_of
from tests.support.edited_site import BASE, SITE, EditedSite, Publisher, comparable, key_of
from tests.support.pages import prose, read

pytestmark = pytest.mark.slow


class Saved:
    """A stored model, without an engine."""

    def __init__(self, parts):
        self.contents = parts
        self.part = parts.__getitem__


def made(site, records, saved=None, settings=SITE):
    """The documents that these records alter, with None for no page, and the model afterwards unless that gave up."""
    with Tables(saved) as kept:
        inventory = Inventory(kept, scope_of(settings), site.records.get)
        inventory.add(records)
        model, keys = learn("main", inventory)
        pages = {key: page_of(key, inventory.record(key), model) if key in model.pages else None for key in keys}
        documents = {key: page and comparable(building.document_of(page).source) for key, page in pages.items()}
        return documents, None if kept.drift else Saved((saved.contents if saved else {}) | dict(kept.parts()))


def differences(found, expected):
    pairs = [(found.get(key) or {}, expected.get(key) or {}) for key in found.keys() | expected.keys()]
    return {
        (one or other)["url"]: {
            name: (one.get(name), other.get(name)) for name in one | other if one.get(name) != other.get(name)
        }
        for one, other in pairs
        if one != other
    }


@pytest.mark.parametrize("seed", range(4))
def test_seeded_edits_give_the_documents_of_a_rebuild(seed, monkeypatch):
    if seed % 2:  # as on a large site
        monkeypatch.setattr(memory, "BUFFER_BYTES", 8000)
        monkeypatch.setattr(tables, "BUCKET_BYTES", 500)
    site, dice, small = EditedSite(seed), random.Random(seed), 0
    documents, model = made(site, site.records.values())
    for step in range(40):
        changed = {record.key: record for _ in range(dice.randint(1, 3)) for record in site.edit()}
        altered, model = made(site, changed.values(), model)
        expected, learned = made(site, site.records.values())
        small += bool(model)
        documents, model = (documents | altered, model) if model else (expected, learned)
        if (found := differences(documents, expected)) and model:
            assert {name for fields in found.values() for name in fields} <= {"template_text", "stemmed"}, step
            with monkeypatch.context() as patch:  # only the whole site can tell that a menu has gained a line
                layout = msgspec.msgpack.decode(model.part("layout of 0"), type=Layout)
                patch.setattr(kept, "learn_layout", lambda *_, layout=layout: layout)
                found = differences(documents, made(site, site.records.values())[0])
        assert not found, step
    assert small > 35


@pytest.fixture
def publisher(engine, monkeypatch):
    monkeypatch.setattr(publish, "SMALL_SITE", 0)
    monkeypatch.setattr(publish, "MAX_DRIFT", 1)
    monkeypatch.setattr(release, "MAX_DELETED_SHARE", 10)
    return Publisher(engine, EditedSite(7, pages=100))


def test_crawls_refreshes_and_rollbacks_in_any_order_end_as_a_rebuild(publisher, monkeypatch):
    site, engine = publisher.site, publisher.engine
    monkeypatch.delattr(Store, "records")  # none reads the whole store
    for step in ("crawl", "refresh", "unreached", "rollback", "refresh", "crawl", "refresh"):
        changed = {record.key: record for _ in range(3) for record in site.edit()}
        if step == "refresh":
            assert not publish_records(engine, "main", SITE, list(changed.values()))
            continue
        if step == "unreached":
            changed[key] = msgspec.structs.replace(site.records.pop(key := key_of(BASE + "/p50")), sweep=0)
        assert publisher.crawl(changed.values()).written < 30
        assert not differences(publisher.documents(), made(site, site.records.values())[0]), step
        if step == "rollback":
            rollback(engine, "main")
    assert not differences(publisher.documents(), made(site, site.records.values())[0])
    assert publisher.crawl([]).state == "unchanged" and publisher.drift


def test_the_model_is_learned_again_when_it_has_drifted(publisher, monkeypatch):
    def shop(number):
        markup = f"<title>Item {number}</title><div><p>{prose(number)}</p></div><div class=a>Free delivery</div>"
        url = f"{BASE}/shop/{number}"
        return Record(key=key_of(url), url=url, sweep=1, type="html", content=pack(read(markup, url=url)))

    publisher.crawl([shop(0)])
    assert publisher.drift == 1
    publisher.crawl(map(shop, range(1, 25)))  # a new section, with a template of its own
    assert publisher.drift == 0 and publisher.documents()[shop(3).key]["text"] == prose(3)
    monkeypatch.setattr(publish, "MAX_DRIFT", 0.02)
    assert [publisher.crawl([shop(number)]) and publisher.drift for number in (30, 31, 32)] == [1, 2, 0]


def test_learning_keeps_nothing_in_memory_for_each_page(monkeypatch):
    monkeypatch.setattr(memory, "BUFFER_BYTES", 30_000)
    cache = functools.lru_cache
    monkeypatch.setattr(functools, "lru_cache", lambda maxsize: cache(maxsize and min(maxsize, 100)))

    def records(count):
        for number in range(count):
            url, to = f"{BASE}/{number}.pdf", f"{BASE}/{number * 7 % count}.pdf"
            content = Content("pdf", f"Report {number}", blocks=[Block(f"Text {number}")], links=[Link(to, "Annex")])
            yield Record(key=key_of(url), url=url, links=[to], content=pack(content))

    def peak(count):
        tracemalloc.start()
        try:
            with Tables() as whole:
                inventory = Inventory(whole, scope_of(SITE))
                inventory.add(records(count))
                assert sum(1 for _ in learn("main", inventory)[1]) == count
                return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    peak(20)
    assert peak(700) - peak(200) < 500 * 50
