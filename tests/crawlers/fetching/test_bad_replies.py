"""No error that answers 200, and no part of a reply, replaces a good page."""

import gzip
import json

from tests.support.pages import prose
from tests.support.sample_sites import TREES, arboretum
from tests.support.web import Response, anchors, file, moved, page

HTML = {"Content-Type": "text/html"}


def notice(number, head=""):
    return page(f"<h1>Huoltokatko</h1><p>Palaamme pian. Tunnus {number}f3.</p>" + anchors("/status"), "Huolto", head)


def broken(siteseek, web):
    return {item["url"].removeprefix(web.url): item["detail"] for item in siteseek.json("report")[0]["broken"]}


def test_a_notice_replaces_no_page_until_it_is_forced_to(siteseek, web):
    arboretum(web)
    web["/elm"], web["/elm/seeds"] = page("The elm " + anchors("/elm/seeds")), page("winged")
    web["/fig"], web["/fig/fruit"] = page("The fig " + anchors("/fig/fruit")), page("sweet")
    web["/status"], whole = page("outages"), dict(web)
    siteseek.site(web)
    siteseek.crawl()

    web.update({"/alder": notice(1), "/birch": notice(2, '<meta name="robots" content="noindex">'), "/elm": notice(3)})
    web["/fig"] = page("Felled in March")
    report = siteseek.crawl()
    assert report["state"] == "published" and "3 of" in report["notes"][0] and "Huoltokatko" in report["notes"][0]
    assert set(siteseek.find("alder OR birch OR winged OR felled", web)) == {"/alder", "/birch", "/elm/seeds", "/fig"}
    assert not siteseek.find("huoltokatko OR outages OR sweet")
    assert "--force" in siteseek.why(web.url + "/birch").detail
    assert set(broken(siteseek, web)) == {"/alder", "/birch", "/elm"}

    web.update({"/alder": notice(4), "/birch": whole["/birch"], "/elm": page("Regrown")})
    siteseek.crawl()
    assert set(broken(siteseek, web)) == {"/alder"} and not siteseek.find("huoltokatko OR winged")

    siteseek.site(web, keep_failed_days=0)
    for _ in range(2):
        siteseek.crawl()
        assert siteseek.why(web.url + "/alder").outcome == "error" and not siteseek.find("huoltokatko")

    siteseek.crawl("--force")
    assert siteseek.find("huoltokatko", web) == ["/alder"] and not broken(siteseek, web)


def test_a_part_of_a_reply_replaces_nothing(siteseek, web):
    arboretum(web)
    web["/fig"] = page(f"<p>The fig</p><p>{prose(1)}</p><p>has leaves</p>")
    web["/sitemap.xml"], web["/unlinked"] = file(f"{web.url}/unlinked"), page("leaves")
    siteseek.site(web)
    siteseek.crawl()
    packed = gzip.compress(page(prose(2, 500)).body)
    replies = {
        "/alder": Response(b"", 200, HTML),
        "/birch": Response(packed[:-500], 200, HTML | {"Content-Encoding": "gzip"}),
        "/cedar": Response([b"<p>Half"], 200, HTML | {"Content-Length": "500"}),
        "/elm": Response([b"7\r\n<p>Half\r\n"], 200, HTML | {"Transfer-Encoding": "chunked"}),
        "/fig": Response([web["/fig"].body[:150]], 200, HTML),
        "/sitemap.xml": notice(1),
    }
    web.update(replies)
    report = siteseek.crawl()
    assert report["state"] == "unchanged" and "5 of" in report["notes"][0]
    assert broken(siteseek, web).keys() == replies.keys()


def test_pages_that_are_sent_to_a_notice_stay_and_those_that_moved_or_need_a_login_go(siteseek, web):
    arboretum(web)
    siteseek.site(web)
    siteseek.crawl()
    form = page('Members only <form><input type="password"></form>')
    web.update({"/down": notice(1), "/door": form, "/larch": form, "/maple": form})
    web.update({"/alder": moved("/down", 302), "/birch": moved("/down", 307)})
    web.update({"/cedar": moved("/door", 302), "/elm": moved("/door", 302)})
    siteseek.crawl()
    web.update({"/fig": moved("/olive", 302), "/hazel": moved("/olive", 302)})
    siteseek.crawl()
    assert set(siteseek.find("alder OR birch OR cedar OR elm OR fig OR hazel OR larch", web)) <= {"/alder", "/birch"}
    assert {"/alder", "/birch"} <= siteseek.paths(web) and not siteseek.find("huoltokatko")


def test_a_notice_for_every_address_that_no_cache_holds_is_no_deletion(siteseek, web):
    arboretum(web)
    siteseek.site(web)
    siteseek.crawl()
    del web["/alder"], web["/birch"]
    web.fallback = notice(1)
    for _ in range(2):
        assert siteseek.crawl()["state"] == "unchanged" and broken(siteseek, web).keys() == {"/alder", "/birch"}
    siteseek.crawl("--force")
    del web["/cedar"], web["/elm"]
    siteseek.crawl()
    assert not siteseek.find("alder OR cedar OR elm OR huoltokatko")


def test_a_run_in_which_nearly_every_page_fails_has_failed(siteseek, web, new_web):
    arboretum(web)
    siteseek.site(web)
    siteseek.crawl()
    hook = new_web()
    hook.fallback, siteseek.env["SITESEEK_WEBHOOK"] = Response(), hook.url
    web.update({f"/{tree}": Response(b"down", 500) for tree in TREES[1:]})
    assert siteseek.crawl()["state"] == "failed"
    web.clear()
    web.fallback = notice(1)  # for unknown addresses too
    assert siteseek.crawl()["state"] == "failed"
    first, second = (json.loads(seen.body)["detail"] for seen in hook.seen)
    assert "19 of 20 pages failed" in first and "21 of" in second and "Huoltokatko" in second
    assert len(siteseek.find("leaves")) == len(TREES)


def test_a_web_start_that_yields_nothing_keeps_its_pages(siteseek, web, new_web):
    arboretum(web)
    other = new_web()
    other.add({"/a": "okapi", "/b": "wombat"})
    siteseek.site([web.url + "/", other.url + "/"])
    siteseek.crawl()
    del web["/alder"]
    other["/"] = page("Your new web server works.")
    assert "yields nothing" in siteseek.crawl()["notes"][0]
    assert len(siteseek.find("okapi OR wombat OR alder")) == 2
    other.clear()
    siteseek.crawl()
    assert len(siteseek.find("okapi OR wombat")) == 2 and "yields nothing" in siteseek.why(other.url + "/a").detail
    siteseek.crawl("--force")
    assert not siteseek.find("okapi OR wombat")
