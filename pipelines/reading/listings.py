"""Sitemaps and feeds: files that list a site's URLs and are not pages themselves."""

import gzip
import html
import io
import re
import zlib
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta

from w3lib.encoding import html_to_unicode

from pipelines.extractors.base import ExtractionError, Source, TooLarge
from sites.urls.links import absolute

MAX_URLS = 500_000  # ten times what the sitemap protocol allows

_ROOT = re.compile(r"<(?![?!])(?:[\w.-]+:)?([\w.-]+)")
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
# Not an XML parser: real sitemaps have bare ampersands, warnings before the prolog, and no end.
_FIELD = re.compile(
    r"<(?P<prefix>[\w.-]{1,40}:|)(?P<name>url|sitemap|loc|lastmod)(?:\s[^<>]*)?>\s*"
    r"(?:<!\[CDATA\[(?P<raw>[^<>]*)\]\]>|(?P<text>[^<]*))",
    re.IGNORECASE,
)
_TRANSLATION = re.compile(r"<[\w.-]{0,40}:?link\s(?=[^<>]*\bhreflang\s*=)[^<>]*?\bhref\s*=\s*[\"']([^\"'<>]+)")
_ENTITY = re.compile(r"&(?:amp|lt|gt|quot|apos|#\d{1,7}|#x[\da-fA-F]{1,6});")
_LOOKS_LIKE_XML = re.compile(rb"<(?:[\w.-]+:)?(?:urlset|sitemapindex|rss|feed|RDF)[\s>]")


@dataclass
class Listing:
    type: str
    pages: dict[str, str] = field(default_factory=dict)  # each URL, and its date or ""
    listings: list[str] = field(default_factory=list)
    # For both kinds of URL, what changes when the file does: its date, believed or not, then a digest of a feed's entry
    stamps: dict[str, str] = field(default_factory=dict)


def read_listing(source: Source, max_bytes: int, *, expected: bool) -> Listing | None:
    """None for any other file. Only a file that is `expected` to be a listing may be gzip or plain text."""
    body = source.body
    if expected and body.startswith(b"\x1f\x8b"):
        body = _gunzip(body, max_bytes)
    elif not expected and not _LOOKS_LIKE_XML.search(body, 0, 2048):
        return None
    text = _COMMENT.sub("", html_to_unicode(source.content_type, body)[1])
    roots = [name.lower() for name in _ROOT.findall(text, 0, 4096)][: 20 if expected else 1]
    if "urlset" in roots or "sitemapindex" in roots:
        return _sitemap(source.url, text, "url" if "urlset" in roots else "sitemap")
    if {"rss", "feed", "rdf"} & set(roots):
        return _feed(source.url, body)
    lines = [line for line in map(str.strip, text.splitlines()) if line.startswith(("http://", "https://"))]
    if lines and not roots:
        return Listing("sitemap", {url: "" for line in lines[:MAX_URLS] if (url := absolute(source.url, line))})
    return None


def _gunzip(body: bytes, max_bytes: int) -> bytes:
    """What comes before any damage still counts: caches append comments, and generators stop halfway."""
    file, plain = gzip.GzipFile(fileobj=io.BytesIO(body)), bytearray()
    try:
        while len(plain) <= max_bytes and (chunk := file.read1(1 << 16)):
            plain += chunk
    except (OSError, EOFError, zlib.error) as error:
        if not plain:
            raise ExtractionError(f"It is a damaged gzip file: {error}.") from None
    if len(plain) > max_bytes:
        raise TooLarge("Unpacked, it is larger than max_megabytes.")
    return bytes(plain)


def _sitemap(base: str, text: str, kind: str) -> Listing:
    entries = [{"kind": kind, "prefix": ""}]  # for a loc that stands alone
    for match in _FIELD.finditer(text):
        name = match["name"].lower()
        if name in ("url", "sitemap"):
            entries.append({"kind": name, "prefix": match["prefix"]})
        elif match["prefix"] == entries[-1]["prefix"]:  # not image:loc and the like
            if name == "loc" and "loc" in entries[-1]:
                entries.append({"kind": entries[-1]["kind"], "prefix": match["prefix"]})
            value = match["raw"] or _unescaped(match["text"] or "")
            entries[-1].setdefault(name, value.strip())
        if len(entries) > MAX_URLS:
            raise TooLarge(f"It lists more than {MAX_URLS:,} URLs. Split it with a sitemap index.")
    listing = Listing("sitemap")
    for entry in entries:
        if entry.get("loc") and (url := absolute(base, entry["loc"])):
            listing.stamps[url] = _date(entry.get("lastmod", ""))
            if entry["kind"] == "sitemap":
                listing.listings.append(url)
            else:
                listing.pages[url] = listing.stamps[url]
    for address in list(dict.fromkeys(_TRANSLATION.findall(text)))[:MAX_URLS] if "hreflang" in text else ():
        if url := absolute(base, _unescaped(address)):
            listing.pages.setdefault(url, "")
    # Many generators stamp every page with the present time, which would rewrite the whole index at each crawl.
    yesterday = _day(-1)
    if all(date >= yesterday for date in listing.pages.values() if date):
        listing.pages = dict.fromkeys(listing.pages, "")
    return listing


def _unescaped(text: str) -> str:
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)


def _day(days_from_now: int) -> str:
    return (datetime.now(UTC) + timedelta(days=days_from_now)).date().isoformat()


def _date(text: str) -> str:
    try:
        date = datetime.fromisoformat(text + {len("2000"): "-01-01", len("2000-01"): "-01"}.get(len(text), ""))
        date = date.astimezone(UTC) if date.tzinfo else date  # the engine refuses some offsets
    except (ValueError, OverflowError):
        return ""
    return date.isoformat(timespec="seconds") if date.year >= 1971 else ""


def _feed(base: str, body: bytes) -> Listing:
    import feedparser

    feed = feedparser.parse(
        io.BytesIO(body), response_headers={"content-location": base}, sanitize_html=False, resolve_relative_uris=False
    )
    listing, latest = Listing("feed"), _day(2)
    for entry in feed.entries[:MAX_URLS]:
        # As a plain dictionary, since the library gives the one date for the other, with a warning.
        moment = dict.get(entry, "updated_parsed") or dict.get(entry, "published_parsed")
        date = _date("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}Z".format(*moment)) if moment else ""
        own = [link.get("href", "") for link in entry.get("links", ()) if link.get("rel") in ("alternate", "enclosure")]
        for link in (entry.get("link", ""), *(link.get("href", "") for link in entry.get("links", ()))):
            if link and (url := absolute(base, link)):
                # An entry that leads to a place in a page, as a comment does, says nothing of the page's age.
                is_its_date = (link in own or link == entry.get("link")) and "#" not in link
                listing.pages[url] = max(listing.pages.get(url, ""), date if is_its_date and date < latest else "")
                said = [listing.stamps.get(url), date, *map(entry.get, ("title", "summary"))]
                said += [part.get("value") for part in entry.get("content", ())]
                listing.stamps[url] = f"{listing.pages[url]} {zlib.crc32(ascii(said).encode())}"
    if len(dates := set(listing.pages.values()) - {""}) == 1 and len(feed.entries) > 1 and max(dates) >= _day(-1):
        listing.pages = dict.fromkeys(listing.pages, "")  # the time at which the feed was made
    return listing
