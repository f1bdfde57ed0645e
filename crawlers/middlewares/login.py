"""Log in before the first request, and again when the login has expired."""

import asyncio
from urllib.parse import urlsplit

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import DontCloseSpider, DownloadFailedError, NotConfigured
from scrapy.http import Response

from crawlers.frontier.visits import Visit, visit_of
from crawlers.login.failure import LoginFailed
from crawlers.login.session import MAX_CANDIDATES, Session
from crawlers.middlewares.base import Component
from crawlers.middlewares.cookies import CookiesMiddleware
from crawlers.middlewares.failures import FailuresMiddleware
from pipelines.reading.fetched import Refusal
from sites.urls.scope import origin_of, place_of


class LoginMiddleware(Component):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        if not self.site.login:
            raise NotConfigured
        self._session: Session | None = None
        self._verdict: asyncio.Future[None] | None = None
        self._shared_folders: set[str] = set()
        self.crawl.facts.listen("opened", lambda url: self.session.opened(url))
        crawler.signals.connect(self._judge_at_end, signals.spider_idle)
        crawler.signals.connect(self._close, signals.spider_closed)

    @property
    def session(self) -> Session:
        if not self._session:
            self._session = Session(self.site, self.downloader_middleware(CookiesMiddleware))
        return self._session

    async def process_request(self, request: Request) -> None:
        if not self.session.is_ready:
            await self.crawl.unless_stopped(self.session.open())

    async def process_response(self, request: Request, response: Response) -> Response:
        visit = visit_of(request)
        if not visit or not response.status or "credentials" not in request.meta:
            return response
        try:
            return await self._check(visit, request, response)
        except Exception as error:  # Scrapy shows no middleware what is raised here
            return self.downloader_middleware(FailuresMiddleware).process_exception(request, error)

    async def _check(self, visit: Visit, request: Request, response: Response) -> Response:
        session, gate = self.session, self.session.gate
        if gate.sign(response):
            self.count("login/doubted")
            response = await self.crawl.unless_stopped(session.second_look(request, response))
            if sign := gate.sign(response):
                return self._turned_away(visit, response, sign)
        if response.status in (200, 304):
            session.opened(request.url)
            self._share_opened(request.url)
        return response

    def _share_opened(self, url: str) -> None:
        """Each worker of a crew judges its own login, and may itself be given no page for members."""
        folder = urlsplit(url).path.lstrip("/").partition("/")[0]
        if folder not in self._shared_folders and len(self._shared_folders) < MAX_CANDIDATES:
            self._shared_folders.add(folder)
            self.crawl.facts.share("opened", url)

    def _turned_away(self, visit: Visit, response: Response, sign: str) -> Response:
        """The reply is what the page says to this login."""
        is_login_page = self.session.gate.is_login_page(response)
        if response.status == 200 and not is_login_page:
            return response
        origin, opened_before = origin_of(visit.url), visit.prior and visit.prior.outcome == "indexed"
        if origin not in (*response.meta["credentials"].origins, origin_of(self.session.witness)):
            self.crawl.run.note(f"{origin} asks for a login, and gets the credentials only if login.origins lists it.")
        elif opened_before or not (
            response.status == 403 or visit.is_listing or self.session.gate.is_entrance(visit.url)
        ):
            self.session.shut_out = f"{place_of(visit.url)} {sign}"
        if is_login_page:
            raise Refusal("excluded", "It shows nothing but the login form, even to the crawler's account.")
        return response

    def _judge_at_end(self) -> None:
        """Where the start is public, only the whole crawl shows that the login opens nothing."""
        if self._session and self._session.shut_out and not self._session.witness and not self.crawl.error:
            self._verdict = self._verdict or asyncio.ensure_future(self._judge())
        if self._verdict and not self._verdict.done():
            raise DontCloseSpider

    async def _judge(self) -> None:
        try:
            await self.crawl.unless_stopped(self.session.find_witness())
        except (Refusal, DownloadFailedError):
            self.count("login/unproven")
        if not self.session.witness:
            cause = f"it was refused, since {self.session.shut_out}, and no page for members opened."
            self.crawl.fail(LoginFailed("crawling", f"{cause} Check the account."))

    async def _close(self) -> None:
        if self._session:
            await self._session.close()
