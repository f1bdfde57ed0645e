"""Refresh the pages that wait. Each site has one worker at a time, so an older reply never follows a newer one."""

import asyncio
import contextlib
import itertools
import logging
import os
from collections.abc import Awaitable, Callable, Collection
from typing import TYPE_CHECKING

from catalog.engine.client import Engine, EngineError
from catalog.history import refreshes
from catalog.history.refreshes import Wish
from catalog.index.lease import Lease, LeaseLost, SiteBusy
from crawlers.fetching.readers import extraction_pool
from crawlers.jobs.begin_and_end import describe
from crawlers.refreshing.asking import MAX_URLS, Asked, is_waiting
from pipelines.doubts.settling import settled
from pipelines.publishing.revising import publish_records, tidy
from sites.config import Config

if TYPE_CHECKING:
    from scrapy.crawler import AsyncCrawlerProcess

    from crawlers.crawl import Crawl
    from crawlers.refreshing.visiting import FewPages
    from crawlers.spiders.site import SiteSpider

logger = logging.getLogger(__name__)


class Worker:
    def __init__(self, process: "AsyncCrawlerProcess") -> None:
        self._process = process

    async def serve(self, engine: Engine, config: Config, name: str) -> None:
        """One batch of a site's pages. Raises SiteBusy if another process is at it. After an error they still wait."""
        with contextlib.ExitStack() as stack:
            await asyncio.to_thread(stack.enter_context, Lease(engine, name, "refresh", part="refresh"))
            waiting = (await asyncio.to_thread(refreshes.queues, engine, [name]))[name].waiting
            if not (first := next(iter(waiting.values()), None)):
                return
            alike = ((url, wish) for url, wish in waiting.items() if wish.force == first.force)
            batch = dict(itertools.islice(alike, MAX_URLS))
            try:
                problems = await self._refresh(engine, config, name, batch, first.force)
            except (EngineError, LeaseLost):
                raise
            except Exception as error:
                problems = dict.fromkeys(batch, describe(error))
            for problem in set(problems.values()):
                logger.warning("A refresh of %s changed nothing: %s", name, problem)
            await asyncio.to_thread(refreshes.finish, engine, name, batch, problems)

    async def crawl(self, spider: "type[SiteSpider]", crawl: "Crawl") -> None:
        await self._process.crawl(spider, crawl=crawl)
        if crawl.error:
            raise crawl.error

    async def _refresh(
        self, engine: Engine, config: Config, name: str, batch: dict[str, Wish], force: bool
    ) -> dict[str, str]:
        from crawlers.refreshing.visiting import FewPages, FewPagesSpider

        crawl = await asyncio.to_thread(FewPages, engine, config, name, batch.keys(), force=force)
        await self.crawl(FewPagesSpider, crawl)
        return await asyncio.to_thread(_publish, crawl, batch.keys())


def _publish(crawl: "FewPages", urls: Collection[str]) -> dict[str, str]:
    """Returns, by URL, why some are not as the site has them now."""
    found = [finding.kept or finding.record for finding in crawl.findings.values()]
    records = settled(crawl.store, crawl.scope, found)
    causes = publish_records(crawl.engine, crawl.run.site, crawl.site, records, force=crawl.run.force)
    causes |= {record.key: record.failure for record in records if record.failure}
    return {url: causes[key] for url in urls if (key := crawl.identity.key(url)) in causes}


def in_a_reactor(work: Callable[[Worker], Awaitable[None]]) -> None:
    """Call it once, from the main thread."""
    extraction_pool()

    from scrapy.crawler import AsyncCrawlerProcess
    from scrapy.settings import Settings

    settings = Settings()
    settings.setmodule("crawlers.settings", "project")
    settings.set("LOG_LEVEL", os.environ.get("SITESEEK_LOG_LEVEL", "WARNING").upper(), "cmdline")
    process = AsyncCrawlerProcess(settings)

    from twisted.internet import reactor

    task = asyncio.ensure_future(work(Worker(process)), loop=asyncio.get_event_loop())
    task.add_done_callback(lambda _: reactor.stop())  # type: ignore[misc]
    process.start(stop_after_crawl=False, install_signal_handlers=False)
    if not task.done():
        raise KeyboardInterrupt
    task.result()


def refresh_now(engine: Engine, config: Config, asked: list[Asked]) -> None:
    """Returns once this process or another has refreshed them."""
    names = {name for each in asked if each.is_queued for name in each.sites}

    async def serve(worker: Worker, name: str) -> None:
        mine = [Asked(each.url, [name], True) for each in asked if name in each.sites]
        while await asyncio.to_thread(is_waiting, engine, mine):
            try:
                await worker.serve(engine, config, name)
            except SiteBusy:
                await asyncio.sleep(0.2)
        await asyncio.to_thread(tidy, engine, name)

    async def work(worker: Worker) -> None:
        await asyncio.gather(*(serve(worker, name) for name in names))

    if names:
        in_a_reactor(work)
