"""Give each link its identity, and let those that are new and in scope into the frontier."""

import functools
from dataclasses import replace

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from catalog.index.store import Record, listing_key
from crawlers.frontier.visits import Finding, Visit
from crawlers.middlewares.base import FindingMiddleware
from pipelines.reading.recording import link_keys
from sites.robots import forbidding
from sites.urls.identity import CACHED_URLS

MAX_REDIRECTS = 20
MAX_COOKIES = 4  # set along one chain, after which a redirect to itself is a loop
MAX_LISTING_DEPTH = 5  # sitemap indexes within sitemap indexes


class IdentityMiddleware(FindingMiddleware):
    every_source = True

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._frontier = self.crawl.frontier
        self._key = functools.lru_cache(CACHED_URLS)(self.crawl.identity.key)
        self._refusal = functools.lru_cache(CACHED_URLS)(self.crawl.scope.link_refusal)
        self.crawl.facts.listen("start moved", self._follow_start)

    async def process(self, finding: Finding, response: Response) -> Finding | Request:
        visit, record = finding.visit, finding.record
        follow = finding.follow and visit.is_web  # any other source is listed, so its links lead nowhere new
        if record.outcome == "redirect" and visit.is_web:
            if again := self._follow_redirect(finding, response):
                return again
            follow &= record.outcome == "redirect" and bool(record.type)  # a page with a meta refresh has links too
        if follow:
            self._follow_links(visit, record)
        if (kept := finding.kept) and not forbidding("nofollow", [*kept.robots, *kept.header_robots]):
            self._follow_links(visit, kept)
        record.link_keys = link_keys(record, self._key)
        fruitful = record.outcome not in ("robots", "noindex", "gone", "error", "redirect")
        self._frontier.finish(visit, fruitful=fruitful, is_page=record.kind == "page" and record.outcome == "indexed")
        return finding

    def _follow_links(self, visit: Visit, record: Record) -> None:
        barren = record.barren > 0
        if self.site.max_depth is None or visit.depth < self.site.max_depth:
            for url in record.links:
                if self._frontier.wants(key := self._key(url), url) and not self._refusal(url):
                    self._frontier.offer(Visit(url, key, visit.depth + 1, visit.key, visit.url, barren))
        hops = visit.hops + 1 if record.kind == "listing" else 0
        for url in record.listings if hops <= MAX_LISTING_DEPTH else ():
            if self._frontier.wants(key := listing_key(self._key(url)), url) and not self._refusal(url, listing=True):
                listing = Visit(url, key, visit.depth, visit.key, visit.url, barren, is_listing=True, hops=hops)
                self._frontier.offer(listing, first=self.site.max_depth is not None)

    def _follow_redirect(self, finding: Finding, response: Response) -> Request | None:
        """A target with another identity is a link at the same depth. One with the same goes on with this visit."""
        visit, record, url = finding.visit, finding.record, finding.record.target
        sets_cookie = "Set-Cookie" in response.headers
        visit.cookies += sets_cookie
        if visit.is_start:
            self._follow_start(visit.url, url)
            self.crawl.facts.share("start moved", visit.url, url)
        if self._refusal(url, listing=visit.is_listing):
            return None
        key = listing_key(self._key(url)) if visit.is_listing else self._key(url)
        if visit.hops >= MAX_REDIRECTS or (url == visit.url and (visit.cookies > MAX_COOKIES or not sets_cookie)):
            record.outcome, record.detail = "error", "Its redirects never end."
        elif key == visit.key:
            visit.url, visit.hops = url, visit.hops + 1
            return self.crawler.spider.request(visit)  # type: ignore[union-attr, no-any-return]
        elif visit.cookies or self._frontier.wants(key, url):  # with a new cookie, a URL may stop redirecting
            target = replace(visit, url=url, key=key, parent=visit.key, hops=visit.hops + 1, prior=None, spare=None)
            self._frontier.offer(target, first=True)
        return None

    def _follow_start(self, start: str, target: str) -> None:
        self.crawl.scope.follow_start(start, target)
        self._refusal.cache_clear()
