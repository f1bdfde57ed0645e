"""Only lower bounds on time are asserted: a slow machine cannot fail them."""

import time
from itertools import pairwise

import pytest

from tests.support.web import Response, anchors, file, moved, page


def timed(web, paths):
    times = []
    web.add({path: lambda seen: times.append(time.monotonic()) or page(f"at {seen.path}") for path in paths})
    return times


@pytest.mark.parametrize(("robots", "delay"), [("User-agent: *\nCrawl-delay: 0.6", 0), ("", 0.6)])
def test_a_delay_spaces_requests(siteseek, web, robots, delay):
    times = timed(web, ["/a", "/b", "/c", "/d", "/e"])
    web["/robots.txt"] = file(robots)
    siteseek.site(web, delay=delay, sitemaps=False)
    assert siteseek.crawl()["pages"] == 6
    assert times[-1] - times[0] > 3 * 0.6


def test_the_automatic_throttle_keeps_few_requests_in_flight(siteseek, web):
    under_way, most = set(), []

    def slow(seen):
        under_way.add(seen.path)
        most.append(len(under_way))
        time.sleep(0.3)
        under_way.remove(seen.path)
        return page(f"at {seen.path}")

    web.add({f"/{letter}": slow for letter in "abcdefghijklmnop"})
    siteseek.site(web, delay=None)
    assert siteseek.crawl()["pages"] == 17
    assert max(most) <= 4


def test_retry_after_is_obeyed(siteseek, web):
    times = []

    def busy_once(seen):
        times.append(time.monotonic())
        return page("served") if len(times) > 1 else Response(b"", 429, {"Retry-After": "3"})

    web.add({"/a": busy_once})
    siteseek.site(web)
    siteseek.crawl()
    assert siteseek.find("served", web) == ["/a"]
    assert [later - earlier >= 3 for earlier, later in pairwise(times)] == [True]


def test_a_pause_too_long_to_wait_ends_the_requests(siteseek, web):
    web.add({"/a": Response(b"", 503, {"Retry-After": "86400"})})
    siteseek.site(web)
    assert "Retry-After" in siteseek.crawl()["notes"][0]
    assert web.paths().count("/a") == 1


def test_robots_txt_by_its_status(siteseek, new_web):
    replies = {"missing": Response(status=404), "forbidden": Response(status=403), "moved": moved("/rules")}
    replies |= {"failing": Response(status=503), "looping": moved("/robots.txt")}
    webs = {name: new_web() for name in replies}
    for name, web in webs.items():
        web.add({"/a": "open", "/b": "closed"})
        web["/robots.txt"], web["/rules"] = replies[name], file("User-agent: *\nDisallow: /b")
        siteseek.site(web, name)
    reports = {report["site"]: report for report in siteseek.json("crawl")}
    pages = {name: report["pages"] for name, report in reports.items()}
    assert pages == {"missing": 3, "forbidden": 3, "moved": 2, "failing": 0, "looping": 3}
    assert reports["failing"]["state"] == "failed" and "robots.txt" in reports["failing"]["detail"]
    assert set(webs["failing"].paths()) == {"/robots.txt"}


def test_directives_in_headers_count_and_so_does_their_removal(siteseek, web):
    web.add({"/a": page("alder " + anchors("/b"), headers={"X-Robots-Tag": "none"}), "/c": "cedar"})
    web["/b"], web["/c"].headers["X-Robots-Tag"] = page("birch"), "otherbot: noindex"
    siteseek.site(web)
    siteseek.crawl()
    assert siteseek.paths(web) == {"/", "/c"} and "/b" not in web.paths()
    del web["/a"].headers["X-Robots-Tag"]
    siteseek.crawl()
    assert siteseek.paths(web) == {"/", "/a", "/b", "/c"}


def test_cookies_stay_with_their_site(siteseek, new_web):
    webs = {name: new_web() for name in ("one", "two", "three")}
    for name, web in webs.items():
        web.add({"/a": "inner"})
        web["/"].headers["Set-Cookie"] = f"{name}=1"
        siteseek.site(web, name)
    siteseek.json("crawl")
    for name, web in webs.items():
        assert [seen.headers["Cookie"] for seen in web.seen if seen.path == "/a"] == [f"{name}=1"]


def test_a_rate_limit_slows_the_crawl_whatever_its_delay(siteseek, web):
    served = []

    def limited(seen):
        if sum(time.monotonic() - 1 < then for then in served) >= 3:
            return Response(b"", 429, {"Retry-After": "1"})
        served.append(time.monotonic())
        return page(f"at {seen.path}")

    web.add({f"/{letter}": limited for letter in "abcdefghijklmn"})
    siteseek.site(web)
    assert siteseek.crawl()["pages"] == 15


def test_a_host_that_would_keep_the_crawl_waiting_for_days_is_given_up(siteseek, new_web):
    slow, busy = new_web(), new_web()
    slow["/robots.txt"] = file("User-agent: *\nCrawl-delay: 86400")
    pauses = iter(["2"])
    busy.fallback = lambda _: Response(b"", 503, {"Retry-After": next(pauses, "599")})
    siteseek.site(slow, "slow")
    siteseek.site(busy, "busy")
    details = {report["site"]: report["notes"][0] for report in siteseek.json("crawl")}
    assert "Crawl-delay" in details["slow"] and "busy" in details["busy"]
