"""What the middlewares share."""

from collections.abc import AsyncIterator
from typing import Any, Self, TypeVar

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from crawlers.crawl import Crawl
from crawlers.frontier.visits import Finding

Middleware = TypeVar("Middleware")


def crawl_of(crawler: Crawler) -> Crawl:
    crawl: Crawl = crawler.spider.crawl  # type: ignore[union-attr]
    return crawl


class Component:
    def __init__(self, crawler: Crawler) -> None:
        self.crawler, self.crawl = crawler, crawl_of(crawler)
        self.site = self.crawl.site

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def count(self, name: str) -> None:
        self.crawler.stats.inc_value(name)

    def downloader_middleware(self, kind: type[Middleware]) -> Middleware:
        """Only once the crawl is under way."""
        found = self.crawler.get_downloader_middleware(kind)
        assert found
        return found

    async def fetch(self, url: str, **meta: Any) -> Response:
        """A request of the component's own. A failure comes back as a response with the status 0."""
        return await self.crawler.engine.download_async(Request(url, meta={"verbatim_url": True, **meta}))


class FindingMiddleware(Component):
    """A spider middleware that looks at each finding from the web."""

    every_source = False  # or from any source

    async def process_spider_output(self, response: Response, result: AsyncIterator[Any]) -> AsyncIterator[Any]:
        async for output in result:
            applies = isinstance(output, Finding) and (output.visit.is_web or self.every_source)
            yield await self.process(output, response) if applies else output

    async def process(self, finding: Finding, response: Response) -> Finding | Request:
        """Change the finding, or return a request that carries its visit out again."""
        raise NotImplementedError
