"""The browser's process, through scrapy-playwright. Its driver ends it when the crawl's process ends in any way."""

import asyncio
import contextlib
import itertools
import logging
import os
from collections.abc import AsyncIterator, Awaitable, Callable

from playwright.async_api import Error as BrowserError
from playwright.async_api import Page
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy_playwright.handler import ScrapyPlaywrightDownloadHandler
from scrapy_playwright.provider import PlaywrightBrowserProvider

from crawlers.browser.launching import confirm_sandbox, failure_to_start, launch_options
from crawlers.middlewares.base import Component
from sites.settings.crawl import is_web

CLOSE_SECONDS = 10
MAX_TABS = 8


class Chromium(Component):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        logging.getLogger("scrapy-playwright").setLevel(logging.CRITICAL)  # a failure is in its page's record
        self._handler = handler = ScrapyPlaywrightDownloadHandler(crawler)
        handler.browser_provider = PlaywrightBrowserProvider(handler.config)
        handler.config.target_closed_max_retries = 0
        handler.config.navigation_timeout_ms = 0  # `tab` bounds the whole
        self._names = map(str, itertools.count())
        self._tabs = asyncio.Semaphore(min(MAX_TABS, 2 * (os.cpu_count() or 1), self.site.concurrency))

    async def start(self, program: str) -> str:
        """Returns why it could not, or nothing. It is never tried again with less protection."""
        handler, sandbox = self._handler, self.site.chromium_sandbox
        try:
            handler.config.launch_options = launch_options(program, sandbox=sandbox)
            await handler.browser_provider.start()
            await handler._maybe_launch_browser()
            if sandbox:
                await confirm_sandbox(handler.browser)
        except Exception as error:  # whatever it is, the crawl goes on without
            return failure_to_start(program, error)
        return ""

    @contextlib.asynccontextmanager
    async def tab(self, url: str, prepare: Callable[[Page], Awaitable[None]], seconds: float) -> AsyncIterator[Page]:
        """The page in a profile of its own, for this long at most. `prepare` runs before it is opened."""

        async def on_new_page(page: Page, request: Request) -> None:
            await prepare(page)

        name = next(self._names)
        profile = {"user_agent": self.crawl.user_agent, "service_workers": "block", "accept_downloads": False}
        meta = {
            "verbatim_url": True,
            "playwright": True,
            "playwright_context": name,
            "playwright_context_kwargs": profile,
            "playwright_page_init_callback": on_new_page,
            "playwright_page_goto_kwargs": {"wait_until": "commit"},
            "playwright_include_page": True,
        }
        async with self._tabs:
            try:
                async with asyncio.timeout(seconds):
                    yield await self._open(Request(url, meta=meta))
            finally:
                if opened := self._handler.context_wrappers.get(name):
                    await _bounded(opened.context.close())

    async def _open(self, request: Request) -> Page:
        """The handler also reads the page, which fails while it reloads. Nothing needs that reading."""
        try:
            await self._handler.download_request(request)
        except BrowserError:
            if not (opened := request.meta.get("playwright_page")) or not is_web(opened.url):
                raise
        page: Page = request.meta["playwright_page"]
        return page

    async def close(self) -> None:
        await _bounded(self._handler.close())
        await _bounded(self._handler.browser_provider.close())


async def _bounded(closing: Awaitable[None]) -> None:
    with contextlib.suppress(Exception):  # what is being closed may have crashed
        await asyncio.wait_for(closing, CLOSE_SECONDS)
