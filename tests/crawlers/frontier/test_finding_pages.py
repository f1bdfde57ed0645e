import gzip
import time

from tests.support.web import Response, anchors, file, moved, page


def test_every_kind_of_link_is_followed_within_the_scope(siteseek, web, new_web):
    other = new_web()
    other.add({"/docs/x": "elsewhere"})
    head = '<link rel="alternate" type="application/rss+xml" href="/feed">'
    body = anchors(
        "a",
        "http://[oops",
        "/shop/b",
        "/notes.txt",
        "/fake.txt",
        "img/logo.png",
        other.url + "/docs/x",
        "file:///etc/hosts",
    )
    body += '<map><area href="area"></map><iframe src="frame"></iframe><a rel="nofollow" href="paid">ad</a>'
    web["/docs/"] = page(body, head=head)
    web["/docs/a"] = page("moving on", head='<meta http-equiv="Refresh" content="0;url=refreshed">')
    for name in ("area", "frame", "refreshed", "news", "orphan", "usual", "paid"):
        web[f"/docs/{name}"] = page(f"about {name}")
    web["/notes.txt"], web["/fake.txt"] = file("a document on the host"), page("a page outside the folder")
    web["/feed"] = file(f"<rss><channel><item><link>{web.url}/docs/news</link></item></channel></rss>")
    web["/robots.txt"] = file(f"Sitemap: {web.url}/maps.xml")
    web["/maps.xml"] = file("<sitemapindex><sitemap><loc>/map.xml.gz</loc></sitemap></sitemapindex>")
    listed = b"<urlset><url><loc>/docs/orphan</loc><lastmod>2021-03-04</lastmod></url><url><loc>/shop/c</loc></url>"
    web["/map.xml.gz"] = file(gzip.compress(listed), "application/gzip")
    web["/sitemap.xml"] = file("<urlset><url><loc>/docs/usual</loc></url></urlset>")
    siteseek.site(web.url + "/docs/")

    assert siteseek.crawl()["state"] == "published"
    found = {f"/docs/{name}" for name in ("", "area", "frame", "refreshed", "news", "orphan", "usual")}
    assert siteseek.paths(web) == found | {"/notes.txt"}
    assert not other.seen and not {"/shop/b", "/shop/c", "/docs/img/logo.png", "/docs/paid"} & set(web.paths())
    assert len(web.paths()) == len(set(web.paths()))
    assert siteseek.find("orphan after:2021-03-01 before:2021-03-09", web) == ["/docs/orphan"]
    assert all(request.headers["User-Agent"].startswith("Siteseek/") for request in web.seen)


def test_redirects_end_and_are_checked_again(siteseek, web, new_web):
    other = new_web()

    def needs(cookie, otherwise):
        return lambda seen: page(f"let in by {cookie}") if cookie in (seen.headers["Cookie"] or "") else otherwise

    web.add(
        {
            "/old": moved("/new"),
            "/self": needs("one=1", moved("/self", 302, {"Set-Cookie": "one=1"})),
            "/bounce": needs("two=2", moved("/give", 302)),
            "/ping": moved("/pong"),
            "/stuck": moved("/stuck", 302, {"Set-Cookie": "again=1"}),
            "/away": moved(other.url + "/"),
            "/to-denied": moved("/denied"),
            "/to-file": moved("file:///etc/hosts"),
            "/step/0": moved("/step/1"),
            "/folder/": moved("/folder/index.html"),
        }
    )
    web["/new"], web["/folder/index.html"] = page("arrived"), page("one page with two names")
    web["/give"], web["/pong"] = moved("/bounce", 302, {"Set-Cookie": "two=2"}), moved("/ping")
    web.update({f"/step/{n}": moved(f"/step/{n + 1}") for n in range(1, 100)})
    siteseek.site(web, deny="/denied")

    siteseek.crawl()
    assert siteseek.paths(web) == {"/", "/new", "/self", "/bounce", "/folder/"}
    assert not other.seen and "/denied" not in web.paths() and "/step/30" not in web.paths()
    assert set(siteseek.outcomes(web, "/ping", "/stuck", "/to-file").values()) == {"error"}
    assert "deny[0]" in siteseek.why(web.url + "/to-denied").detail


def test_a_spelling_that_fails_does_not_hide_one_that_works(siteseek, web):
    web["/robots.txt"] = file("User-agent: *\nDisallow: /*?")
    web["/"] = page(anchors("/a?utm_source=mail", "/a", "/b/", "/b/index.php"))
    web["/a"], web["/b/index.php"] = page("first"), page("second")
    siteseek.site(web)
    siteseek.crawl()
    assert siteseek.paths(web) == {"/", "/a", "/b/index.php"}


