"""One crawl's browser, started by the first page that needs it."""

import asyncio
from typing import TYPE_CHECKING

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.http import Response

from crawlers.browser.finding import MISSING, find_chromium
from crawlers.browser.reach import reach_of
from crawlers.middlewares.base import Component
from pipelines.reading.fetched import Refusal
from sites.errors import ConfigError

if TYPE_CHECKING:
    from crawlers.browser.chromium import Chromium
    from crawlers.browser.network import Network
    from crawlers.browser.rendering import Rendering


class NoBrowser(Refusal):
    """The fault is this machine's, and says nothing of the page."""


class Browser(Component):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._starting: asyncio.Future[str] | None = None
        self._chromium: Chromium | None = None
        self._network: Network | None = None
        crawler.signals.connect(self._close, signals.spider_closed)

    async def render(self, response: Response) -> "Rendering":
        """Raises Refusal."""
        self._starting = self._starting or asyncio.ensure_future(self._start())
        if problem := await asyncio.shield(self._starting):
            self.crawl.run.note(f"Pages that may need JavaScript were read without it. {problem}")
            raise NoBrowser("error", problem)
        from crawlers.browser.rendering import render

        assert self._chromium and self._network
        self.count("browser/pages")
        return await render(self._chromium, self._network, response)

    async def _start(self) -> str:
        """Returns why there is no browser, or nothing."""
        try:
            if not (program := find_chromium(self.site)):
                return MISSING
        except ConfigError as error:
            return str(error)
        from crawlers.browser.chromium import Chromium
        from crawlers.browser.network import Network

        self._network = Network(self.crawler, await asyncio.to_thread(reach_of, self.crawl))
        self._chromium = Chromium(self.crawler)
        return await self._chromium.start(program)

    async def _close(self) -> None:
        if self._starting:
            await asyncio.wait([self._starting])
        if self._chromium:
            await self._chromium.close()
        if self._network:
            await self._network.close()
