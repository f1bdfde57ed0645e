"""Records are searchable once pushed, and stay as they were pushed through all that happens to their site."""

from types import SimpleNamespace

import pytest
import urllib3

from catalog.index import pushed, revisions
from catalog.index.generations import live_generation
from catalog.index.store import Store
from crawlers.jobs.reindex_and_import import reindex
from pipelines.publishing import pushed as catching_up
from pipelines.publishing.publish import publish_pushed
from pipelines.records.checking import Given
from pipelines.records.pushing import BadBatch, store_records
from pipelines.takedown.hiding import hide
from sites.errors import SiteseekError
from tests.support.edited_site import BASE, EditedSite, Publisher, key_of
from tests.support.serving import SECRET, bearer, serving
from tests.support.supervised import eventually

URL = "https://tickets.example.org/"


def ticket(name, text="The gate sticks.", **keys):
    return {"url": name if "://" in name else URL + name, "text": text, **keys}


def store(siteseek, *put, delete=(), name="main", **options):
    given = [Given(f"put[{n}]", each) for n, each in enumerate(put)]
    given += [Given("delete", ticket(each), is_deleted=True) for each in delete]
    return store_records(siteseek.engine, name, siteseek.config.site(name), given, **options)


def push(siteseek, *put, name="main", **options):
    receipt = store(siteseek, *put, name=name, **options)
    assert not publish_pushed(siteseek.engine, name, siteseek.config.site(name))
    assert live_generation(siteseek.engine, name).pages == len(siteseek.urls(name))
    return receipt


def found(siteseek, query):
    return sorted(url.removeprefix(URL) for url in siteseek.find(query))


@pytest.fixture
def crawled(siteseek):
    siteseek.site([BASE + "/"], delay=None)
    return Publisher(siteseek.engine, EditedSite(1, pages=12))


def test_a_site_may_have_records_alone(siteseek, monkeypatch):
    siteseek.site(None)
    monkeypatch.setattr(catching_up, "MAX_AT_ONCE", 2)
    push(siteseek, ticket("#ann"), ticket("#bob"))
    push(siteseek, *(ticket(str(n), f"Okapi number {n}") for n in range(7)))
    assert (found(siteseek, "gate"), len(found(siteseek, "okapi"))) == (["#ann", "#bob"], 7)
    assert siteseek.why(URL + "#ann").outcome == "indexed"

    with pytest.raises(BadBatch, match=r'put\[1\] \(.*/9\): It has no "text".\nput\[2\].* differs from put\[0\]'):
        push(siteseek, ticket("8"), ticket("9", ""), ticket("8", "Other"), delete=["0"])
    with pytest.raises(SiteseekError, match="8 of 9 records would be deleted"):
        push(siteseek, ticket("0"), replace=True)
    receipt = push(siteseek, ticket("0", "Tapir"), delete=["1", "never"])
    assert (receipt.put, receipt.deleted, receipt.not_found) == (1, 1, 1)
    assert (found(siteseek, "tapir"), len(found(siteseek, "okapi"))) == (["0"], 5)
    assert siteseek.why(URL + "1").outcome == "gone"

    hide(siteseek.engine, siteseek.config, [URL + "#ann"])
    assert found(siteseek, "gate") == ["#bob"] and siteseek.why(URL + "#ann").outcome == "hidden"
    assert push(siteseek, replace=True, force=True).deleted == 8 and not siteseek.urls()


def test_records_outlive_crawls_and_rollbacks(siteseek, crawled):
    push(siteseek, ticket("1"), ticket("2"), ticket("3"))
    assert crawled.crawl(crawled.site.edit()).state == "published"
    push(siteseek, ticket("2", "Mended"), ticket("4"), delete=["3"])
    store(siteseek, ticket("5"))  # and its process was killed
    catching_up.rollback(siteseek.engine, "main", None, siteseek.config.site("main"))
    assert (found(siteseek, "gate"), found(siteseek, "mended")) == (["1", "4", "5"], ["2"])
    store(siteseek, delete=["1"])
    crawled.crawl([])
    assert found(siteseek, "gate") == ["4", "5"] and live_generation(siteseek.engine, "main").records.pages == 3
    assert crawled.documents()


@pytest.mark.parametrize("job", ["push", "rollback"])
def test_a_revision_that_was_cut_off_is_completed(siteseek, crawled, monkeypatch, job):
    def die(engine, index):
        raise KeyboardInterrupt

    engine, site = siteseek.engine, siteseek.config.site("main")
    crawled.crawl(crawled.site.remove("/p11"))
    jobs = {
        "push": lambda: publish_pushed(engine, "main", site),
        "rollback": lambda: catching_up.rollback(engine, "main", None, site),
    }
    store(siteseek, ticket("1"), ticket("2"))
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(revisions, "indices", SimpleNamespace(refresh=die))  # once the documents are written
        jobs[job]()
    jobs[job]()
    assert found(siteseek, "gate") == ["1", "2"] and len(crawled.documents()) == 14 + (job == "rollback")


