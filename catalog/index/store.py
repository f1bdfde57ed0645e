"""The store: what the crawler last knew of each URL of a site, failures included."""

import hashlib
from collections.abc import Collection, Iterable, Iterator
from datetime import datetime
from typing import Any

import msgspec

import es_mappings
from catalog.content import Content, unpack
from catalog.engine import bulk, indices, reads
from catalog.engine.client import Engine
from catalog.index import stamps
from sites.audience import Audience, audience_of

MAX_REDIRECTS = 20  # in a row
MAX_LISTING_DEPTH = 5  # sitemap indexes within sitemap indexes
ENDLESS = "Endless URL space"  # how the detail of such an excluded URL starts
FRUITLESS = "Not fetched:"  # and that of one which sampling or a recognised preset spared the site


class Record(msgspec.Struct, kw_only=True):
    key: str  # the URL's identity
    url: str  # as it was fetched
    kind: str = "page"  # or "listing" (a sitemap or feed), "robots"
    outcome: str = "indexed"  # as `why` names them. Publishing may still fold an indexed page into another
    detail: str = ""
    failure: str = ""  # why the latest fetch failed, while the rest of the record is the last good copy
    status: int = 0
    target: str = ""  # of a redirect
    failed_urls: list[str] = []  # other spellings, which led to no page

    # A reply that may be an error in disguise
    doubt: "Record | None" = None  # what it would make of this record, until it is judged
    doubted: bool = False  # whether there is one, for the engine to find
    notice: str = ""  # the words of the one that was judged a notice

    # How it was reached
    sweep: int = 0  # the number of the crawl that last reached it
    depth: int = 0
    parent: str = ""  # the key of the page that it was first found on in that crawl
    audience: list[str] = []
    checked: datetime | None = None
    succeeded: datetime | None = None
    refreshed: str = ""  # names the latest refresh that it comes from, or that was known when it was asked for
    failing_since: datetime | None = None  # the first of the failures in a row

    # How to tell that it has not changed
    etag: str = ""
    last_modified: str = ""
    body_hash: str = ""
    content_hash: str = ""
    fingerprint: str = ""  # of the settings that extracted it
    rendered: bool = False
    is_closed: bool = False  # it is HTML that has its end tag

    # What it holds
    type: str = ""
    size: int = 0
    modified: str = ""  # ISO 8601: Last-Modified, when the content last changed
    robots: list[str] = []  # robots meta tags
    header_robots: list[str] = []  # X-Robots-Tag
    roles: list[str] = []  # of which a visitor needs one: from Siteseek-Roles, or as it was pushed
    links: list[str] = []
    nofollow_links: list[str] = []
    logout_links: list[str] = []  # those of the links whose text says so, on a site with a login
    twin_links: list[str] = []  # as they were written, those of the links that named the site's www or http twin
    listings: list[str] = []  # the feeds and sitemaps that it names
    link_keys: list[str] = []  # of all three
    link_dates: list[tuple[str, str]] = []  # a sitemap's (URL, lastmod)
    asks_login: bool = False  # it is a short page with a field for a password
    software: str = ""  # that it says it was made with, as presets name it
    barren: float = 0  # 1 if it said nothing that other pages had not, 0 if it had news
    lot: int = 0  # these two are set as it is written. See catalog.index.stamps
    stamp: int = 0
    content: bytes | msgspec.UnsetType = b""  # packed Content. UNSET: not loaded, and writing leaves it as it is

    def own_audience(self, content: Content | None = None) -> Audience:
        """What the page asks for itself. `content` is its own, for a caller who has unpacked that."""
        if content is None and self.content:
            content = unpack(self.content, links=False)
        return audience_of([self.roles, *(content.roles if content else ())])


class Sweeps(msgspec.Struct, kw_only=True):
    """Crawls of a store are numbered, so that no two machines need to agree on the time."""

    latest: int = 0
    finished: int = 0  # records from this crawl on are the site
    open_since: int = 0  # crawls from this one on were killed, or still run
    moves: list[tuple[str, str]] = []  # the redirects that start URLs took
    limit: str = ""  # the setting that ended the finished crawl early
    honest: list[str] = []  # the web starts that answer an unknown address with 404 or 410, while all is well
    silent: list[str] = []  # the starts that yielded nothing to the latest crawl, whose pages were kept


