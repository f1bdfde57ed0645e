"""Three workers crawl a site as one would."""

import random
import string
import time
from collections import Counter
from itertools import pairwise

from catalog.engine import indices, reads
from catalog.index.lease import holder_of
from tests.support.articles import NAMES, NOINDEX, add_articles
from tests.support.supervised import eventually
from tests.support.web import Response, anchors, file, moved, page


def chapter(number):
    letters = random.Random(number)
    return " ".join("".join(letters.choices(string.ascii_lowercase, k=6)) for _ in range(20)) + " "


def add_chapters(web, count):
    web.add({f"/c{number}": chapter(number) for number in range(count)})
    return {"/", *(f"/c{number}" for number in range(count))}


def documents(siteseek, name):
    pages = reads.scan(siteseek.engine, indices.site_alias(siteseek.engine, name))
    return {key: (page["url"], page["title"], page.get("text")) for key, page in pages}


def test_each_url_is_fetched_once_and_the_index_is_that_of_one_machine(siteseek, crew, web):
    for number in range(150):
        links = anchors(*(f"/c{each % 150}" for each in (2 * number + 1, 2 * number + 2, 0)))
        web[f"/c{number}"] = page(chapter(number) + links, title=f"Chapter {number}")
    web["/"] = page("Front door " + anchors("/c0", "/old", "/missing", "/c1?utm_source=x"))
    web["/old"], web["/unlinked"] = moved("/c7"), page(chapter(999))
    web["/sitemap.xml"] = file(f"<urlset><url><loc>{web.url}/unlinked</loc></url></urlset>", "application/xml")
    web["/c1?utm_source=x"] = web["/c1"]
    siteseek.site(web, spread=True, concurrency=2)
    siteseek.site(web, "alone")

    report = siteseek.crawl()

    assert (report["state"], report["pages"], report["fetched"], report["notes"]) == ("published", 152, 154, [])
    assert {path for path, count in Counter(web.paths()).items() if count > 1 and "siteseek" not in path} == {
        "/robots.txt"
    }
    assert web.paths().count("/robots.txt") == 3, "each worker took part"
    assert siteseek.outcomes(web, "/old", "/missing") == {"/old": "redirect", "/missing": "gone"}
    eventually(lambda: not crew.jobs())
    assert crew.valkey.client.keys() == [] and not holder_of(siteseek.engine, "main")
    siteseek.crawl(name="alone")
    assert documents(siteseek, "main") == documents(siteseek, "alone")

    web.seen.clear()
    web.joined.clear()
    assert siteseek.crawl()["state"] == "unchanged"
    assert not [path for path in web.paths(200) if path.startswith("/c")]


def test_the_delay_and_retry_after_hold_across_workers(siteseek, crew, web):
    times = []

    def timed(response):
        def reply(seen):
            times.append(time.monotonic())
            if len(times) == 12:
                return Response(b"", 429, {"Retry-After": "3"})
            return response

        return reply

    paths = add_chapters(web, 24)
    web.update({path: timed(web[path]) for path in paths})
    siteseek.site(web, spread=True, delay=0.3, concurrency=1)

    assert siteseek.crawl()["pages"] == 25

    assert web.paths().count("/robots.txt") == 3
    # A request may be late on its way, so single gaps vary. Three workers on their own would need a third as long.
    assert times[-1] - times[0] > 0.3 * (len(times) - 4) + 3
    assert max(later - earlier for earlier, later in pairwise(times[11:])) > 2


