"""Carry out the requests of a login's browser, which has no network of its own.

Playwright's routes do not show the requests that redirects make, so this speaks Chromium's own protocol.
"""

import asyncio
import base64
import contextlib
import time
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from playwright.async_api import CDPSession
from playwright.async_api import Error as BrowserError
from scrapy import Request
from scrapy.exceptions import DownloadFailedError
from scrapy.http import Response

from crawlers.browser.guarded import NOT_PASSED_ON, NOT_SHOWN, Guarded
from crawlers.fetching.credentials import Credentials
from crawlers.fetching.download import Client
from pipelines.reading.fetched import Refusal
from sites.urls.logout import is_logout_url
from sites.urls.scope import origin_of, place_of

MAX_REQUESTS = 1000
HELD_SECONDS = 10  # a script's request that takes longer is waiting for news, and the login is not waiting for it
_FILES = ("Script", "Stylesheet")
_DATA = ("Document", "XHR", "Fetch", "Preflight", "Other")


class Relay:
    """The browser visits only the login's origins. From others it gets scripts and styles, until a secret is typed."""

    def __init__(self, client: Client, credentials: Credentials, others: Guarded, public: bool) -> None:
        self._client, self._credentials, self._others, self._public = client, credentials, others, public
        self._under_way: dict[asyncio.Task[None], float] = {}  # and until when each is waited for
        self._files: dict[str, Response] = {}  # of other origins
        self._requests = 0
        self.first: Response | None = None  # the page at which the browser takes over
        self.typed: set[str] = set()  # the secrets that a page has been given
        self.turned_from = ""  # an origin to which it was not let go
        self.withheld: set[str] = set()  # origins from which a page did not get what it asked for
        self.trouble = ""  # what may pass
        self.status = 200  # of the latest page

    async def attach(self, session: CDPSession) -> None:
        def paused(event: dict[str, Any]) -> None:
            task = asyncio.ensure_future(self._answer(session, event))
            self._under_way[task] = time.monotonic() + (3600 if event["resourceType"] == "Document" else HELD_SECONDS)
            task.add_done_callback(self._under_way.pop)

        session.on("Fetch.requestPaused", paused)
        await session.send("Fetch.enable")

    @property
    def is_busy(self) -> bool:
        return any(time.monotonic() < until for until in self._under_way.values())

    async def close(self) -> None:
        self._requests = MAX_REQUESTS
        for task in self._under_way:
            task.cancel()
        await asyncio.gather(*self._under_way, return_exceptions=True)

    async def _answer(self, session: CDPSession, event: dict[str, Any]) -> None:
        response, which = await self._reply(event["request"], event["resourceType"]), {"requestId": event["requestId"]}
        with contextlib.suppress(BrowserError):  # the page has moved on
            if response is None:
                await session.send("Fetch.failRequest", which | {"errorReason": "Aborted"})
            else:
                await session.send("Fetch.fulfillRequest", which | self._for_browser(response))

    async def _reply(self, asked: dict[str, Any], kind: str) -> Response | None:
        url, self._requests = asked["url"], self._requests + 1
        if kind == "Document" and (first := self.first):
            self.first, self.status = None, first.status
            return first
        if self._requests > MAX_REQUESTS or kind not in (*_FILES, *_DATA) or not place_of(url) or is_logout_url(url):
            return None
        is_named = origin_of(url) in self._credentials.origins
        try:
            response = await (self._send(_request(asked)) if is_named else self._from_other(url, kind))
        except (DownloadFailedError, Refusal, ValueError) as error:
            if is_named:
                self.trouble = f"{place_of(url)}: {error}"
            else:
                self.withheld.add(origin_of(url))
            return None
        if response and kind == "Document":
            self.status = response.status
        if response and is_named and (response.status >= 500 or response.status == 429):
            self.trouble = f"{place_of(url)} answers {response.status}."
        return response

    async def _send(self, request: Request) -> Response:
        address, _, query = request.url.partition("?")
        if request.method == "GET" and any(value in self.typed for _, value in parse_qsl(urlsplit(request.url).query)):
            request = request.replace(url=address, method="POST", body=query)  # a URL ends up in the server's log
            request.headers["Content-Type"] = "application/x-www-form-urlencoded"
        self._credentials.add_fixed(request)
        return await self._client.send_plain(request)

    async def _from_other(self, url: str, kind: str) -> Response | None:
        """With none of the browser's headers. The URL alone could carry a secret, so a new one is then refused."""
        if kind == "Document":
            self.turned_from = origin_of(url)
        elif url not in self._files and (kind not in _FILES or self.typed):
            self.withheld.add(origin_of(url))
        elif url not in self._files:
            self._files[url] = await self._others.send(Request(url, meta={"verbatim_url": True}), self._public)
        return None if kind == "Document" else self._files.get(url)

    def _for_browser(self, response: Response) -> dict[str, Any]:
        is_named = origin_of(response.url) in self._credentials.origins
        hidden = (NOT_SHOWN - {"refresh"}) | {"www-authenticate"} | (set() if is_named else {"set-cookie"})
        lines = (
            b"%s: %s" % (name, value)
            for name, values in response.headers.items()
            for value in values
            if name.decode("latin-1").lower() not in hidden
        )
        return {
            "responseCode": response.status,
            "responsePhrase": "Relayed",
            "binaryResponseHeaders": base64.b64encode(b"\0".join(lines)).decode(),
            "body": base64.b64encode(response.body).decode(),
        }


def _request(asked: dict[str, Any]) -> Request:
    headers = {name: value for name, value in asked["headers"].items() if name.lower() not in NOT_PASSED_ON}
    body = b"".join(base64.b64decode(part.get("bytes", "")) for part in asked.get("postDataEntries", ()))
    return Request(asked["url"], None, asked["method"], headers, body, meta={"verbatim_url": True})
