"""Give each link its identity, and let those that are new and in scope into the frontier."""

import functools
from dataclasses import replace
from typing import Any

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from catalog.index.store import MAX_LISTING_DEPTH, MAX_REDIRECTS, Record, listing_key
from crawlers.frontier.visits import Finding, Visit
from crawlers.middlewares.base import FindingMiddleware
from pipelines.reading.recording import link_keys
from sites.robots import forbidding
from sites.urls.files import folders_of_pages, may_be_page
from sites.urls.identity import CACHED_URLS
from sites.urls.scope import origin_of

MAX_COOKIES = 4  # set along one chain, after which a redirect to itself is a loop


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
        if record.outcome == "gone" and visit.twin:
            self._try_twin(visit)
        if follow:
            self._follow_links(visit, record)
        if (kept := finding.kept) and not forbidding("nofollow", [*kept.robots, *kept.header_robots]):
            self._follow_links(visit, kept)
        record.link_keys = link_keys(record, self._key)
        fruitful = record.outcome not in ("robots", "noindex", "gone", "error", "redirect") and not visit.skipped_as
        self._frontier.finish(visit, fruitful=fruitful, is_page=record.kind == "page" and record.outcome == "indexed")
        return finding

    def _follow_links(self, visit: Visit, record: Record) -> None:
        def visit_to(url: str, key: str, depth: int, **more: Any) -> Visit:
            more |= {"software": record.software, "via_type": record.type, "trail": visit.trail}
            more["via_hash"] = record.content_hash
            return Visit(url, key, depth, visit.key, visit.url, record.barren > 0, **more)

        folders: set[str] | None = None
        twins = {self.crawl.scope.at_home(url): url for url in record.twin_links}
        if self.site.max_depth is None or visit.depth < self.site.max_depth:
            for url in record.links:
                if not self._frontier.wants(key := self._key(url), url):
                    continue
                if not self._refusal(url):
                    self._frontier.offer(visit_to(url, key, visit.depth + 1, twin=twins.get(url, "")))
                elif not self._refusal(url, as_page=True):
                    folders = folders_of_pages([visit.url, *record.links]) if folders is None else folders
                    if may_be_page(url, folders):
                        self._frontier.offer(visit_to(url, key, visit.depth + 1, is_like_file=True))
        hops = visit.hops + 1 if record.kind == "listing" else 0
        for url in record.listings if hops <= MAX_LISTING_DEPTH else ():
            is_named = visit.is_named and self._may_name(visit.url, url)
            if self._frontier.wants(key := listing_key(self._key(url)), url) and self._may_list(url, is_named):
                listing = visit_to(url, key, visit.depth, is_listing=True, hops=hops, is_named=is_named)
                self._frontier.offer(listing, first=self.site.max_depth is not None)

    def _try_twin(self, visit: Visit) -> None:
        if self._frontier.wants(key := self._key(url := visit.twin), url) and not self._refusal(url):
            self._frontier.offer(Visit(url, key, visit.depth, visit.parent, visit.via), first=True)

    def _may_name(self, index: str, sitemap: str) -> bool:
        """An index on another host does not lead to a third."""
        return any(map(self.crawl.scope.on_host, (index, sitemap))) or origin_of(index) == origin_of(sitemap)

    def _may_list(self, url: str, is_named: bool) -> bool:
        return not (self.crawl.scope.denial(url) if is_named else self._refusal(url, listing=True))

    def _follow_redirect(self, finding: Finding, response: Response) -> Request | None:
        """A target with another identity is a link at the same depth. One with the same goes on with this visit."""
        visit, record, url = finding.visit, finding.record, finding.record.target
        sets_cookie = "Set-Cookie" in response.headers
        visit.cookies += sets_cookie
        if visit.is_start:
            self._follow_start(visit.url, url)
            self.crawl.facts.share("start moved", visit.url, url)
        is_like_file = not visit.is_listing and bool(self._refusal(url))
        if visit.is_listing and not self._may_list(url, visit.is_named):
            return None
        if is_like_file and (self._refusal(url, as_page=True) or not may_be_page(url, folders_of_pages([visit.url]))):
            return None
        key = listing_key(self._key(url)) if visit.is_listing else self._key(url)
        if visit.hops >= MAX_REDIRECTS or (url == visit.url and (visit.cookies > MAX_COOKIES or not sets_cookie)):
            record.outcome, record.detail = "error", "Its redirects never end."
            if visit.hops >= MAX_REDIRECTS and key != visit.key:
                record.detail = f"It is reached by {MAX_REDIRECTS} redirects in a row, and no more are followed."
        elif key == visit.key:
            visit.url, visit.hops = url, visit.hops + 1
            return self.crawler.spider.request(visit)  # type: ignore[union-attr, no-any-return]
        elif visit.cookies or self._frontier.wants(key, url):  # with a new cookie, a URL may stop redirecting
            target = replace(visit, url=url, key=key, parent=visit.key, hops=visit.hops + 1, prior=None, spare=None)
            target.is_like_file, target.revived_from, target.twin = is_like_file, "", ""
            self._frontier.offer(target, first=True)
        return None

    def _follow_start(self, start: str, target: str) -> None:
        self.crawl.scope.follow_start(start, target)
        self._refusal.cache_clear()
