"""Obey robots.txt as RFC 9309 says: a missing one allows everything, and one that fails allows nothing."""

import asyncio
import time
from dataclasses import dataclass
from datetime import UTC, datetime

from scrapy import Request
from scrapy.crawler import Crawler

from catalog.index.store import Record, robots_key
from crawlers.frontier.visits import header, refusal_of
from crawlers.middlewares.base import Component
from pipelines.reading.fetched import Refusal
from sites.robots import MAX_BYTES, RobotsTxt
from sites.urls.links import absolute
from sites.urls.scope import origin_of

MAX_REDIRECTS = 5
FRESH_SECONDS = 24 * 3600


@dataclass
class Robots:
    rules: RobotsTxt  # after a failure, the last ones that were read
    failure: str = ""


class RobotsMiddleware(Component):
    """A request with `meta["dont_obey_robotstxt"]` passes."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._loading: dict[str, tuple[float, asyncio.Future[Robots]]] = {}

    async def process_request(self, request: Request) -> None:
        if request.meta.get("dont_obey_robotstxt"):
            return
        robots = await self.of(origin_of(request.url))
        if robots.failure:
            raise Refusal("error", robots.failure)
        if not robots.rules.allows(request.url):
            raise Refusal("robots", "robots.txt disallows it.")
        request.meta["crawl_delay"] = robots.rules.crawl_delay

    async def of(self, origin: str) -> Robots:
        if origin not in self._loading or self._loading[origin][0] < time.monotonic():
            self._loading[origin] = (time.monotonic() + FRESH_SECONDS, asyncio.ensure_future(self._load(origin)))
        return await asyncio.shield(self._loading[origin][1])

    async def _load(self, origin: str) -> Robots:
        store, url, key = self.crawl.store, origin + "/robots.txt", robots_key(origin)
        stored = await asyncio.to_thread(store.get, key) if self.crawl.earlier.latest else None
        known = stored.content if stored and isinstance(stored.content, bytes) else b""
        try:
            rules = RobotsTxt(await self._download(url))
        except Refusal as refusal:
            self.count("robotstxt/failed")
            return Robots(
                RobotsTxt(known), f"{url} could not be read, so nothing there may be fetched. {refusal.detail}"
            )
        if rules.body or known:
            now, sweep = datetime.now(UTC), self.crawl.sweep
            record = Record(
                key=key, url=url, kind="robots", outcome="excluded", sweep=sweep, checked=now, content=rules.body
            )
            await asyncio.to_thread(store.write, [store.action(record)])
        return Robots(rules)

    async def _download(self, url: str) -> bytes:
        guarded = self.crawl.scope.is_foreign(url)
        for _ in range(MAX_REDIRECTS + 1):
            response = await self.fetch(url, dont_obey_robotstxt=True, keep_bytes=MAX_BYTES, guarded=guarded)
            if refusal := refusal_of(response):
                raise refusal
            if response.status >= 500 or response.status == 429:
                raise Refusal("error", f"The server answered {response.status}.")
            if response.status < 300:
                return response.body
            if response.status >= 400 or not (target := absolute(url, header(response, "Location"))):
                break
            url = target
        return b""
