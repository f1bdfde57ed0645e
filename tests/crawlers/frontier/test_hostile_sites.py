import calendar
import gzip
import itertools
import random
import time
from urllib.parse import parse_qs, urlsplit

from tests.support.certificates import self_signed
from tests.support.sample_sites import TREES
from tests.support.web import Response, anchors, file, moved, page


def test_a_bad_reply_costs_only_its_own_page(siteseek, web):
    html = {"Content-Type": "text/html"}
    old_gzip, packed = html | {"Content-Encoding": "x-gzip"}, gzip.compress(b"<p>pressed</p>")
    web.add(
        {
            "/good": "fine",
            "/zipped": Response(gzip.compress(b"<p>squeezed</p>"), 200, html | {"Content-Encoding": "gzip"}),
            "/old-zip": Response(packed, 200, old_gzip),
            "/old-zip-cut": Response(packed[:-12], 200, old_gzip),
            "/old-zip-runs-on": Response(packed + b"a" * (2 << 20), 200, old_gzip),
            "/large": file(b"a" * (2 << 20)),
            "/never-ends": lambda _: Response(itertools.repeat(b"a" * 65536, 10_000), 200, html),
            "/bomb": Response(gzip.compress(b" " * (50 << 20)), 200, html | {"Content-Encoding": "gzip"}),
            "/radio": lambda _: Response(itertools.repeat(b"a", 10), 200, {"Content-Type": "audio/mpeg"}),
            "/stalls": lambda _: time.sleep(30),
            "/cut": lambda _: Response(iter([b"<p>half"]), 200, html | {"Content-Length": "500"}),
            "/not-gzip": Response(b"<p>plain</p>", 200, html | {"Content-Encoding": "gzip"}),
        }
    )
    siteseek.site(web, max_megabytes=1, timeout=2)
    assert siteseek.crawl()["state"] == "published"
    assert siteseek.paths(web) == {"/", "/good", "/zipped", "/old-zip"}
    assert set(siteseek.outcomes(web, "/large", "/never-ends", "/bomb", "/old-zip-runs-on").values()) == {"too_large"}
    assert set(siteseek.outcomes(web, "/stalls", "/cut", "/not-gzip", "/old-zip-cut").values()) == {"error"}
    assert "stream" in siteseek.why(web.url + "/radio").detail


def test_a_malformed_header_costs_nothing(siteseek, web):
    headers = [
        ("Content-Disposition", "attachment; filename*"),
        ("Content-Disposition", "attachment; filename*=a; filename*0=b"),
        ("Last-Modified", "Tue, 05 Mar 2019 10:00:00 +2300"),
        ("ETag", '"\x01"'),
    ]
    web.add({f"/{tree}": page(tree, headers=dict([header])) for tree, header in zip(TREES, headers, strict=False)})
    siteseek.site(web)
    assert siteseek.crawl()["pages"] == 5
    assert siteseek.crawl()["fetched"] == 5


def test_a_section_that_hangs_up_does_not_cost_the_host(siteseek, web):
    def hang_up(seen):
        raise ConnectionAbortedError

    web.add({f"/broken/{n}": hang_up for n in range(90)} | {"/last": "alder"})
    siteseek.site(web)
    assert siteseek.crawl()["notes"] == [] and siteseek.paths(web) == {"/", "/last"}


def test_certificates_are_verified(siteseek, new_web, tmp_path):
    web = new_web(tls=self_signed(tmp_path))
    web.add({"/a": "secure"})
    siteseek.site(web)
    report = siteseek.crawl()
    assert report["state"] == "failed" and "ca_file" in report["detail"] and not web.seen
    siteseek.site(web, ca_file="certificate.pem")
    assert siteseek.crawl()["pages"] == 2