class Store:
    def __init__(self, engine: Engine, site: str) -> None:
        self.engine, self.index = engine, f"{engine.prefix}-store-{site}"

    def ensure(self) -> None:
        indices.ensure(self.engine, self.index, es_mappings.load("store"), shards=self.engine.settings.shards)
        newer = {"properties": es_mappings.load("store")["mappings"]["properties"]}  # than some stores
        self.engine.request("PUT", f"/{self.index}/_mapping", newer)

    def sweeps(self) -> Sweeps:
        found = self.engine.request("GET", f"/{self.index}/_doc/sweeps", missing_ok=True)
        source = found["_source"] if found else {}
        indices.check_format(self.index, source)
        return msgspec.convert(source, Sweeps)

    def save_sweeps(self, sweeps: Sweeps) -> None:
        """They are the one document of the store that is no record."""
        self.write([bulk.put("sweeps", {"kind": "sweeps", "format": indices.FORMAT, **msgspec.structs.asdict(sweeps)})])

    @staticmethod
    def action(record: Record) -> bytes:
        """What `write` takes."""
        stamps.stamp(record)
        return (bulk.update if record.content is msgspec.UNSET else bulk.put)(record.key, record)

    def write(self, actions: list[bytes]) -> None:
        bulk.send(self.engine, self.index, actions)

    def write_all(self, records: Iterable[Record]) -> int:
        """Returns their number. No two may have the same key."""
        return bulk.send_all(self.engine, self.index, map(self.action, records))

    def refresh(self) -> None:
        indices.refresh(self.engine, self.index)

    def get(self, key: str) -> Record | None:
        """With its content."""
        found = self.engine.request("GET", f"/{self.index}/_doc/{key}", missing_ok=True)
        return _record(found["_source"]) if found else None

    def get_many(self, keys: Collection[str]) -> dict[str, Record]:
        """Without their content, and without what a killed crawl left in doubt."""
        found = reads.get_many(self.engine, self.index, keys, _source_excludes="content,link_keys,doubt,doubted")
        return {key: _record(source) for key, source in found.items()}

    def records(self, since: int = 0, *, content: bool = False) -> Iterator[Record]:
        """Those that crawl number `since`, or a later one, reached."""
        return self.matching({"range": {"sweep": {"gte": since}}}, content=content)

    def unreached(self, since: int) -> Iterator[Record]:
        """Those that only crawls before that one reached."""
        return self.matching({"range": {"sweep": {"lt": since}}})

    def matching(self, query: dict[str, Any], *, content: bool = False) -> Iterator[Record]:
        source = content or {"excludes": ["content"]}  # to leave a field out, the engine reads and writes them all
        return (_record(found) for _, found in reads.scan(self.engine, self.index, query, source, batch=200))

    def doubts(self, sweep: int) -> Iterator[tuple[Record, Record]]:
        """Each good copy of that sweep that has a doubtful record waiting in it, with that record."""
        query = {"bool": {"filter": [{"term": {"doubted": True}}, {"term": {"sweep": sweep}}]}}
        records = (_record(found) for _, found in reads.scan(self.engine, self.index, query, batch=100))
        return ((record, record.doubt) for record in records if record.doubt)

    def linking_to(self, key: str, since: int, limit: int) -> list[Record]:
        """Nearest to the start first."""
        query = {"bool": {"filter": [{"term": {"link_keys": key}}, {"range": {"sweep": {"gte": since}}}]}}
        body = {"query": query, "size": limit, "sort": ["depth", "url"], "_source": {"excludes": ["content"]}}
        found = reads.search_if_present(self.engine, self.index, body)
        return [_record(hit["_source"]) for hit in found["hits"]["hits"]] if found else []

    def listings(self, since: int, limit: int) -> list[Record]:
        """The sitemaps and feeds that were read, nearest to the start first, without their pages."""
        wanted = [{"term": {"kind": "listing"}}, {"terms": {"type": ["sitemap", "feed"]}}]
        query = {"bool": {"filter": [*wanted, {"range": {"sweep": {"gte": since}}}]}}
        source = ["key", "url", "type", "depth", "listings"]
        body = {"query": query, "size": limit, "sort": ["depth", "url"], "_source": source}
        found = reads.search_if_present(self.engine, self.index, body)
        return [_record(hit["_source"]) for hit in found["hits"]["hits"]] if found else []

    def forget(self, before_sweep: int, checked_before: datetime) -> None:
        """Drop the records of URLs that nothing has led to for a long time."""
        old = [{"range": {"sweep": {"lt": before_sweep}}}, {"range": {"checked": {"lt": checked_before}}}]
        body = {"query": {"bool": {"filter": old}}}
        self.engine.request(
            "POST", f"/{self.index}/_delete_by_query", body, params={"conflicts": "proceed"}, timeout=600
        )

    def delete(self) -> None:
        indices.delete(self.engine, self.index)


def _record(source: dict[str, Any]) -> Record:
    record = msgspec.convert(source, Record)
    if "content" not in source:
        record.content = msgspec.UNSET
    return record


def robots_key(origin: str) -> str:
    """The key of the record whose content is that origin's robots.txt."""
    return "robots-" + hashlib.sha1(origin.encode(), usedforsecurity=False).hexdigest()


def listing_key(key: str) -> str:
    """A URL that is tried as a sitemap or a feed has a record of its own, since it may turn out to be a page."""
    return f"listing-{key}"
