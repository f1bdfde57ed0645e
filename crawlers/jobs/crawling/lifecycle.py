"""The extension that makes a Scrapy crawl a run: the lease before it, progress during it, publishing after it."""

import asyncio
import contextlib
import gc
import logging
import time
from concurrent.futures import ThreadPoolExecutor

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.exceptions import CloseSpider
from scrapy.http import Response
from twisted.python.failure import Failure

from catalog.index.lease import LeaseLost
from crawlers.fetching.readers import extraction_pool
from crawlers.frontier.visits import Finding
from crawlers.jobs.crawling.lead import Lead
from crawlers.jobs.crawling.priority import yield_to_searches
from crawlers.jobs.crawling.tally import Tally
from crawlers.jobs.stopping import STOPPED
from crawlers.middlewares.base import Component
from pipelines.reading.pool_worker import GC_THRESHOLD
from sites.errors import SiteseekError

logger = logging.getLogger(__name__)

TICK_SECONDS = 0.2
PROGRESS_SECONDS = 1.0
LOG_SECONDS = 60.0

# Publishing is slow and large, so it has threads of its own, and few.
_publishers = ThreadPoolExecutor(2, "publish")


class Lifecycle(Component):
    """A crew has its own way to `start`, `check`, `report` and `end`."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self.lead, self.tally = Lead(self.crawl), Tally()
        self._watching: asyncio.Future[None] | None = None
        self._over = asyncio.Event()
        crawler.signals.connect(self._open, signals.spider_opened)
        crawler.signals.connect(self._count, signals.item_scraped)
        crawler.signals.connect(self._fail, signals.spider_error)
        crawler.signals.connect(self._fail, signals.item_error)
        crawler.signals.connect(self._close, signals.spider_closed)
        yield_to_searches()
        extraction_pool()
        gc.set_threshold(GC_THRESHOLD)

    async def start(self) -> None:
        await asyncio.to_thread(self.lead.begin)

    async def check(self) -> None:
        if self.lead.lease and self.lead.lease.lost:
            self.crawl.fail(LeaseLost("This crawl stalled, and another job took the site over."))

    async def report(self) -> None:
        self.show(self.tally)
        await asyncio.to_thread(self.lead.save_progress)

    async def end(self) -> None:
        await self.finish(self.tally)

    def show(self, tally: Tally) -> None:
        tally.show_in(self.crawl.run)
        self.crawl.run.waiting = len(self.crawl.frontier)

    async def finish(self, tally: Tally) -> None:
        self.show(tally)
        self.crawl.forget_urls()
        await asyncio.get_running_loop().run_in_executor(_publishers, self.lead.finish, tally)

    async def _open(self) -> None:
        try:
            await self.start()
        except Exception as error:
            self.crawl.fail(error)
            raise CloseSpider("failed") from None
        self._watching = asyncio.ensure_future(self._watch())

    def _fail(self, failure: Failure) -> None:
        self.crawl.fail(failure.value or SiteseekError("The crawl failed."))

    def _count(self, item: Finding, response: Response) -> None:
        if self.crawl.error:
            return
        if item.record.kind == "page":
            self.count(f"outcome/{item.record.outcome}")
        self.tally.count(item, self.crawl.scope, resumed="resumed" in response.flags)

    async def _watch(self) -> None:
        saved = logged = time.monotonic()
        began = saved - self.crawl.run.seconds
        while True:
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self._over.wait(), TICK_SECONDS)
            now = time.monotonic()
            if self._over.is_set():
                return
            if not self.crawler.engine.running:
                self.crawl.fail(SiteseekError(STOPPED))
            elif self.site.max_minutes and now - began > 60 * self.site.max_minutes:
                self.crawl.stop("max_minutes")
            await self.check()
            if now - logged >= LOG_SECONDS:
                logged = now
                logger.info("%d fetched, %d waiting", self.tally.fetched, len(self.crawl.frontier))
            if now - saved >= PROGRESS_SECONDS:
                saved = now
                await self.report()

    async def _close(self, reason: str) -> None:
        self._over.set()
        if self._watching:
            await self._watching
        if reason != "finished":
            self.crawl.fail(SiteseekError(STOPPED))
        await self.end()
