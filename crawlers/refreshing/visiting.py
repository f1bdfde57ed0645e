"""A crawl of a few pages. It passes through the middlewares of any crawl, and keeps its records in memory."""

import asyncio
from collections.abc import AsyncIterator, Collection
from typing import Any

from scrapy import Request, signals
from scrapy.crawler import Crawler
from twisted.python.failure import Failure

from catalog.engine.client import Engine
from catalog.index import hidden, overruling
from catalog.index.store import Record
from crawlers.frontier.visits import Finding, Visit
from crawlers.frontier.waiting import Frontier
from crawlers.refreshing.errand import Errand
from crawlers.spiders.site import SiteSpider
from pipelines.reading.fetched import Refusal
from sites.config import Config
from sites.errors import SiteseekError

MAX_NEW_PAGES = 20  # that links lead to, for one batch of pages
MAX_MINUTES = 10


class FewPages(Errand):
    def __init__(self, engine: Engine, config: Config, name: str, urls: Collection[str], *, force: bool) -> None:
        super().__init__(engine, config, name, force=force)
        self.findings: dict[str, Finding] = {}
        self.hidden = hidden.read(engine).keys_under(self.site)
        self.frontier = _NewLinks(self)
        self.asked = {self.identity.key(url): url for url in urls}
        self.priors: dict[str, Record] = {}
        self.recall(self.asked)
        for key, url in self.asked.items():
            if not self.scope.refusal(url) and (visit := self._visit(url, key)):
                self.frontier.offer(visit)

    def recall(self, keys: Collection[str]) -> None:
        """What is no part of the site any more, or was crawled for another audience, is no copy to keep."""
        for key, record in overruling.latest(self.store, keys).items():
            if record.sweep >= self.earlier.finished and record.audience == self.site.audience:
                record.doubt, record.doubted = None, False
                self.priors[key] = record

    def _visit(self, url: str, key: str) -> Visit | None:
        prior, folder, starts = self.priors.get(key), self.scope.folder_of(url), self.site.start
        if folder and (not self.scope.root_of(url) or not prior or not prior.depth):
            return Visit(url, key, listed_by=folder.start)
        is_start = key in map(self.identity.key, starts)
        if prior:
            is_spelt_well = prior.outcome == "indexed" and not self.scope.refusal(prior.url)
            return Visit(prior.url if is_spelt_well else url, key, prior.depth, prior.parent, is_start=is_start)
        if is_start:
            return Visit(url, key, is_start=True)
        if (most := self.site.max_depth) is None:
            return Visit(url, key, 1)
        self.store.refresh()
        parent = next(iter(self.store.linking_to(key, self.earlier.finished, 1)), None)
        return Visit(url, key, parent.depth + 1, parent.key) if parent and parent.depth < most else None


class _NewLinks(Frontier):
    """Of a page's links, it takes those that the page did not have before."""

    def __init__(self, crawl: FewPages) -> None:
        super().__init__(crawl.site)
        self._crawl = crawl

    def offer(self, visit: Visit, *, first: bool = False) -> None:
        parent = self._crawl.priors.get(visit.parent)
        is_old = parent is not None and parent.outcome == "indexed" and visit.url in parent.links
        if visit.key in self._crawl.asked or not (visit.is_listing or is_old):
            super().offer(visit, first=first)


class FewPagesSpider(SiteSpider):
    name = "few pages"
    custom_settings = {"EXTENSIONS_BASE": {}, "ITEM_PIPELINES": {}}
    crawl: FewPages

    def _set_crawler(self, crawler: Crawler) -> None:
        super()._set_crawler(crawler)
        crawler.signals.connect(self._keep, signals.item_scraped)
        crawler.signals.connect(self._fail, signals.spider_error)

    async def start(self) -> AsyncIterator[Request]:
        crawl, room = self.crawl, 0 if self.crawl.earlier.limit == "max_pages" else MAX_NEW_PAGES
        timer = asyncio.get_running_loop().call_later(60 * MAX_MINUTES, crawl.stop)
        try:
            await asyncio.to_thread(self._check_folders)
            while visits := await crawl.frontier.take():
                await asyncio.to_thread(crawl.recall, [each.key for each in visits if each.key not in crawl.asked])
                for visit in visits:
                    visit.prior = None if visit.tried else crawl.priors.get(visit.key)
                    is_due = visit.key in crawl.asked or visit.hops > 0
                    is_new = not visit.prior or visit.prior.outcome in ("gone", "error")
                    if visit.key not in crawl.hidden and (is_due or (is_new and room)):
                        room -= not is_due
                        yield self.request(visit)
                    else:
                        crawl.frontier.finish(visit, fruitful=True, is_page=False)
        except Exception as error:
            crawl.fail(error)
        finally:
            timer.cancel()

    async def _offer_sitemaps(self, start: Visit) -> None:
        """A sitemap leads to the whole site."""

    def _check_folders(self) -> None:
        """A share that is not mounted would make each of its files look deleted."""
        for folder in {folder for url in self.crawl.asked.values() if (folder := self.crawl.scope.folder_of(url))}:
            if not any(True for _ in self.crawl.sources[folder.start].entries()) and not self.crawl.run.force:
                raise SiteseekError(f"{folder.start} has no files. Is it mounted? If that is intended, add --force.")

    def _keep(self, item: Any) -> None:
        self.crawl.findings[item.record.key] = item

    def _fail(self, failure: Failure) -> None:
        self.crawl.fail(failure.value or Refusal("error", "It could not be fetched."))