def endless(seen):
    parts = urlsplit(seen.path)
    if parts.path.startswith("/calendar/"):
        n = int(parts.path.rpartition("/")[2])
        return page(f"No events in {calendar.month_name[n % 12 + 1]} {n // 12}" + anchors(n - 1, n + 1))
    if parts.path == "/shop":
        chosen = parse_qs(parts.query).get("f", [])
        more = anchors(*(f"/shop?{parts.query}&f={tree}" for tree in TREES[:6]))
        return page(f"<p>Filters: {' '.join(chosen)}</p><p>{len(chosen)} results</p>{more}")
    if parts.path.startswith("/guide/"):
        return page(f"You are at {parts.path}" + anchors("help/"))
    return Response(status=404)


def test_endless_spaces_end_and_are_reported(siteseek, web):
    web["/"], web.fallback = page(anchors("/calendar/24000", "/shop?f=elm", "/guide/")), endless
    siteseek.site(web)
    siteseek.crawl()
    assert len(web.seen) < 700
    spaces = " ".join(item["detail"] for item in siteseek.json("report")[0]["endless"])
    assert all(space in spaces for space in ("/calendar/#", "/shop?", "/help/help"))


def test_an_endless_space_ends_at_the_same_place_until_its_limit_changes(siteseek, web):
    web["/"], web.fallback = page(anchors("/calendar/24000")), endless
    siteseek.site(web, endless_after=40)
    pages = siteseek.crawl()["pages"]
    assert siteseek.crawl()["state"] == "unchanged"
    siteseek.site(web, endless_after=60)
    assert siteseek.crawl()["pages"] > pages


def test_filters_in_the_path_end(siteseek, web):
    def shop(seen):
        more = (f"{tree}/" for tree in TREES[:6] if tree not in seen.path)
        return page("Our trees " + anchors(*more)) if seen.path.startswith("/shop/") else Response(status=404)

    web["/"], web.fallback = page(anchors("/shop/")), shop
    siteseek.site(web, endless_after=30)
    siteseek.crawl()
    assert len(web.seen) < 200
    assert "the same names in any order" in siteseek.json("report")[0]["endless"][0]["detail"]


def test_a_long_book_and_a_long_archive_are_not_endless(siteseek, web):
    words = random.Random(1)
    web["/"] = page(anchors("/chapter/0", "/archive?page=0"))
    for n in range(40):
        web[f"/chapter/{n}"] = page(" ".join(words.choices(TREES, k=60)) + anchors(n + 1))
        web[f"/archive?page={n}"] = page(f"Page {n}" + anchors(f"?page={n + 1}", f"/story/{n}"))
        web[f"/story/{n}"] = page(" ".join(words.choices(TREES, k=60)))
    siteseek.site(web, endless_after=8)
    siteseek.crawl()
    assert siteseek.outcomes(web, "/chapter/39", "/story/39") == {"/chapter/39": "indexed", "/story/39": "indexed"}


def test_not_found_pages_that_answer_200(siteseek, new_web):
    fallbacks = {
        "silent": page("Sivua ei löytynyt"),
        "echoing": lambda seen: page(f"Sorry, {seen.path} does not exist here."),
        "varying": lambda seen: page(f"{seen.path[1:]} does not exist. Served at {time.time()}."),
        "redirecting": lambda seen: page("Ei löytynyt") if seen.path == "/error.html" else moved("/error.html"),
        "headline": lambda seen: page(f"Reference {time.time()}", title="Page not found | Trees"),
    }
    webs = {name: new_web() for name in fallbacks}
    for name, web in webs.items():
        web.add({"/real": "alder", "/http": page("The status means this. " * 40, title="404 Not Found")})
        web["/real"], web.fallback = page("alder " + anchors("/lost", "/missing")), fallbacks[name]
        siteseek.site(web, name)
    siteseek.json("crawl")
    for name, web in webs.items():
        assert siteseek.paths(web, name) == {"/", "/real", "/http"}
        assert siteseek.why(web.url + ("/error.html" if name == "redirecting" else "/lost")).outcome == "gone"
