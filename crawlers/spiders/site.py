"""The spider. It says what to visit: the starts, the sitemaps, and whatever the frontier gives out."""

import asyncio
import os
from collections.abc import AsyncIterator, Iterator
from pathlib import Path
from typing import Any, Self
from urllib.parse import quote

from scrapy import Request, Spider
from scrapy.crawler import Crawler
from scrapy.http import Response

from catalog.index.store import listing_key, robots_key
from crawlers.crawl import Crawl
from crawlers.crew.nodes import workers_of
from crawlers.fetching.recording import Recorder
from crawlers.frontier.visits import Finding, Refusal, Visit
from crawlers.jobs.crawling.arguments import crawl_from_arguments
from crawlers.middlewares.robots import RobotsMiddleware
from crawlers.middlewares.throttle import MOST_IN_FLIGHT
from sites.errors import SiteseekError
from sites.folders import Folder
from sites.settings.crawl import is_web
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
        self.crawl, self._recorder = crawl, Recorder(crawl)

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        crawl = kwargs.get("crawl") or crawl_from_arguments(**kwargs)
        polite = max(MOST_IN_FLIGHT // (1 + len(workers_of(crawl.run))), 1)
        per_host = crawl.site.concurrency if crawl.site.delay is not None else polite
        hosts = len({root.origin for root in crawl.scope.roots}) + len(crawl.scope.folders)
        crawler.settings.set("CONCURRENT_REQUESTS_PER_DOMAIN", per_host, "spider")
        crawler.settings.set("CONCURRENT_REQUESTS", min(crawl.site.concurrency, per_host * hosts), "spider")
        if crawl.member:
            crawler.settings.setdict(CREW, "spider")
        return super().from_crawler(crawler, crawl)

    async def start(self) -> AsyncIterator[Request]:
        crawl = self.crawl
        try:
            for folder in crawl.scope.folders:
                for visit in await asyncio.to_thread(self._files, folder):
                    crawl.frontier.offer(visit)
            for start in filter(is_web, crawl.site.start):
                url = absolute(start, start) or start
                crawl.frontier.offer(Visit(url, crawl.identity.key(url), is_start=True))
            while visits := await crawl.frontier.take():
                await self._recall(visits)
                for visit in visits:
                    yield self.request(visit)
        except Exception as error:
            crawl.fail(error)

    def request(self, visit: Visit) -> Request:
        meta: dict[str, Any] = {"visit": visit, "verbatim_url": True}
        meta["reusable"] = self._recorder.is_reusable(visit.prior)
        if cause := self.crawl.scope.link_refusal(visit.url) if visit.is_start else self.crawl.endless.refusal(visit):
            meta["refusal"] = Refusal("excluded", cause)
        return Request(visit.url, meta=meta, dont_filter=True)

    async def parse(self, response: Response, **kwargs: Any) -> AsyncIterator[Finding]:
        visit: Visit = response.meta["visit"]
        finding = await self._recorder.find(visit, response)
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
            if refusal := crawl.scope.link_refusal(url, listing=True):
                if url in named:
                    crawl.run.note(f"The sitemap {url} was not read. {refusal}")
            elif crawl.frontier.wants(key := listing_key(crawl.identity.key(url)), url):
                parent = robots_key(origin) if url in named else ""
                crawl.frontier.offer(Visit(url, key, parent=parent, is_listing=True), first=True)

    def _files(self, folder: Folder) -> list[Visit]:
        if not os.access(folder.path, os.R_OK) or not folder.path.is_dir():
            raise SiteseekError(f"{folder.path} is not a folder that can be read. Is the share mounted?")

        unlisted: set[Path] = set()

        def note(error: OSError) -> None:
            unlisted.add(Path(error.filename))
            self.crawl.run.note(f"{os.fsencode(error.filename).decode(errors='replace')}: {error.strerror}.")

        urls = {folder.url(relative): folder.path / relative for relative in folder.walk(note)}
        if unlisted:
            urls.update(self._known_files(folder, unlisted))
        key, refusal = self.crawl.identity.key, self.crawl.scope.refusal
        return [Visit(url, key(url), file=file) for url, file in urls.items() if not refusal(url)]

    def _known_files(self, folder: Folder, unlisted: set[Path]) -> Iterator[tuple[str, Path]]:
        """A subfolder that cannot be listed is a failure, not a deletion: its files keep their last good copies."""
        for record in self.crawl.store.records(self.crawl.earlier.finished):
            if (relative := folder.relative(record.url)) and unlisted.intersection((folder.path / relative).parents):
                yield record.url, folder.path / relative
