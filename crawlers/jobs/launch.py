"""Crawl several sites now, on several cores, without scrapyd."""

import asyncio
import multiprocessing
import os
import signal
from collections.abc import Sequence

from catalog.engine.client import Engine
from catalog.engine.connect import connect
from catalog.history.runs import Run
from crawlers.fetching.readers import extraction_pool
from crawlers.jobs.begin_and_end import conclude
from crawlers.jobs.crawling.priority import yield_to_searches
from crawlers.jobs.dead_jobs import end_if_dead
from crawlers.jobs.stopping import CANCELLED, STOPPED
from pipelines.reading.pool_worker import end_with_parent
from sites.errors import SiteseekError
from sites.settings.engine import EngineSettings

SITES_PER_PROCESS = 12  # at one time. A polite crawl mostly waits


def crawl_sites(engine: Engine, runs: Sequence[Run]) -> list[Run]:
    """Carry out these queued runs. Call it once, from the main thread: this process takes a share of the sites."""
    yield_to_searches()
    count = min(len(runs), os.cpu_count() or 1)
    shares = [runs[first::count] for first in range(count)]
    context = multiprocessing.get_context("spawn")
    others = [context.Process(target=_work, args=(engine.settings, share)) for share in shares[1:]]
    for process in others:
        process.start()
    interrupted = _crawl_here(engine, shares[0])
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    for process in others:
        try:
            if not interrupted:
                process.join()
        except KeyboardInterrupt:
            interrupted = True
    for process in others:
        process.terminate()
    for process in others:
        process.join()
    return [_ended(engine, run) for run in runs]


def _ended(engine: Engine, run: Run) -> Run:
    try:
        return end_if_dead(engine, run, orphaned=True)
    except SiteseekError as error:
        conclude(engine, run, error)
        return run


def _work(settings: EngineSettings, runs: Sequence[Run]) -> None:
    os.setpgrp()  # Ctrl-C is for the parent, which passes it on once: Scrapy takes a second signal as "abort"
    end_with_parent()
    _crawl_here(connect(settings, start=False), runs)


def _crawl_here(engine: Engine, runs: Sequence[Run]) -> bool:
    """Returns whether a signal cut it short."""
    extraction_pool()

    from scrapy.crawler import AsyncCrawlerProcess
    from scrapy.settings import Settings

    from crawlers.crawl import Crawl
    from crawlers.spiders.site import SiteSpider

    settings = Settings()
    settings.setmodule("crawlers.settings", "project")
    settings.set("LOG_LEVEL", os.environ.get("SITESEEK_LOG_LEVEL", "WARNING").upper(), "cmdline")
    process = AsyncCrawlerProcess(settings)
    loop, waiting, interrupted = asyncio.get_event_loop(), list(reversed(runs)), False

    def interrupt() -> None:
        nonlocal interrupted
        if interrupted:
            os._exit(130)
        interrupted = True
        for crawler in process.crawlers:
            if isinstance(crawler.spider, SiteSpider):
                crawler.spider.crawl.fail(SiteseekError(STOPPED))

    async def crawl_in_turn() -> None:
        while waiting and not interrupted:
            run = waiting.pop()
            try:
                await process.crawl(SiteSpider, crawl=Crawl(engine, run))
            except Exception as error:
                conclude(engine, run, error)

    from twisted.internet import reactor

    everything = asyncio.gather(*(loop.create_task(crawl_in_turn()) for _ in range(SITES_PER_PROCESS)))
    everything.add_done_callback(lambda _: reactor.stop())  # type: ignore[misc]
    for number in (signal.SIGINT, signal.SIGTERM):
        loop.add_signal_handler(number, interrupt)
    process.start(stop_after_crawl=False, install_signal_handlers=False)
    for run in waiting:
        conclude(engine, run, SiteseekError(CANCELLED))
    return interrupted
