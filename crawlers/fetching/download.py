"""The download handler. On aiohttp a request costs a fraction of what it does with Scrapy's default one."""

import asyncio
import functools
import time
from ipaddress import IPv4Address, IPv6Address, ip_address
from typing import cast

import aiohttp
import yarl
from aiohttp.connector import Connection
from scrapy import Request
from scrapy.core.downloader.handlers.base import BaseDownloadHandler
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares.httpproxy import HttpProxyMiddleware
from scrapy.exceptions import DownloadFailedError
from scrapy.http import Response

from crawlers.browser.reach import is_public, reach_of, resolve
from crawlers.fetching.credentials import Credentials
from crawlers.fetching.plain import user_agent
from crawlers.fetching.unpacking import BrokenStream, unpacked
from crawlers.middlewares.base import crawl_of
from pipelines.reading.fetched import Refusal, too_large
from sites.site import Site
from sites.tls import tls_context

MAX_HEADER_BYTES = 128 * 1024
ACCEPT = "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"
_STREAMS = ("audio/", "video/", "multipart/x-mixed-replace", "text/event-stream")
_address_of = functools.lru_cache(64)(ip_address)


class HttpHandler(BaseDownloadHandler):
    """A request with `meta["guarded"]` is for a host that the owner did not name. It reaches what the browser would."""

    lazy = True  # Scrapy closes no handler of a crawl that ends before it begins

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._crawl = crawl_of(crawler)
        self._client = Client(self._crawl.site)
        self._guarded: asyncio.Future[Client] | None = None

    async def download_request(self, request: Request) -> Response:
        if not request.meta.get("guarded") or request.meta.get("proxy"):
            return await self._crawl.unless_stopped(self._client.send(request))
        self._guarded = self._guarded or asyncio.ensure_future(self._guard())
        return await self._crawl.unless_stopped((await self._guarded).send(request))

    async def _guard(self) -> "Client":
        reach = await asyncio.to_thread(reach_of, self._crawl)
        return Client(self._crawl.site, reach.socket_factory(public_page=await asyncio.to_thread(self._is_public)))

    def _is_public(self) -> bool:
        return any(is_public(address) for root in self._crawl.scope.roots for address, _ in resolve(root.origin))

    async def close(self) -> None:
        await self._client.close()
        if self._guarded:
            await (await self._guarded).close()


class _Reply(aiohttp.ClientResponse):
    peer: IPv4Address | IPv6Address | None = None

    async def start(self, connection: Connection) -> aiohttp.ClientResponse:
        if connection.transport and (address := connection.transport.get_extra_info("peername")):
            self.peer = _address_of(address[0])
        return await super().start(connection)


class Client:
    """Sends a URL as it is written, follows no redirect, keeps no cookie, and bounds the body once unpacked.

    With `meta["keep_bytes"]`, a longer body is cut there instead of refused.
    With `meta["only_page"]`, no body is read but that of a web page.
    """

    def __init__(self, site: Site, socket_factory: aiohttp.SocketFactoryType | None = None) -> None:
        self._site = site
        self._proxies = HttpProxyMiddleware()
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0, ttl_dns_cache=300, socket_factory=socket_factory),
            response_class=_Reply,
            cookie_jar=aiohttp.DummyCookieJar(),
            headers={"User-Agent": user_agent(site), "Accept": ACCEPT},
            timeout=aiohttp.ClientTimeout(total=site.timeout),
            auto_decompress=False,
            max_line_size=MAX_HEADER_BYTES,
            max_field_size=MAX_HEADER_BYTES,
        )

    async def send_as(self, credentials: Credentials, request: Request) -> Response:
        """For a request that passes through no middleware."""
        credentials.sign(request)
        request.meta["credentials"] = credentials
        response = await self.send_plain(request)
        credentials.keep_cookies(request, response)
        return credentials.hide(response)

    async def send_plain(self, request: Request) -> Response:
        """The same, with no more than the headers that it has."""
        self._proxies.process_request(request)
        return await self.send(request)

    async def send(self, request: Request) -> Response:
        try:
            return await self._download(request)
        except aiohttp.ClientConnectorCertificateError as error:
            cause = getattr(error.certificate_error, "verify_message", error.certificate_error)
            step = "check ca_file" if self._site.ca_file else "set ca_file"
            raise Refusal("error", f"Its certificate is not trusted ({cause}). Mend it, or {step}.") from None
        except TimeoutError:
            raise DownloadFailedError(f"It took longer than {self._site.timeout:g} seconds (timeout).") from None
        except aiohttp.ClientConnectorError as error:
            raise DownloadFailedError(f"No connection to {error.host}:{error.port}: {error.strerror}.") from None
        except aiohttp.ClientResponseError as error:  # its text would hold the request's headers
            raise DownloadFailedError(f"The reply is not valid HTTP: {error.message[:200]!r}.") from None
        except BrokenStream as error:
            raise DownloadFailedError(f"The reply broke off: {error}") from None
        except aiohttp.ClientError as error:
            raise DownloadFailedError(f"The reply broke off: {type(error).__name__}: {error}") from None

    async def _download(self, request: Request) -> Response:
        headers = {name.decode(): b", ".join(values).decode() for name, values in request.headers.items()}
        for_proxy = {name: headers.pop(name)} if (name := "Proxy-Authorization") in headers else {}
        secure, began = request.url.startswith("https:"), time.monotonic()
        async with self._session.request(
            request.method,
            yarl.URL(request.url, encoded=True),
            data=request.body or None,
            headers=headers if secure else headers | for_proxy,
            allow_redirects=False,
            ssl=tls_context(self._site.ca_file) if secure else True,
            proxy=request.meta.get("proxy"),
            proxy_headers=for_proxy or None,
        ) as reply:
            request.meta["download_latency"] = time.monotonic() - began
            if request.meta.get("only_page") and reply.status == 200 and "html" not in reply.content_type:
                raise Refusal("excluded", f"It is served as {reply.content_type[:80]}, and such files are skipped.")
            body = await self._read(reply, request.meta.get("keep_bytes"))
            peer = None if request.meta.get("proxy") else cast(_Reply, reply).peer
            return Response(request.url, reply.status, reply.raw_headers, body, request=request, ip_address=peer)

    async def _read(self, reply: aiohttp.ClientResponse, keep_bytes: int | None) -> bytes:
        limit, size, chunks = keep_bytes or int(self._site.max_megabytes * 2**20), 0, []
        if reply.status == 200 and reply.content_length is None and reply.content_type.startswith(_STREAMS):
            raise Refusal("excluded", f"It is a stream of {reply.content_type}, and those are skipped.")
        if keep_bytes or (reply.content_length or 0) <= limit:
            async for chunk in reply.content.iter_any():
                chunks.append(chunk)
                if (size := size + len(chunk)) > limit:
                    break
            body = b"".join(chunks)
            if size <= limit or keep_bytes:
                encoding = reply.headers.get("Content-Encoding", "").lower()
                body = unpacked(body, encoding, limit + 1, whole=reply.status < 300 and size <= limit)
            if len(body) <= limit or keep_bytes:
                return body
        raise too_large(self._site.max_megabytes)

    async def close(self) -> None:
        await self._session.close()