def test_depth_is_the_shortest_way_however_slow_it_is(siteseek, web):
    web.add({"/fast": "one " + anchors("/two"), "/slow": lambda _: time.sleep(0.5) or page("late " + anchors("/near"))})
    web["/two"], web["/near"] = page("two " + anchors("/near")), page("near " + anchors("/three"))
    web["/three"] = page("three " + anchors("/four"))
    siteseek.site(web, max_depth=3)
    siteseek.crawl()
    assert siteseek.paths(web) == {"/", "/fast", "/slow", "/two", "/near", "/three"}
    assert "max_depth" in siteseek.why(web.url + "/four").detail


def test_max_pages_keeps_those_nearest_the_start(siteseek, web):
    web.add({"/broken": Response(status=404)} | {f"/{word}": f"{word} " + anchors(f"/{word}/more") for word in "abc"})
    web.update({f"/{word}/more": page(f"more on {word}") for word in "abc"})
    siteseek.site(web, max_pages=4)
    report = siteseek.crawl()
    assert siteseek.paths(web) == {"/", "/a", "/b", "/c"}
    assert "max_pages" in report["notes"][0]


def test_max_minutes_publishes_what_there_is(siteseek, web):
    web.add({"/quick": "here", "/stalls": lambda _: time.sleep(600)})
    siteseek.site(web, max_minutes=0.15, timeout=500)
    report = siteseek.crawl()
    assert siteseek.paths(web) == {"/", "/quick"} and "max_minutes" in report["notes"][0]


def test_huge_pages_words_urls_and_headers(siteseek, web):
    long_path, word = "/find?q=" + "x" * 40_000, "z" * 50_000
    filler = "".join(f"<p>Paragraph {n} of a very long report on trees.</p>" for n in range(60_000))
    web.add({long_path: "addressed", "/word": f"{word} beside", "/huge": filler + "<p>finale</p>"})
    web["/word"].headers["Content-Security-Policy"] = "a" * 20_000
    siteseek.site(web)
    siteseek.crawl()
    assert [siteseek.find(query, web) for query in ("addressed", "beside", "finale")] == [
        [long_path],
        ["/word"],
        ["/huge"],
    ]


def test_a_page_that_was_first_tried_as_a_sitemap_or_feed_is_still_a_page(siteseek, web):
    web["/"] = page(anchors("/a"), head='<link rel="alternate" type="application/atom+xml" href="/news">')
    web["/a"] = lambda _: time.sleep(0.5) or page("later " + anchors("/news", "/welcome"))
    web["/sitemap.xml"], web["/news"], web["/welcome"] = moved("/welcome"), page("headlines"), page("hello")
    siteseek.site(web)
    siteseek.crawl()
    assert siteseek.paths(web) == {"/", "/a", "/news", "/welcome"}


def test_a_cookie_from_any_hop_of_a_redirect_counts(siteseek, web):
    def gate(cookie, target):
        refusal = moved(target, 302, {"Set-Cookie": cookie})
        return lambda seen: page(f"let in by {cookie}") if cookie in (seen.headers["Cookie"] or "") else refusal

    web.add({"/checked": gate("one=1", "/check"), "/a": moved("/b")})
    web.update({"/check": moved("/checked"), "/b": moved("/c"), "/c": moved("/far"), "/far": gate("two=2", "/far")})
    siteseek.site(web)
    siteseek.crawl()
    assert siteseek.paths(web) == {"/", "/checked", "/far"}


def test_neither_a_refresh_nor_a_spelling_with_noindex_hides_a_page(siteseek, web):
    refresh = '<meta http-equiv="refresh" content="5;url=/main">'
    web["/"], web["/main"] = page(anchors("/item?id=1&amp;print=1", "/item?id=1"), head=refresh), page("main")
    web["/item?id=1&print=1"], web["/item?id=1"] = page("paper", headers={"X-Robots-Tag": "noindex"}), page("screen")
    siteseek.site(web, same_page=[r"id=(?<id>\d+)"])
    siteseek.crawl()
    assert siteseek.find("screen", web) == ["/item?id=1"] and "/main" in siteseek.paths(web)


def test_a_refresh_header_counts_as_the_tag_does_and_before_it(siteseek, web):
    tag = '<meta http-equiv="refresh" content="0;url=/not-here">'
    web["/"] = page("home " + anchors("/moved", "/bare", "/ticker"))
    web["/moved"] = page("wait", head=tag, headers={"Refresh": "0; URL=/new"})
    web["/bare"] = Response(b"", 200, {"Content-Type": "text/html", "Refresh": "1;url=newer"})
    web["/ticker"] = page("prices", headers={"Refresh": "5"})
    web["/new"], web["/newer"], web["/not-here"] = page("otters"), page("voles"), page("stoats")
    siteseek.site(web)
    siteseek.crawl()
    assert siteseek.paths(web) == {"/", "/ticker", "/new", "/newer"}
