import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from catalog.engine import indices
from catalog.engine.client import EngineError
from catalog.engine.connect import connect
from catalog.history.runs import create_run
from catalog.index import building
from catalog.index.generations import generations_of, live_generation
from catalog.index.lease import Lease
from catalog.index.swap import swap
from crawlers.jobs.begin_and_end import carry_out
from pipelines.publishing.publish import publish
from tests.support.sample_sites import TREES, arboretum
from tests.support.supervised import eventually
from tests.support.web import Response, anchors, file, moved, page
from webui import create_app


@pytest.fixture
def published(siteseek, web):
    arboretum(web)
    siteseek.site(web)
    assert siteseek.crawl()["state"] == "published"
    return siteseek


def test_searches_see_one_whole_generation_through_every_publish(published, web):
    client, over, seen = create_app(published.path).test_client(), threading.Event(), []

    def search_without_pause():
        while not over.is_set():
            reply = client.get("/api/search?q=has&size=50")
            assert reply.status_code == 200 and reply.json["total"] == len(TREES)
            (word,) = {hit["snippet"].split()[-1] for hit in reply.json["hits"]}
            if seen[-1:] != [word]:
                seen.append(word)

    with ThreadPoolExecutor() as threads:
        searching = threads.submit(search_without_pause)
        try:
            for word in ("roots", "branches", "flowers"):
                arboretum(web, word)
                assert published.crawl()["state"] == "published"
            published.json("rollback", "main")
            eventually(lambda: len(seen) == 5 or searching.done())
        finally:
            over.set()
        searching.result()
    assert seen == ["leaves.", "roots.", "branches.", "flowers.", "branches."]
    assert len(generations_of(published.engine, "main")) == 2


KILLED_AT = """
import importlib, os, signal, sys
module, name = importlib.import_module(sys.argv[1]), sys.argv[2]
original = getattr(module, name)
def then_die(*args, **options):
    original(*args, **options)
    os.kill(os.getpid(), signal.SIGKILL)
setattr(module, name, then_die)
sys.argv[1:] = ["crawl"]
from siteseek.cli import main
main()
"""


def test_a_kill_at_any_step_leaves_the_live_index_whole(published, web):
    arboretum(web, "roots")
    steps = [
        ("catalog.engine.bulk", "send"),
        *(("catalog.index.building", step) for step in ("create", "write", "close", "save")),
    ]
    for step, word in [*((step, "leaves") for step in steps), (("catalog.index.swap", "swap"), "roots")]:
        done = subprocess.run([sys.executable, "-c", KILLED_AT, *step], env=published.env, cwd=published.folder)
        assert done.returncode == -signal.SIGKILL
        assert len(published.find(word)) == len(TREES) and len(published.urls()) == len(TREES) + 1, step

    assert published.crawl()["state"] == "unchanged"
    assert len(generations_of(published.engine, "main")) == 2
    published.json("rollback", "main")
    assert len(published.find("leaves")) == len(TREES)


def test_ctrl_c_publishes_nothing(published, web):
    arboretum(web, "roots")
    web["/elm"] = lambda _: threading.Event().wait(200)
    web.seen.clear()
    crawl = published.spawn("crawl", stdout=subprocess.PIPE, text=True)
    eventually(lambda: "/elm" in web.paths())
    crawl.send_signal(signal.SIGINT)
    assert "It was stopped" in crawl.communicate(timeout=50)[0] and crawl.returncode == 1
    assert not published.find("roots") and not published.json("report")[0]["broken"]


@pytest.mark.parametrize(
    ("accident", "state"),
    [
        (Response(b"down", 503), "failed"),
        (Response(status=404), "held"),
        (page("Back soon"), "failed"),
        (moved("/"), "held"),
        (file(bytes(range(256)), "application/octet-stream"), "held"),
    ],
)
def test_an_accident_leaves_the_live_index(published, web, accident, state):
    web.update(dict.fromkeys(web if accident.status == 503 else [f"/{tree}" for tree in TREES], accident))
    done = published.run("crawl")
    assert done.returncode == 1 and f"main: {state}" in done.stdout
    assert len(published.find("leaves")) == len(TREES)


def test_a_held_generation_can_be_published_and_taken_back(published, web):
    web["/"] = page("Only one tree is left " + anchors("/elm"))
    assert "19 of 21 pages" in published.crawl()["detail"]
    assert published.why(web.url + "/fig").outcome == "indexed"
    held = published.json("status")[0]["generations"][0]
    assert published.json("rollback", "main", "--to", held["index"])["pages"] == 2
    assert published.json("rollback", "main")["pages"] == 21
    assert published.run("rollback", "main").returncode == 1
    assert published.crawl("--force")["pages"] == 2


def test_what_the_owners_rules_cut_off_is_not_lost(siteseek, web):
    arboretum(web)
    web["/trees"], web["/"] = web["/"], page("Welcome " + anchors("/trees", "/about"))
    web["/about"] = page("About us")
    for rule in ({"deny": "/trees"}, {"max_depth": 1}):
        siteseek.site(web)
        assert siteseek.crawl()["pages"] == 23
        siteseek.site(web, **rule)
        assert siteseek.crawl()["state"] == "published" and not siteseek.find("leaves")


def test_a_swap_from_a_stale_view_changes_nothing(published, web):
    arboretum(web, "roots")
    published.crawl()
    engine = published.engine
    live, previous = generations_of(engine, "main")
    with Lease(engine, "main", "test") as lease:
        for believed_live in (None, previous):
            with pytest.raises(EngineError):
                swap(lease, believed_live, previous)
    assert live_generation(engine, "main") == live
    assert list(engine.request("GET", f"/_alias/{indices.public_alias(engine)}")) == [live.index]


def test_nothing_changes_a_site_whose_lease_is_held(published):
    with Lease(published.engine, "main", "import"):
        for command in ("crawl", "reindex", "rollback", "remove"):
            done = published.run(command, "main")
            assert done.returncode == 1 and "its import is running" in done.stdout + done.stderr


@pytest.mark.parametrize(("setting", "shards"), [({}, 3), ({"shards": 1}, 1)])
def test_a_large_generation_is_spread_over_shards_unless_the_owner_says(siteseek, web, monkeypatch, setting, shards):
    siteseek.tables["engine"] |= setting
    arboretum(web)
    siteseek.site(web)
    pages, engine = siteseek.crawl()["pages"], connect(siteseek.config.engine)
    monkeypatch.setattr(building, "PAGES_IN_A_SHARD", pages / 2.5)
    indices.delete(engine, live_generation(engine, "main").index)
    run = create_run(engine, "main", None, kind="reindex")
    assert carry_out(engine, run, lambda lease: publish(lease, run, siteseek.config.sites["main"])).succeeded
    listed = engine.request("GET", f"/_cat/indices/{run.generation}", params={"format": "json"})
    assert int(listed[0]["pri"]) == shards
    for _ in range(2):  # the second time from the pages that are kept
        hits = create_app(siteseek.path).test_client().get("/api/search?q=has&size=50").json["hits"]
        assert len({hit["url"] for hit in hits}) == len(TREES)