def test_a_record_stands_in_for_the_page_with_its_url(siteseek, crawled):
    page, before = BASE + "/p5", crawled.documents()
    push(siteseek, ticket(page), ticket(BASE + "/p6#note"))
    assert key_of(page) not in crawled.documents() and found(siteseek, "gate") == [page, BASE + "/p6#note"]
    assert reindex(siteseek.engine, "main", siteseek.config.site("main")).state == "unchanged"
    push(siteseek, delete=[page, BASE + "/p6#note"])
    assert crawled.documents() == before


def test_the_guard_judges_the_pages_alone(siteseek, crawled):
    names = [str(n) for n in range(100)]
    push(siteseek, *map(ticket, names))
    assert crawled.crawl(crawled.site.remove("/p11")).state == "published"
    push(siteseek, delete=names[:50])
    assert crawled.crawl(crawled.site.remove("/p10")).state == "published"
    run = crawled.crawl(crawled.site.remove(*(f"/p{n}" for n in range(2, 10))), state="held")
    assert "8 of 11 pages would be lost" in run.detail


def test_records_come_before_the_first_crawl_and_wait_for_no_publish(siteseek):
    siteseek.site([BASE + "/"], delay=None)
    push(siteseek, ticket("1"))
    with revisions.writing(siteseek.engine, "main", "crawl"):
        store(siteseek, ticket("2"))
    assert len(Publisher(siteseek.engine, EditedSite(1, pages=3)).documents()) == 6
    assert found(siteseek, "gate") == ["1", "2"]


def test_a_push_that_stalled_puts_nothing_back(siteseek, monkeypatch):
    siteseek.site(None)
    store(siteseek, ticket("1"))
    store(siteseek, delete=["1"])
    with monkeypatch.context() as patch:
        patch.setattr(pushed, "latest", lambda store: 0)
        store(siteseek, ticket("1"))
    assert not list(pushed.present(kept := Store(siteseek.engine, "main"))) and pushed.latest(kept) == 2


def test_from_a_file_through_a_catalog_to_a_server(siteseek, tmp_path):
    fields = {"cost": {"record": "Cost in EUR", "type": "number"}}
    siteseek.site(None, fields=fields, access={"/hr/": ["hr"]})
    rows = f"URL;Title;Text;Roles;Cost in EUR;Owner\n{URL}1;<b>Gate</b>;Okapi;;9,50;Ann\n{URL}2;Bite;Okapi;legal;;\n"
    (tmp_path / "tickets.csv").write_text(f"{rows}{URL}hr/3;Pay;Okapi;;;\n", encoding="utf-8-sig")
    receipt = siteseek.json("push", "main", "tickets.csv")
    assert (receipt["put"], receipt["searchable"], receipt["unused_fields"]) == (3, True, ["owner"])
    assert siteseek.crawl()["state"] == "unchanged"
    siteseek.json("export", "main", "tickets.catalog")
    siteseek.site(None, "copy", imported=True, fields=fields)
    siteseek.json("import", "tickets.catalog", "--site", "copy")
    with pytest.raises(BadBatch, match="imported is true"):
        store(siteseek, ticket("4"), name="copy")

    siteseek.site(None, "copy", fields=fields)
    siteseek.env |= {"SITESEEK_PUSH_TOKEN": "push-secret", "SITESEEK_TOKEN_SECRET": SECRET}
    with serving(siteseek) as server:

        def post(body, secret="push-secret", name="copy"):
            route, headers = f"{server.url}/api/sites/{name}/records", {"Authorization": f"Bearer {secret}"}
            return urllib3.request("POST", route, json=body, headers=headers, timeout=60)

        def hits(*roles):
            reply = urllib3.request("GET", f"{server.url}/api/search?q=okapi&site=copy", headers=bearer(*roles))
            return {hit["url"].removeprefix(URL): hit for hit in reply.json()["hits"]}

        batch = {"put": [ticket("4", "Okapi")]}
        refused = [post(batch, "wrong"), post(batch, name="none"), post([]), post({"put": [ticket("5", "Okapi"), {}]})]
        assert [reply.status for reply in refused] == [401, 404, 400, 400]
        assert refused[-1].json()["error"] == 'put[1]: It has no "url".\nNothing was changed.'
        assert post(batch).json()["put"] == 1
        eventually(lambda: "4" in hits())
        assert [sorted(hits(*roles)) for roles in ([], ["hr"], ["legal"])] == [
            ["1", "4"],
            ["1", "4", "hr/3"],
            ["1", "2", "4"],
        ]
        assert (hits()["1"]["title"], hits()["1"]["fields"]) == ("<b>Gate</b>", {"cost": 9.5})
        with revisions.writing(siteseek.engine, "copy", "crawl"):
            assert post({"delete": [URL + "1"]}).status == 202
        eventually(lambda: list(hits()) == ["4"])
