import gzip
from datetime import UTC, datetime
from xml.sax.saxutils import escape

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipelines.extractors.base import ExtractionError, Source, TooLarge
from pipelines.reading.listings import read_listing

A, B = "https://a.example/a", "https://a.example/b?x=1&copy=2"


def read(body, expected=True):
    body = body.encode() if isinstance(body, str) else body
    return read_listing(Source("https://a.example/sitemap.xml", body), 1 << 20, expected=expected)


def urlset(*urls):
    return "<urlset>" + "".join(f"<url><loc>{escape(url)}</loc></url>" for url in urls) + "</urlset>"


@pytest.mark.parametrize(
    "body",
    [
        urlset(A, B),
        gzip.compress(urlset(A, B).encode()),
        gzip.compress(urlset(A, B).encode()) + b"<!-- cached -->",
        urlset(A, B).encode("utf-16"),
        "\ufeff\r\n<?xml version='1.0'?>" + urlset(A, B),
        "<b>Warning</b>: deprecated in <b>map.php</b>" + urlset(A, B),
        f"<urlset><url><loc>\n  {A}\n</loc></url><url><loc>{B}</loc>",
        f"<URLSET><URL><LOC>/a</LOC></URL><url><loc><![CDATA[{B}]]></loc></url></URLSET>",
        f"<s:urlset><s:url><s:loc>{A}</s:loc></s:url><s:url><i:loc>/x.png</i:loc><s:loc>{B}</s:loc></s:url></s:urlset>",
        urlset(A, "http://[oops", "file:///etc/passwd", B) + "<!-- <url><loc>/old</loc></url> -->",
        f"<urlset><loc>{A}</loc><loc>{B}</loc></urlset>",
        f"{A}\r\n\r\n{B}\r\n",
        f"<rss><channel><item><link>{A}</link></item><item><link>{escape(B)}</link></item></channel></rss>",
        "<feed xmlns='http://www.w3.org/2005/Atom'>"
        f"<entry><link href='a'/></entry><entry><link href='{escape(B)}'/></entry></feed>",
    ],
    ids=range(14),
)
def test_each_way_to_list_two_pages(body):
    assert list(read(body).pages) == [A, B]


def test_an_index_lists_sitemaps_and_a_date_is_kept():
    assert read(f"<sitemapindex><sitemap><loc>{A}</loc></sitemap></sitemapindex>").listings == [A]
    dated = f"<urlset><url><lastmod>2024-05-01</lastmod><loc>{A}</loc></url><url><loc>/c</loc><lastmod>soon</lastmod>"
    assert read(dated).pages == {A: "2024-05-01T00:00:00", "https://a.example/c": ""}


@pytest.mark.parametrize(
    ("lastmod", "date"),
    [
        ("2021", "2021-01-01T00:00:00"),
        ("2021-07", "2021-07-01T00:00:00"),
        ("2021-07-16T19:20Z", "2021-07-16T19:20:00+00:00"),
        ("2021-07-16T19:20:30.45+01:00", "2021-07-16T18:20:30+00:00"),
        ("20210716", "2021-07-16T00:00:00"),
        ("", ""),
        ("202", ""),
    ],
)
def test_every_w3c_form_of_a_date_is_read(lastmod, date):
    assert read(f"<urlset><url><loc>{A}</loc><lastmod>{lastmod}</lastmod></url>").pages == {A: date}


def test_the_time_at_which_a_sitemap_was_made_is_no_date_of_its_pages():
    fresh = f"<urlset><url><loc>{A}</loc><lastmod>{datetime.now(UTC).isoformat()}</lastmod></url>"
    assert read(fresh).pages == {A: ""}
    mixed = read(f"{fresh}<url><loc>/c</loc><lastmod>2020-01-02T00:00+23:00</lastmod></url>").pages
    assert mixed[A] and mixed["https://a.example/c"] == "2020-01-01T01:00:00+00:00"


def test_a_feed_dates_its_pages_but_a_comment_and_the_present_time_do_not():
    def rss(*items):
        entries = "".join(f"<item><link>{link}</link><pubDate>{date}</pubDate></item>" for link, date in items)
        return list(read(f'<rss version="2.0"><channel>{entries}</channel></rss>').pages.values())

    then, now = "Tue, 05 Mar 2019 10:00:00 +0100", datetime.now(UTC).isoformat()
    assert rss((A, then), ("/c#comment-3", then), ("/d", "2999-01-01")) == ["2019-03-05T09:00:00+00:00", "", ""]
    assert rss((A, now), ("/c", now)) == ["", ""]
    dates = "<published>2019-01-01T00:00:00Z</published><updated>2020-02-02T00:00:00Z</updated>"
    entry = f'<entry><link href="{A}"/><link rel="related" href="/c"/>{dates}</entry>'
    atom = read(f'<feed xmlns="http://www.w3.org/2005/Atom">{entry}</feed>')
    assert atom.pages == {A: "2020-02-02T00:00:00+00:00", "https://a.example/c": ""}


def test_a_page_or_text_file_that_mentions_sitemaps_is_none():
    assert read("<html><p>Write <feed> or <urlset> first", expected=False) is None
    assert read(f"{A}\n{B}", expected=False) is None
    assert read("<html><body>Welcome") is None


def test_a_bomb_is_refused():
    with pytest.raises(TooLarge):
        read(gzip.compress(b" " * (2 << 20)))


@given(st.lists(st.from_regex(r"https://a\.example/[a-z]{1,5}\?[a-z]=[a-z&=]{0,5}", fullmatch=True), unique=True))
def test_what_is_written_is_read(urls):
    assert list(read(urlset(*urls)).pages) == urls


@given(
    st.lists(
        st.sampled_from(
            [b"<urlset>", b"<url>", b"<loc>", b"</loc>", b"<![CDATA[", b"&#", b"\x1f\x8b", b"\xff", b"/a", b"<!--"]
        )
    )
)
def test_anything_gives_web_urls_or_a_reason(parts):
    try:
        listing = read(b"".join(parts))
    except ExtractionError as error:
        assert "gzip" in str(error)
    else:
        assert listing is None or all(url.startswith("https://") for url in listing.pages)
