"""The overviews, after real crawls."""

import shutil
from datetime import timedelta

import pytest

from catalog.history.runs import recent_runs, save_run
from crawlers.fetching.news_feeds import refresh_news
from tests.support.admin import text_of
from tests.support.pages import prose
from tests.support.web import Response, anchors, page

SITE = "/admin/sites/main/"
WELL = "Nothing needs your attention."


def headlines(admin, address):
    return text_of(admin.get(address), ".concern strong, .concerns .good")


def test_failing_pages_and_a_start_that_is_down_are_named_until_they_are_back(admin, siteseek, web):
    web.add(pages := {f"/p{n}": page(prose(n)) for n in range(4)})
    (files := siteseek.folder / "files").mkdir()
    (files / "plan.txt").write_text(prose("plan"))
    siteseek.site([web.url + "/", str(files)])
    siteseek.crawl()
    assert headlines(admin, SITE) == headlines(admin, "/admin/") == WELL

    web["/p1"] = Response(b"")
    siteseek.crawl()
    assert headlines(admin, "/admin/") == "main: 1 failing page is kept from before"
    assert f"{web.url}/p1: It answers 200, but with an empty body" in text_of(admin.get(SITE), ".concern")
    run = recent_runs(siteseek.engine, "main")[0]
    for address in (SITE, f"{SITE}runs/{run.id}", f"/admin/why?url={web.url}/p1"):
        shown = text_of(admin.get(address), ".concern, td, dd")
        assert "Force a crawl" in shown and "--force" not in shown

    web.add(pages)
    shutil.move(files / "plan.txt", siteseek.folder)
    siteseek.crawl()
    assert headlines(admin, SITE) == f"{files} yields nothing"
    shutil.move(siteseek.folder / "plan.txt", files)
    siteseek.crawl()
    assert headlines(admin, SITE) == WELL


def test_a_failure_a_limit_and_a_late_crawl_are_named(admin, siteseek, web):
    web.add({f"/p{n}": page(prose(n)) for n in range(9)})
    siteseek.site(web, max_pages=2, concurrency=1)
    siteseek.site(web.url + "/none/", "other")
    siteseek.json("crawl")
    assert headlines(admin, "/admin/") == "other: The last crawl failed main: The last crawl ended at max_pages"
    (run,) = recent_runs(siteseek.engine, "main")
    run.created = run.ended = run.created - timedelta(days=9)
    save_run(siteseek.engine, run)
    assert headlines(admin, SITE).endswith("A crawl is overdue")


def test_skipped_shapes_and_vectors_to_come_are_told_and_need_nothing(admin, siteseek, web):
    web.add({f"/p{n}": page(prose(n) + anchors(f"/p{n}?view=history")) for n in range(30)})
    web.update({f"/p{n}?view=history": Response(status=403) for n in range(30)})
    siteseek.site(web, fruitless_after=2, concurrency=1)
    siteseek.crawl()
    siteseek.tables["ranking"] = {"meaning": True}
    siteseek.save()
    assert headlines(admin, SITE).endswith("URLs skipped, by their shape Vectors are still to come")
    assert headlines(admin, "/admin/") == WELL


def test_a_feed_that_has_died_is_named(admin, siteseek, web):
    siteseek.tables["web"] = {"profiles": {"zoo": {"news": f"{web.url}/rss?key=hush"}}}
    siteseek.save()
    refresh_news(siteseek.engine, siteseek.config)
    assert f"The news feed {web.url}/rss answered 404. Open the profile" in text_of(admin.get("/admin/"), ".concern")


@pytest.mark.parametrize("address", ["admin", "admin/insight?days=7", "admin/sites/main"])
def test_a_missing_slash_leads_to_the_address_that_the_visitor_used(admin, siteseek, address):
    siteseek.tables["web"] = {"public_url": "https://example.org:8443/find"}
    siteseek.site("https://example.org/")
    reply = admin.client.get(f"/{address}", headers={"Host": "example.org"})
    path, mark, query = address.partition("?")
    assert (reply.status_code, reply.location) == (308, f"/find/{path}/{mark}{query}")
