"""The spider. It says what to visit: the starts, the sitemaps, and whatever the frontier gives out."""

import asyncio
import itertools
from collections.abc import AsyncIterator
from typing import Any, Self
from urllib.parse import quote

from scrapy import Request, Spider
from scrapy.crawler import Crawler
from scrapy.http import Response

from catalog.index.store import listing_key, robots_key
from crawlers.crawl import Crawl
from crawlers.crew.nodes import workers_of
from crawlers.frontier.visits import Finding, Visit
from crawlers.jobs.crawling.arguments import crawl_from_arguments
from crawlers.middlewares.robots import RobotsMiddleware
from crawlers.middlewares.throttle import MOST_IN_FLIGHT
from crawlers.sources.web import WebSource, reply_of, request_for
from pipelines.reading.fetched import Refusal
from sites.urls.links import absolute
from sites.urls.scope import are_twins, origin_of

CREW = {
    "EXTENSIONS": {"crawlers.jobs.crawling.lifecycle.Lifecycle": None, "crawlers.crew.lifecycle.CrewLifecycle": 10},
    "DOWNLOADER_MIDDLEWARES": {
        "crawlers.middlewares.throttle.ThrottleMiddleware": None,
        "crawlers.crew.throttle.CrewThrottleMiddleware": 600,
    },
}


class SiteSpider(Spider):
    """`scrapy crawl site -a site=NAME`. crawlers.jobs.crawling.arguments lists the other arguments."""

    name = "site"

    def __init__(self, crawl: Crawl) -> None:
        super().__init__()
        self.crawl = crawl

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        crawl = kwargs.get("crawl") or crawl_from_arguments(**kwargs)
        polite = max(MOST_IN_FLIGHT // (1 + len(workers_of(crawl.run))), 1)
        per_host = crawl.site.concurrency if crawl.site.delay is not None else polite
        hosts = len({root.origin for root in crawl.scope.roots}) + len(crawl.sources)
        crawler.settings.set("CONCURRENT_REQUESTS_PER_DOMAIN", per_host, "spider")
        crawler.settings.set("CONCURRENT_REQUESTS", min(crawl.site.concurrency, per_host * hosts), "spider")
        if crawl.member:
            crawler.settings.setdict(CREW, "spider")
        return super().from_crawler(crawler, crawl)

    async def start(self) -> AsyncIterator[Request]:
        crawl = self.crawl
        try:
            for name in crawl.sources:
                for visit in await asyncio.to_thread(self._listed, name):
                    crawl.frontier.offer(visit)
            for url, _ in WebSource(crawl.site, self.crawler.engine.download_async).entries():
                crawl.frontier.offer(Visit(url, crawl.identity.key(url), is_start=True))
            while visits := await crawl.frontier.take():
                await self._recall(visits)
                for visit in visits:
                    yield self.request(visit)
        except Exception as error:
            crawl.fail(error)

    def closed(self, reason: str) -> None:
        for source in self.crawl.sources.values():
            source.close()

    def request(self, visit: Visit) -> Request:
        known = self.crawl.recorder.reusable(visit.prior)
        request = request_for(visit.url, known, visit=visit)
        request.meta["known"], request.meta["only_page"] = known, visit.is_like_file
        request.meta["guarded"] = visit.is_named and self.crawl.scope.is_foreign(visit.url)
        if cause := self.crawl.scope.link_refusal(visit.url) if visit.is_start else self.crawl.endless.refusal(visit):
            request.meta["refusal"] = Refusal("excluded", cause)
        return request

    async def parse(self, response: Response, **kwargs: Any) -> AsyncIterator[Finding]:
        visit: Visit = response.meta["visit"]
        finding = await self.crawl.find(visit, response.meta.get("reply") or reply_of(response), response.meta["known"])
        self.crawl.endless.observe(visit, finding.record, finding.reading)
        if visit.is_start and self.crawl.site.sitemaps and not self._moves_to_twin(finding):
            await self._offer_sitemaps(visit)
        yield finding

    @staticmethod
    def _moves_to_twin(finding: Finding) -> bool:
        """Then the sitemaps are those of the twin."""
        origin, target = origin_of(finding.visit.url), origin_of(finding.record.target)
        return origin != target and are_twins(origin, target)

    async def _recall(self, visits: list[Visit]) -> None:
        """What was crawled for another audience is no copy of a page for this one."""
        if self.crawl.earlier.latest:
            known = await asyncio.to_thread(self.crawl.store.get_many, [visit.key for visit in visits])
            for visit in visits:
                if (prior := known.get(visit.key)) and prior.audience == self.crawl.site.audience and not visit.tried:
                    visit.prior = prior

    async def _offer_sitemaps(self, start: Visit) -> None:
        crawl, origin = self.crawl, origin_of(start.url)
        robots = self.crawler.get_downloader_middleware(RobotsMiddleware)
        assert robots
        named = dict.fromkeys(absolute(origin, sitemap) for sitemap in (await robots.of(origin)).rules.sitemaps)
        folders = {"/", *(root.path for root in crawl.scope.roots if root.origin == origin)}
        for url in (*filter(None, named), *(f"{origin}{quote(folder)}sitemap.xml" for folder in sorted(folders))):
            if refusal := crawl.scope.denial(url) if url in named else crawl.scope.link_refusal(url, listing=True):
                if url in named:
                    crawl.run.note(f"The sitemap {url} was not read. {refusal}")
            elif crawl.frontier.wants(key := listing_key(crawl.identity.key(url)), url):
                parent = robots_key(origin) if url in named else ""
                crawl.frontier.offer(Visit(url, key, parent=parent, is_listing=True, is_named=url in named), first=True)

    def _listed(self, name: str) -> list[Visit]:
        key, refusal, entries = self.crawl.identity.key, self.crawl.scope.refusal, self.crawl.sources[name].entries()
        entries = itertools.takewhile(lambda _: not self.crawl.error, entries)  # a share may take minutes to list
        return [Visit(url, key(url), listed_by=name, validator=tag) for url, tag in entries if not refusal(url)]
