"""Send what a page in the browser asks for, to no address that it may not reach."""

import asyncio

from scrapy import Request
from scrapy.downloadermiddlewares.httpproxy import HttpProxyMiddleware
from scrapy.http import Response

from crawlers.browser.reach import Reach, is_public, resolve
from crawlers.fetching.download import Client
from pipelines.reading.fetched import Refusal
from sites.site import Site

# What the client sets itself.
NOT_PASSED_ON = ("host", "connection", "content-length", "accept-encoding", "user-agent", "proxy-authorization")
# The body is unpacked, and a reply is not to make the browser do more than read it.
NOT_SHOWN = {"content-encoding", "content-length", "transfer-encoding", "content-disposition", "refresh", "link"}


async def came_from_public(page: Response) -> bool:
    """By the address that it came from. Through a proxy that is not known, and its name decides."""
    addresses = [page.ip_address] if page.ip_address else [at for at, _ in await asyncio.to_thread(resolve, page.url)]
    return not addresses or any(map(is_public, addresses))


class Guarded:
    def __init__(self, site: Site, reach: Reach) -> None:
        self._reach, self._proxies = reach, HttpProxyMiddleware()
        # Apart, so that a public page cannot use a connection that a private one has opened.
        self._clients = {kind: Client(site, reach.socket_factory(public_page=kind)) for kind in (True, False)}
        self._proxied = Client(site)

    async def send(self, request: Request, public: bool) -> Response:
        return await (await self.client(request, public)).send(request)

    async def client(self, request: Request, public: bool) -> Client:
        """The machine's proxy resolves names itself, so the best that can be done is to resolve them here too."""
        self._proxies.process_request(request)
        if not request.meta.get("proxy"):
            return self._clients[public]
        for address, port in await asyncio.to_thread(resolve, request.url):
            if cause := self._reach.refusal(address, port, public_page=public):
                raise Refusal("excluded", cause)
        return self._proxied

    async def close(self) -> None:
        for client in (*self._clients.values(), self._proxied):
            await client.close()
