import signal
import subprocess
import sys
import threading
from datetime import timedelta

from catalog.history.runs import create_run, recent_runs
from catalog.index.generations import live_generation
from catalog.index.store import Store
from tests.support.sample_sites import TREES, arboretum
from tests.support.supervised import eventually
from tests.support.web import Response, anchors, page


def summary(report):
    return report["state"], report["pages"], report["written"]


def test_only_changes_are_fetched_and_written(siteseek, web):
    arboretum(web)
    web["/elm"], web["/elm/seeds"] = page("The elm " + anchors("/elm/seeds")), page("winged")
    siteseek.site(web)
    assert summary(siteseek.crawl()) == ("published", 22, 22)

    web.seen.clear()
    assert summary(siteseek.crawl()) == ("unchanged", 22, 0)
    assert web.paths(200) == []

    web["/alder"], web["/elm/seeds"] = page("catkins"), page("samaras")
    web["/birch"], web["/cedar"], web["/fig"] = Response(status=404), Response(status=410), Response(status=403)
    web["/elm"] = Response(status=500)
    assert summary(siteseek.crawl()) == ("published", 19, 2)
    assert live_generation(siteseek.engine, "main").deletions == 5  # a clone
    assert siteseek.find("catkins", web) == ["/alder"] and siteseek.find("samaras", web) == ["/elm/seeds"]
    assert not siteseek.find("birch OR cedar OR fig")
    kept = siteseek.why(web.url + "/elm")
    assert kept.outcome == "indexed" and "500" in kept.detail

    siteseek.site(web, keep_failed_days=0)
    siteseek.crawl()
    assert siteseek.outcomes(web, "/elm", "/elm/seeds") == {"/elm": "error", "/elm/seeds": "indexed"}


def test_the_time_that_a_copy_stays_starts_at_the_first_failure(siteseek, web):
    web.add({"/a": "alder", "/hub": "list " + anchors("/b")})
    web["/b"], store = page("birch"), Store(siteseek.engine, "main")
    siteseek.site(web)

    def crawl_a_month_later():
        store.refresh()
        for record in store.records():
            record.succeeded = record.succeeded and record.succeeded - timedelta(days=30)
            record.failing_since = record.failing_since and record.failing_since - timedelta(days=30)
            store.write([store.action(record)])
        siteseek.crawl()
        return siteseek.paths(web)

    siteseek.crawl()
    web["/a"], web["/hub"] = Response(status=503), Response(status=403)
    assert crawl_a_month_later() == {"/", "/a", "/b"}
    assert crawl_a_month_later() == {"/", "/b"}


def test_without_validators_the_content_decides(siteseek, web):
    tokens = iter(range(1000))
    web.add({"/same": "alder", "/token": lambda _: page(f"birch <input type=hidden value={next(tokens)}>")})
    web.etags = False
    siteseek.site(web)
    siteseek.crawl()
    assert summary(siteseek.crawl()) == ("unchanged", 3, 0)


def test_last_modified_is_a_validator_and_a_date(siteseek, web):
    date = "Tue, 05 Mar 2019 10:00:00 GMT"
    dated = page("alder", headers={"Last-Modified": date})
    web.add({"/a": lambda seen: Response(status=304) if seen.headers["If-Modified-Since"] == date else dated})
    web.etags = False
    siteseek.site(web)
    siteseek.crawl()
    assert siteseek.crawl()["state"] == "unchanged" and web.paths(304) == ["/a"]
    assert siteseek.find("alder before:2020-01-01 after:2019-01-01", web) == ["/a"]


def test_changed_rules_take_effect_and_full_and_reindex_do_what_they_say(siteseek, web):
    web.add({"/a": "<p>alder</p><!-- skip --><p>advert</p><!-- end -->", "/b": "birch"})
    siteseek.site(web)
    siteseek.crawl()
    siteseek.site(web, exclude_between=[["<!-- skip -->", "<!-- end -->"]])
    assert siteseek.crawl()["state"] == "published" and not siteseek.find("advert")

    web.seen.clear()
    assert siteseek.crawl("--full")["state"] == "unchanged"
    assert set(web.paths(200)) == {"/", "/a", "/b"}

    web.seen.clear()
    siteseek.site(web, deny="/b")
    assert siteseek.json("reindex", "main")["state"] == "published"
    assert siteseek.paths(web) == {"/", "/a"} and not web.seen


def test_a_killed_crawl_resumes_from_the_store(siteseek, web):
    arboretum(web)
    release, last = threading.Event(), web["/tamarind"]
    web["/tamarind"] = lambda _: release.wait(120) and last
    siteseek.site(web)
    store = Store(siteseek.engine, "main")

    def stored():
        store.refresh()
        return sum(record.kind == "page" for record in store.records())

    crawl = siteseek.spawn("crawl", stdout=subprocess.DEVNULL)
    eventually(lambda: "/tamarind" in web.paths() and stored() == len(TREES))
    crawl.send_signal(signal.SIGKILL)
    crawl.wait()
    assert live_generation(siteseek.engine, "main") is None
    assert siteseek.json("status")[0]["runs"][0]["state"] == "failed"

    release.set()
    web.seen.clear()
    report = siteseek.crawl()
    assert (report["pages"], report["fetched"]) == (21, 1)
    assert "/alder" not in web.paths()
    assert siteseek.crawl()["fetched"] == 21


def test_a_run_whose_command_died_before_its_turn_does_not_stay_queued(siteseek, web):
    web.add({})
    siteseek.site(web)
    engine = siteseek.engine
    settings = engine.settings.model_dump(mode="json")
    program = (
        "from catalog.history.runs import *; from sites.settings.engine import *;"
        f"create_run(Engine({engine.url!r}, EngineSettings(**{settings!r})), 'main', None)"
    )
    subprocess.run([sys.executable, "-c", program], check=True)
    waiting = create_run(engine, "main", None)
    assert [run["state"] for run in siteseek.json("status")[0]["runs"]] == ["queued", "failed"]
    siteseek.crawl()
    assert [run.id for run in recent_runs(engine, "main", unfinished=True)] == [waiting.id]
