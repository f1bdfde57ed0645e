"""The views of one scripted page, such as `/#/guide` and `/#/faq`, share one request for that page."""

import asyncio

from cachetools import TTLCache
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from crawlers.fetching.headers import redirect_target
from crawlers.frontier.visits import refusal_of, visit_of
from crawlers.middlewares.base import Component
from sites.urls.routes import route_of, shell_of

MAX_SHELLS = 16
FRESH_SECONDS = 60  # a page may hold a token that expires


class RoutesMiddleware(Component):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._shells: TTLCache[str, asyncio.Future[Response]] = TTLCache(MAX_SHELLS, FRESH_SECONDS)

    async def process_request(self, request: Request) -> Response | None:
        if not (route := route_of(request.url)) or not visit_of(request):
            return None
        if not (loading := self._shells.get(url := shell_of(request.url))):
            loading = self._shells[url] = asyncio.ensure_future(self.fetch(url))
        shell = await asyncio.shield(loading)
        if shell.status != 200:
            self._shells.pop(url, None)
        if refusal := refusal_of(shell):
            raise refusal
        response = shell.replace(url=request.url, request=request)
        if (target := redirect_target(shell)) and not route_of(target):  # a browser takes the route along
            response.headers["Location"] = target + route
        return response
