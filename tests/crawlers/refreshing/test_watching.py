"""Sitemaps and feeds tell of changes between crawls."""

import contextlib
import subprocess
import sys

from catalog.history import refreshes
from catalog.history.watched import Entries, Watch
from catalog.index.store import Record
from crawlers.refreshing.watching.changes import MAX_CHANGES, compare
from crawlers.refreshing.watching.turns import BYTES_PER_LOOK, LONGEST_WAIT, MAX_REQUESTS, Turns
from tests.support.members import PASSWORD, MembersSite
from tests.support.pages import prose
from tests.support.supervised import Up, eventually
from tests.support.web import Response, file, page

NAMES_FEED = '<link rel="alternate" type="application/rss+xml" href="/feed">'


def sitemap(web, dates, tags=("urlset", "url")):
    entries = (
        f"<{tags[1]}><loc>{web.url}{path}</loc><lastmod>{date}</lastmod></{tags[1]}>" for path, date in dates.items()
    )
    return file(f"<{tags[0]}>{''.join(entries)}</{tags[0]}>", "application/xml")


def index(web, dates):
    return sitemap(web, dates, ("sitemapindex", "sitemap"))


def feed(web, texts):
    items = (
        f"<item><link>{web.url}{path}</link><description>{text}</description></item>" for path, text in texts.items()
    )
    return file(f'<rss version="2.0"><channel>{"".join(items)}</channel></rss>', "application/rss+xml")


def look(siteseek, web):
    """The paths that one look queues, and what it prints."""
    web.seen.clear()
    command = [sys.executable, "-m", "crawlers.refreshing.watching", siteseek.path, "main"]
    done = subprocess.run(command, capture_output=True, text=True, check=True, env=siteseek.env)
    waiting = refreshes.queues(siteseek.engine, ["main"])["main"].waiting
    refreshes.forget(siteseek.engine, "main")
    return {url.removeprefix(web.url) for url in waiting}, done.stdout + done.stderr


def test_a_look_asks_for_what_changed_and_no_more(siteseek, web):
    web.add({path: prose(path) for path in ("/a", "/b", "/c", "/d", "/old-news", "/news")})
    web["/"] = page("Front door", head=NAMES_FEED)
    web["/sitemap.xml"] = index(web, {"/one.xml": "2020-01-01", "/two.xml": "2020-01-01"})
    web["/one.xml"] = sitemap(web, {"/a": "2020-01-01", "/b": "2020-01-01", "/c": "2020-01-01"})
    web["/two.xml"], web["/feed"] = sitemap(web, {"/d": ""}), feed(web, {"/old-news": "Old", "/news": "Tpyo"})
    siteseek.site(web, deny="private")
    siteseek.crawl()

    web["/two.xml"] = sitemap(web, {"/d": "2999-01-01", "/early": ""})
    assert look(siteseek, web)[0] == {"/d", "/early"}
    assert look(siteseek, web) == (set(), "")
    assert {"/sitemap.xml", "/feed"} <= set(web.paths(304)) and not web.paths(200)

    web["/sitemap.xml"] = index(web, {"/one.xml": "2020-01-02", "/two.xml": "2020-01-01", "/three.xml": ""})
    web["/one.xml"] = sitemap(web, {"/a": "2020-01-02", "/b": "2020-01-01", "/private": ""})
    web["/three.xml"], web["/feed"] = sitemap(web, {"/e": ""}), feed(web, {"/news": "Typo", "/latest": "New"})
    assert look(siteseek, web)[0] == {"/a", "/c", "/e", "/news", "/latest"}
    assert "/two.xml" not in web.paths()

    web["/one.xml"], web["/feed"] = page("Down for maintenance"), Response(b"", 500)
    web["/robots.txt"] = file("User-agent: *\nDisallow: /three.xml")
    paths, said = look(siteseek, web)
    assert not paths and "/three.xml" not in web.paths()
    assert f"main: {web.url}/feed tells of no changes for now. The server answered 500." in said


def test_up_finds_a_new_post_with_no_crawl(siteseek, web):
    web["/"], web["/a"] = page("Front door", head=NAMES_FEED), page(prose("alder"))
    web["/feed"] = feed(web, {"/a": "Alder"})
    siteseek.site(web, watch_minutes=0.02)
    siteseek.crawl()
    web["/b"], web["/feed"] = page(prose("wombat") + " wombat"), feed(web, {"/b": "Wombat", "/a": "Alder"})
    with Up(siteseek) as up:
        eventually(lambda: siteseek.find("wombat", web) == ["/b"], lambda: up.output)
        up.wait_for("main: Refreshing what its sitemaps and feeds say has changed")
    assert web.paths().count("/") == web.paths().count("/a") == 1


def test_a_date_that_is_always_now_counts_again_when_it_rests():
    entries, changed = Entries("main", {"/a": "0"}), []
    for stamp in "1234555":
        entries = (changes := compare(entries, {"/a": stamp})).entries
        changed.append(bool(changes.changed))
    assert changed == [True, True, False, False, False, True, False]


def test_a_new_deployment_or_an_emptied_sitemap_is_left_to_the_crawl():
    before = Entries("main", {f"/{number}": "old" for number in range(MAX_CHANGES + 1)})
    changes = compare(before, dict.fromkeys([*before.stamps, "/new"], "new"))
    assert (changes.new, changes.changed, compare(before, {}).dropped) == (["/new"], [], [])


def test_many_feeds_and_a_large_sitemap_cost_the_site_little():
    crawled = [Record(key="", url=f"/tag/{number}", type="feed", depth=1) for number in range(30)]
    crawled += [Record(key="", url="/feed", type="feed"), Record(key="", url="/large", type="sitemap")]
    watch, looks = Watch("main"), []
    for _ in range(8 * LONGEST_WAIT):
        looks.append(list(iter(Turns(watch, crawled).take, None)))
        for url in looks[-1]:
            watch.listings[url].quiet += 1
        watch.listings["/large"].size = 4 * BYTES_PER_LOOK
    assert all("/feed" in urls and len(urls) <= MAX_REQUESTS for urls in looks)
    late = [url for urls in looks[-LONGEST_WAIT:] for url in urls]
    assert late.count("/large") == LONGEST_WAIT // 4
    assert all(late.count(f"/tag/{number}") == 1 for number in range(30))


def test_a_refused_login_is_not_tried_again_until_a_crawl_succeeds(siteseek):
    with contextlib.closing(MembersSite()) as web:
        web["/"], web["/sitemap.xml"] = page(prose(1)), sitemap(web, {"/": ""})
        siteseek.env["TEST_PASSWORD"] = PASSWORD
        siteseek.site(web, **web.settings)
        siteseek.crawl()

        web.accepts = False
        assert "To spare the account" in look(siteseek, web)[1] and web.paths().count("/session") == 1
        assert look(siteseek, web) == (set(), "") and not web.seen

        web.accepts = True
        siteseek.crawl()
        web["/sitemap.xml"] = sitemap(web, {"/": "", "/new": ""})
        assert look(siteseek, web)[0] == {"/new"}
