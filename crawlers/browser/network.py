"""Carry out the browser's requests. It has no network of its own, so all that a page loads passes these rules."""

import asyncio

from cachetools import LRUCache
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from crawlers.browser.guarded import NOT_PASSED_ON, Guarded
from crawlers.browser.reach import Reach
from crawlers.fetching.credentials import Credentials, add_cookies, cookies_in
from crawlers.fetching.download import Client
from crawlers.fetching.headers import redirect_target
from crawlers.middlewares.base import Component
from crawlers.middlewares.cookies import CookiesMiddleware
from crawlers.middlewares.login import LoginMiddleware
from crawlers.middlewares.logout import LogoutMiddleware
from pipelines.reading.fetched import Refusal
from sites.urls.scope import origin_of, place_of

MAX_REDIRECTS = 10
CACHE_BYTES = 64 * 2**20
IN_FLIGHT = 6  # as many as a browser sends to one host

# What a page's script may have meant for its own origin.
_PERSONAL = ("authorization", "cookie")


class Network(Component):
    def __init__(self, crawler: Crawler, reach: Reach) -> None:
        super().__init__(crawler)
        self._cookies = self.downloader_middleware(CookiesMiddleware)
        self._guarded = Guarded(self.site, reach)
        self._room = asyncio.Semaphore(IN_FLIGHT * self.site.concurrency)
        self._scripts = LRUCache[tuple[bool, str, str], Response](CACHE_BYTES, lambda script: len(script.body) + 1)

    @property
    def credentials(self) -> Credentials:
        return self._cookies.credentials

    def is_logout(self, url: str) -> bool:
        return bool(self.site.login and self.downloader_middleware(LogoutMiddleware).refusal(url))

    async def load_script(self, request: Request, page: str, public: bool) -> Response:
        """The pages of a site share their scripts, so each is fetched once in a crawl."""
        key = (public, origin_of(page), request.url)
        if cached := self._scripts.get(key):
            return cached
        response = await self.load(request, page, public)
        private = b"no-store" in (response.headers.get("Cache-Control") or b"")
        if response.status == 200 and not private and len(response.body) < CACHE_BYTES:
            self._scripts[key] = response
        return response

    async def load(self, request: Request, page: str, public: bool) -> Response:
        """Follows redirects, since the browser would not show their requests. Raises Refusal, DownloadFailedError."""
        for name in NOT_PASSED_ON:
            request.headers.pop(name, None)
        for _ in range(MAX_REDIRECTS):
            if self.is_logout(request.url):
                raise Refusal("excluded", "It is a logout link.")
            async with self._room:
                response = await self._send(request.copy(), origin_of(page), public)
            if not (target := redirect_target(response) if 300 <= response.status < 400 else None):
                return response
            request = _redirected(request, response.status, target)
        raise Refusal("excluded", "Its redirects never end.")

    async def _send(self, request: Request, page_origin: str, public: bool) -> Response:
        self.count("browser/requests")
        client, origin = await self._guarded.client(request, public), origin_of(request.url)
        # The browser's own jar ignores ports, so what scripts have put there goes only to the page's origin.
        from_scripts = cookies_in(b"".join(request.headers.pop("Cookie", None) or ()).decode(errors="replace"))
        credentials = self.credentials
        if self.crawl.scope.on_host(request.url) or origin in credentials.origins:
            credentials.sign(request)
        if origin == page_origin:
            add_cookies(request, from_scripts)
        request.meta["credentials"] = credentials
        response = await client.send(request)
        credentials.keep_cookies(request, response)
        if self.site.login and origin == page_origin:
            response = await self._logged_in(request, response, client)
        return credentials.hide(response)

    async def _logged_in(self, request: Request, response: Response, client: Client) -> Response:
        """An application's shell is often public, and only its data shows that the login has expired."""
        session = self.downloader_middleware(LoginMiddleware).session
        if session.gate.sign(response):
            response = await session.second_look(request, response, client)
        if response.status == 401:
            session.shut_out = f"{place_of(request.url)} answers 401"
        elif response.status == 200 and request.method == "GET" and not session.gate.sign(response):
            session.opened(request.url)
        return response

    async def close(self) -> None:
        await self._guarded.close()


def _redirected(request: Request, status: int, target: str) -> Request:
    moved = request.replace(url=target) if status in (307, 308) else request.replace(url=target, method="GET", body=b"")
    if origin_of(target) != origin_of(request.url):
        for name in _PERSONAL:
            moved.headers.pop(name, None)
    return moved