def test_depth_and_page_limits_hold_across_workers(siteseek, crew, web):
    def slowly(seen):
        time.sleep(2)
        return page(chapter(1) + anchors("/shared"))

    web.add({"/slow": slowly, "/quick": chapter(2) + anchors("/detour")})
    web["/detour"] = page(chapter(3) + anchors("/shared"))
    web["/shared"], web["/third"] = page(chapter(4) + anchors("/third")), page(chapter(5) + anchors("/fourth"))
    siteseek.site(web, spread=True, max_depth=3)
    siteseek.crawl()
    assert siteseek.paths(web) == {"/", "/slow", "/quick", "/detour", "/shared", "/third"}
    assert "/fourth" not in web.paths()

    web.joined.clear()
    add_chapters(web, 60)
    siteseek.site(web, "few", spread=True, max_pages=20, concurrency=2)
    report = siteseek.crawl(name="few")
    assert report["pages"] == 20 and "ended at max_pages" in report["notes"][0]


def test_the_time_limit_ends_the_crawl_on_every_worker(siteseek, crew, web, gate):
    add_chapters(web, 40)
    web.update({f"/c{number}": gate.wrap(web[f"/c{number}"]) for number in range(40)})
    web.joined.set()
    siteseek.site(web, spread=True, max_minutes=0.25, concurrency=2)
    report = siteseek.crawl()
    assert (report["state"], report["pages"]) == ("published", 1)
    assert any("ended at max_minutes" in note for note in report["notes"])


def test_what_one_worker_learns_reaches_the_others(siteseek, crew, web):
    """The start moves to a narrower folder, and sets a cookie that every page needs."""
    paths = [f"/docs/c{number}" for number in range(40)]

    def with_cookie(response):
        return lambda seen: response if seen.headers["Cookie"] == "consent=yes" else Response(b"", 403)

    web["/docs"] = moved("/docs/", 302, {"Set-Cookie": "consent=yes; Path=/"})
    web["/docs/"], web["/shop"] = with_cookie(page("Front door " + anchors(*paths))), page(chapter(99))
    web.update({path: with_cookie(page(chapter(number) + anchors("/shop"))) for number, path in enumerate(paths)})
    siteseek.site(web.url + "/docs", spread=True, concurrency=1)

    siteseek.crawl()

    assert web.paths().count("/robots.txt") == 3
    assert len(siteseek.urls()) == 41 and "/shop" not in web.paths()


def test_another_spelling_is_tried_when_the_first_leads_to_no_page(siteseek, crew, web):
    web["/"] = page("Front door " + anchors("/item?id=1&view=broken", "/item?id=1&view=whole"))
    web["/item?id=1&view=whole"] = page(chapter(1))
    siteseek.site(web, spread=True, same_page=[r"id=(?<id>\d+)"])
    siteseek.crawl()
    assert siteseek.paths(web) == {"/", "/item?id=1&view=whole"}


def test_a_notice_is_recognised_whichever_workers_fetch_it(siteseek, crew, web):
    add_chapters(web, 30)
    siteseek.site(web, spread=True)
    siteseek.crawl()
    eventually(lambda: not crew.jobs())
    web.joined.clear()
    web.update({f"/c{number}": page(f"Wartungsarbeiten, Vorgang {number}") for number in (1, 15, 29)})
    report = siteseek.crawl()
    assert report["state"] == "unchanged" and "3 of 30 pages failed" in report["notes"][0]


def test_a_page_that_one_worker_finds_brings_back_what_the_others_skipped(siteseek, crew, web):
    def views(_, name):
        web[f"/post/{name}/edit"] = web[f"/post/{name}/reviews"] = page("Nothing here", head=NOINDEX)
        return anchors(f"/post/{name}/edit", f"/post/{name}/reviews")

    articles = add_articles(web, views)
    reviewed = [f"/post/{name}/reviews" for name in NAMES[-3:]]
    web.update({path: page(chapter(number)) for number, path in enumerate(reviewed)})
    web["/sitemap.xml"] = lambda _: time.sleep(4) or file(f"<urlset><url><loc>{reviewed[0]}</loc></url></urlset>")
    siteseek.site(web, spread=True)
    siteseek.crawl()
    assert siteseek.paths(web) == articles | set(reviewed)
    assert sum("/edit" in path for path in web.paths()) < len(NAMES) / 2
