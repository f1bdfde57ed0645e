"""The first pass of publishing: what the store says the site is, under today's rules."""

import functools
import hashlib
from collections.abc import Iterable
from dataclasses import dataclass

from catalog.index.store import MAX_REDIRECTS, Record
from pipelines.publishing.spool import Spool
from sites.urls.identity import CACHED_URLS, Identity
from sites.urls.scope import Scope


@dataclass(slots=True)
class Candidate:
    """A page that may be published."""

    key: str  # the one object that every step shares
    url: str
    size: int
    modified: str
    robots: tuple[str, ...] = ()  # X-Robots-Tag


def shortest(url: str) -> tuple[int, str]:
    return len(url), url


class Inventory:
    """Page contents go to `contents`; only URLs and dates stay in memory."""

    def __init__(self, records: Iterable[Record], scope: Scope, contents: Spool[bytes]) -> None:
        self.contents = contents
        self.key = functools.lru_cache(CACHED_URLS)(Identity(scope.site).key)
        self._in_scope = functools.lru_cache(CACHED_URLS)(lambda url: scope.refusal(url) is None)
        self._at_home = scope.at_home
        self._failed: set[str] = set()
        self.pages: dict[str, Candidate] = {}
        self.redirects: dict[str, str] = {}
        self.hidden: set[str] = set()  # the keys of pages that were taken down, which lend no link text
        self._audiences = {tuple(scope.site.audience)}
        self._spellings: dict[str, str] = {}
        self.dates: dict[str, str] = {}  # by key, what sitemaps and feeds say
        for record in records:
            self._add(record)
        for key, page in self.pages.items():
            if (spelling := self._spellings.get(key)) and spelling not in self._failed:
                page.url = min(page.url, spelling, key=shortest)
        self._spellings.clear()

    def _add(self, record: Record) -> None:
        key = self.key(record.url)
        self._failed.update(record.failed_urls)
        for url in record.links:
            known = self._spellings.get(target := self.key(url))
            if (known is None or (known != url and shortest(url) < shortest(known))) and self._in_scope(url):
                self._spellings[target] = url
        for url, date in record.link_dates:
            self.dates[self.key(url)] = max(date, self.dates.get(self.key(url), ""))
        if record.outcome == "redirect":
            self.redirects[key] = self.key(record.target)
        elif record.kind == "page" and record.outcome == "indexed" and self._in_scope(record.url):
            if key in self.pages and shortest(self.pages[key].url) < shortest(record.url):
                return  # a rule that is newer than the crawl makes two records one page
            assert isinstance(record.content, bytes)
            self.pages[key] = Candidate(key, record.url, record.size, record.modified, tuple(record.header_robots))
            self.contents[key] = record.content
            self._audiences.add(tuple(record.audience))

    @property
    def audiences(self) -> list[list[str]]:
        """That of the settings, and each that a page was crawled for."""
        return sorted(list(audience) for audience in self._audiences if audience)

    def record(self, key: str) -> Record:
        """As much of a page's record as its document is made from."""
        page = self.pages[key]
        return Record(
            key=key,
            url=page.url,
            size=page.size,
            modified=page.modified,
            header_robots=list(page.robots),
            content=self.contents[key],
        )

    def resolve(self, url: str) -> str | None:
        """The key of the page at which a URL ends."""
        key = self.key(self._at_home(url))
        for _ in range(MAX_REDIRECTS + 1):
            if page := self.pages.get(key):
                return page.key
            if key not in self.redirects:
                break
            key = self.redirects[key]
        return None

    def fingerprint(self) -> str:
        """Equal inventories give equal documents."""
        whole = sorted(self.redirects.items()), self.audiences, sorted(self.hidden & self.pages.keys())
        digest = hashlib.sha1(repr(whole).encode(), usedforsecurity=False)
        for key in sorted(self.pages):
            page = self.pages[key]
            digest.update(
                repr((key, page.url, self.dates.get(key, page.modified), page.robots)).encode() + self.contents[key]
            )
        return digest.hexdigest()
