import gzip
import itertools
import threading
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st
from playwright.sync_api import expect
from selectolax.lexbor import LexborHTMLParser

from catalog.history.news import Feed, latest_news, save_feed
from crawlers.fetching import news_feeds
from tests.support.web import Response, file, page

RSS = """\ufeff<?xml version="1.0"?><rss version="2.0"><channel><title>Zoo news</title>
<item><title>Older &amp;amp; wiser</title><link>/older</link><pubDate>Mon, 01 Jan 2024 10:00:00 GMT</pubDate></item>
<item><title>Undated</title><link>https://zoo.example/undated</link></item>
<item><title>Bad link</title><link>javascript:alert(1)</link></item>
<item><title>&lt;b&gt;Newest&lt;/b&gt;</title><link>/newest</link><pubDate>01 Mar 2024 10:00:00 GMT</pubDate></item>
</channel></rss>"""
ATOM = """<feed xmlns="http://www.w3.org/2005/Atom"><title>Blog</title><entry><title>The &lt;i&gt; tag</title>
<link href="https://blog.example/i"/><updated>2024-02-01T10:00:00Z</updated></entry></feed>"""


def trickle(_):
    return Response(time.sleep(0.05) or b" " for _ in itertools.count())


def test_the_sidebar_merges_the_feeds_and_a_visit_fetches_nothing(client, owner, set_web, web):
    web.update({"/rss": file(RSS, "application/rss+xml"), "/atom": file(ATOM, "application/atom+xml")})
    set_web(profiles={"default": {"news": [f"{web.url}/rss", f"{web.url}/atom"]}})
    assert 'class="news"' not in client.get("/search?q=quokka").text and web.seen == []
    news_feeds.refresh_news(owner.engine, owner.config)
    for address in ("/search?q=quokka", "/search"):
        links = LexborHTMLParser(client.get(address).text).css(".news a")
        assert [link.text() for link in links] == ["Newest", "The <i> tag", "Older & wiser", "Undated"]
    assert links[0].attributes["href"] == f"{web.url}/newest"
    assert len(web.seen) == 2


@pytest.mark.parametrize(
    ("death", "cause"),
    [
        (Response(b"", 500), "answered 500"),
        (page("Please log in"), "is neither RSS nor Atom"),
        (
            file(gzip.compress(b" " * (news_feeds.MAX_BYTES + 1)), headers={"Content-Encoding": "gzip"}),
            "is larger than 8 MB",
        ),
        (trickle, "took longer"),
        (file(RSS[: RSS.index("<item><title>Undated")]), "stops before its end"),
        (file(RSS[: RSS.index("Undated")] + "<br><b>Fatal error</b>: out of memory"), "stops before its end"),
    ],
    ids=["error", "no feed", "too large", "endless", "cut", "dies"],
)
def test_a_dead_feed_keeps_its_last_items(owner, set_web, web, caplog, monkeypatch, death, cause):
    feed = f"{web.url}/atom?key=hush"
    web["/atom?key=hush"] = file(ATOM)
    set_web(profiles={"default": {"news": feed}})
    news_feeds.refresh_news(owner.engine, owner.config)
    web["/atom?key=hush"] = death
    if death is trickle:
        monkeypatch.setattr(news_feeds, "MAX_SECONDS", 0.3)
    news_feeds.refresh_news(owner.engine, owner.config)
    assert [item.title for item in latest_news(owner.engine, [feed], 5)] == ["The <i> tag"]
    assert cause in caplog.text and "hush" not in caplog.text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_whole_feed_with_mistakes_is_read(encoding):
    sloppy = RSS[1:].replace("?>", f' encoding="{encoding}"?>').replace("Undated", "Cats & dogs") + "From the cache"
    assert len(news_feeds.read_feed(sloppy.encode(encoding), "https://zoo.example/rss", "application/rss+xml")) == 3


def rss(*items):
    rows = "".join("<item><title>{}</title><link>{}</link><pubDate>{}</pubDate></item>".format(*row) for row in items)
    return file(f'<rss version="2.0"><channel>{rows}</channel></rss>', "application/rss+xml")


def test_items_of_a_feed_may_share_a_link_and_a_story_in_two_feeds_shows_once(owner, set_web, web):
    closed = ("Closed", "/status", "2024-01-01")
    web["/a"] = rss(("Open again", "/status", "2024-01-04"), ("A birth", "/calf", "2024-01-02"), closed, closed)
    web["/b"] = rss(("Zoo: a birth", "/calf", "2024-01-03"))
    set_web(profiles={"default": {"news": (feeds := [f"{web.url}/a", f"{web.url}/b"])}})
    news_feeds.refresh_news(owner.engine, owner.config)
    assert [item.title for item in latest_news(owner.engine, feeds, 5)] == ["Open again", "Zoo: a birth", "Closed"]


@pytest.mark.parametrize(
    ("reader", "days"),
    [
        ({"timezone_id": "America/Los_Angeles"}, [19, 14, 10, 5]),
        ({"timezone_id": "Pacific/Auckland"}, [20, 15, 11, 5]),
        ({"java_script_enabled": False}, [20, 15, 10, 5]),
    ],
    ids=["west", "east", "the feed's day without scripts"],
)
def test_a_date_is_the_readers_day(browser, server, web, reader, days):
    dates = ["20 Mar 2024 02:00:00 GMT", "2024-03-15T07:00:00+09:00", "Sun, 10 Mar 2024 21:00:00 -0500", "2024-03-05"]
    web["/rss"] = rss(*((date, f"/{number}", date) for number, date in enumerate(dates)))
    server.set_web(profiles={"default": {"news": (url := f"{web.url}/rss")}})
    save_feed(server.owner.engine, url, Feed(news_feeds.read_feed(web["/rss"].body, url, "text/xml")))
    with browser.new_context(locale="en", **reader) as context:
        tab = context.new_page()
        tab.goto(f"{server.url}/search")
        expect(tab.locator(".news time")).to_have_text([f"Mar {day}, 2024" for day in days])


def test_serve_fetches_a_feed_that_is_added_while_it_runs(server, web):
    fetched = threading.Event()
    web["/atom"] = lambda _: fetched.set() or file(ATOM)
    server.set_web(profiles={"default": {"news": f"{web.url}/atom"}})
    assert fetched.wait(120)


@given(st.integers(0, len(RSS)), st.integers(0, 40), st.text(max_size=8))
def test_a_damaged_feed_gives_web_links_or_a_cause(start, length, noise):
    damaged = (RSS[:start] + noise + RSS[start + length :]).encode()
    try:
        items = news_feeds.read_feed(damaged, "https://zoo.example/rss", "text/xml")
    except news_feeds.DeadFeed as error:
        assert str(error)
    else:
        assert items and all(item.title and item.url.startswith("http") for item in items)
