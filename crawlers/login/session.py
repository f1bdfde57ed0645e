"""Keep a crawl logged in."""

import asyncio
import contextlib
import time
from collections.abc import MutableMapping
from typing import NamedTuple
from urllib.parse import urlsplit

from cachetools import TTLCache
from scrapy import Request
from scrapy.exceptions import DownloadFailedError
from scrapy.http import Response

from crawlers.browser.reach import reach_of
from crawlers.fetching.credentials import Credentials
from crawlers.fetching.download import Client
from crawlers.login.failure import LoginFailed
from crawlers.login.gate import Gate
from crawlers.login.steps import Attempt
from crawlers.middlewares.cookies import CookiesMiddleware
from pipelines.reading.fetched import Refusal
from sites.errors import SiteseekError
from sites.site import Site

PAUSES = (0.5, 2.0)  # before trying again when the site is in trouble. A refusal is final: accounts get locked
MAX_CANDIDATES, CANDIDATES_AT_ONCE = 200, 3
# Until a witness is known, only a new login can tell an expired one from a forbidden page. Those are rationed.
FREE_RENEWALS, RENEWAL_SECONDS = 2, 60
KEPT_SECONDS, REFUSED_SECONDS = 8 * 3600, 15 * 60


class _Kept(NamedTuple):
    credentials: Credentials
    gate: Gate
    witness: str


# The server refreshes pages in one process, batch after batch. These spare each batch a login of its own.
_kept: MutableMapping[str, _Kept] = TTLCache(1000, KEPT_SECONDS)
_refused: MutableMapping[str, str] = TTLCache(1000, REFUSED_SECONDS)


class Session:
    """A witness is a page that opens with the login and not without. While it opens, the login has not expired."""

    def __init__(self, site: Site, cookies: CookiesMiddleware) -> None:
        assert site.login
        self._site, self._cookies, self._client = site, cookies, Client(site)
        self.gate = Gate(site.login)
        self.witness = ""
        self.shut_out = ""  # a page that the login should have opened, and what it does instead
        self._logins = 0
        self._candidates: dict[str, str] = {}  # for a witness: a page from each top folder
        self._logged_in_at = 0.0
        self._failure: Exception | None = None
        self._turn = asyncio.Lock()
        self._key = site.model_dump_json()

    @property
    def is_ready(self) -> bool:
        return bool(self._logins) and not self._failure and not self._turn.locked()

    async def open(self) -> None:
        """Log in if that has not happened yet, and wait for a renewal that is under way."""
        async with self._turn:
            if self._failure or not (self._logins or await self._resume()):
                await self._log_in()

    async def _resume(self) -> bool:
        """Go on with this process's earlier login, if its witness still opens."""
        if not (kept := _kept.pop(self._key, None)):
            return False
        with contextlib.suppress(DownloadFailedError, Refusal):
            response = await self._get(kept.witness, kept.credentials)
            if response.status == 200 and not kept.gate.sign(response):
                self._cookies.credentials, self.gate, self.witness = kept
                self._logins += 1
        return bool(self._logins)

    def opened(self, url: str) -> None:
        if not self.witness:
            self._candidates[urlsplit(url).path.lstrip("/").partition("/")[0]] = url
            if len(self._candidates) > MAX_CANDIDATES:
                del self._candidates[next(iter(self._candidates))]

    async def find_witness(self, tries: int = MAX_CANDIDATES) -> None:
        """Ask without the login for pages that opened with it, the latest first."""
        while self._candidates and not self.witness and (tries := tries - 1) >= 0:
            _, url = self._candidates.popitem()
            response = await self._get(url, Credentials(self._site, anonymous=True))
            if self.gate.sign(response) or 300 <= response.status < 400:
                self.gate.learn_redirect(response)
                self.witness = url

    async def second_look(self, request: Request, response: Response, client: Client | None = None) -> Response:
        """For a reply with a sign of being logged out: the reply that a valid login gets.

        One request at a time, so that many which meet one expiry cause one login.
        """
        client = client or self._client
        async with self._turn:
            if request.meta.get("credentials") is not self._cookies.credentials:
                response = await client.send_as(self._cookies.credentials, request)
                if not self.gate.sign(response):
                    return response
            if not self._failure and not await self._may_have_expired():
                return response
            await self._log_in()
            response = await client.send_as(self._cookies.credentials, request)
            if response.status in (200, 304) and not self.gate.sign(response) and request.method == "GET":
                self.witness = self.witness or request.url
            return response

    async def renew_if_expired(self, used: Credentials) -> bool:
        """Whether there is a newer login than the one that was used."""
        async with self._turn:
            if used is self._cookies.credentials and await self._may_have_expired():
                await self._log_in()
            return used is not self._cookies.credentials

    async def _may_have_expired(self) -> bool:
        await self.find_witness(CANDIDATES_AT_ONCE)
        if not self.witness:
            return self._logins <= FREE_RENEWALS or time.monotonic() - self._logged_in_at > RENEWAL_SECONDS
        response = await self._get(self.witness, self._cookies.credentials)
        if response.status >= 500 or response.status == 429:
            raise Refusal("error", f"The login could not be checked: {self.witness} answers {response.status}.")
        if response.status in (404, 410):
            self.witness = ""
        return response.status != 200 or bool(self.gate.sign(response))

    async def _get(self, url: str, credentials: Credentials) -> Response:
        return await self._client.send_as(credentials, Request(url, meta={"verbatim_url": True}))

    async def _log_in(self) -> None:
        if self._failure:
            raise self._failure
        try:
            attempt = await self._attempt()
        except Exception as error:
            self._failure = error
            raise
        self._cookies.credentials, self._logged_in_at = attempt.credentials, time.monotonic()
        self._logins += 1
        self.witness = self.witness or attempt.witness

    async def _attempt(self) -> Attempt:
        if refusal := _refused.get(self._key):
            raise SiteseekError(
                f"{refusal} To spare the account, it is tried only every {REFUSED_SECONDS // 60} minutes."
            )
        pauses = iter(PAUSES)
        while True:
            attempt = Attempt(self._site, self._client, self.gate, lambda: reach_of(self._cookies.crawl), self.witness)
            try:
                await attempt.run()
            except LoginFailed as error:
                if not error.passing:
                    _refused[self._key] = str(error)
                if not error.passing or (pause := next(pauses, None)) is None:
                    raise
                await asyncio.sleep(pause)
            else:
                return attempt

    async def close(self) -> None:
        if self._logins and self.witness and not self._failure:
            _kept[self._key] = _Kept(self._cookies.credentials, self.gate, self.witness)
        await self._client.close()
