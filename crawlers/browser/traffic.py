"""Answer the requests of one page in the browser."""

import asyncio
import contextlib

from playwright.async_api import Error as BrowserError
from playwright.async_api import Request as BrowserRequest
from playwright.async_api import Route
from scrapy import Request
from scrapy.exceptions import DownloadFailedError
from scrapy.http import Response

from crawlers.browser.guarded import NOT_SHOWN
from crawlers.browser.network import Network
from crawlers.fetching.headers import all_values
from crawlers.frontier.visits import header
from pipelines.reading.fetched import Refusal
from sites.errors import SiteseekError
from sites.urls.links import absolute
from sites.urls.scope import origin_of, place_of

MAX_REQUESTS = 1000
MAX_RELOADS = 2
SIZES_PER_PAGE = 4  # a page may load this many times max_megabytes in all

_DATA = ("xhr", "fetch")


class Traffic:
    def __init__(self, network: Network, page: Response, public: bool) -> None:
        self._network, self._page, self._public = network, page, public
        self._origin = origin_of(page.url)
        self._requests = self._bytes = self._reloads = 0
        self._address = ""  # the page's URL as the browser spells it
        self.under_way: dict[asyncio.Task[Response], BrowserRequest] = {}
        self.answered = 0  # loads that have ended
        self.moved_to = ""  # where a script tried to send the visitor
        self.data: set[str] = set()  # the places on the page's own origin from which it loaded any
        self.documents: list[str] = []  # the PDFs that it loaded, as a viewer does
        self.own_failure = self.other_failure = ""  # something that may load next time did not

    async def answer(self, route: Route) -> None:
        with contextlib.suppress(BrowserError):  # the page has been closed
            response = await self._reply(route.request)
            if response is None:
                await route.abort("blockedbyclient")
            else:
                await route.fulfill(status=response.status, headers=self._headers(response), body=response.body)

    def end(self, *, is_thin: bool = False) -> None:
        """A page that has its text loses nothing by a request that never ends."""
        self._requests = MAX_REQUESTS
        for task, asked in self.under_way.items():
            if is_thin:
                self._note_failure(asked, "It took longer than render_seconds.")
            task.cancel()

    async def _reply(self, asked: BrowserRequest) -> Response | None:
        kind, self._requests = asked.resource_type, self._requests + 1
        if self._requests > MAX_REQUESTS or self._bytes > SIZES_PER_PAGE * self._network.crawl.max_bytes:
            return None
        if kind == "stylesheet":  # it holds no text, but some applications wait for theirs
            return Response(asked.url, headers={"Content-Type": "text/css", "Access-Control-Allow-Origin": "*"})
        if kind == "document":
            return await self._navigate(asked)
        if kind in ("script", *_DATA) and asked.method in ("GET", "HEAD", "POST") and place_of(asked.url):
            return await self._load(asked)
        return None

    async def _navigate(self, asked: BrowserRequest) -> Response | None:
        """The browser stays on its page. Frames, and where it wanted to go, are crawled as links are."""
        stay = Response(asked.url, 204)
        if asked.frame.parent_frame or asked.frame.page != asked.frame.page.context.pages[0]:
            return stay
        if not self._address:
            self._address = asked.url
            return self._page
        if asked.method != "GET" or self._network.is_logout(asked.url):
            return stay
        if asked.url != self._address:
            self.moved_to = self.moved_to or absolute(asked.url, asked.url) or ""
        elif self._reloads < MAX_RELOADS:  # after setting a cookie, most likely
            self._reloads += 1
            response = await self._load(asked)
            if response and response.status == 200:
                return response
        return stay

    async def _load(self, asked: BrowserRequest) -> Response | None:
        headers = {name: value for name, value in (await asked.all_headers()).items() if not name.startswith(":")}
        request = Request(asked.url, None, asked.method, headers, asked.post_data_buffer, meta={"verbatim_url": True})
        cacheable = asked.resource_type == "script"
        load = self._network.load_script if cacheable else self._network.load
        task = asyncio.ensure_future(load(request, self._page.url, self._public))
        self.under_way[task] = asked
        await asyncio.wait([task])
        del self.under_way[task]
        self.answered += 1
        if task.cancelled():
            return None
        try:
            response = task.result()
        except SiteseekError as error:  # the login was refused
            self._network.crawl.fail(error)
        except Refusal as refusal:
            if refusal.outcome == "error":
                self._note_failure(asked, refusal.detail)
        except (DownloadFailedError, ValueError) as error:
            self._note_failure(asked, str(error))
        else:
            return self._count(asked, response) if self._may_read(asked, response) else None
        return None

    def _may_read(self, asked: BrowserRequest, response: Response) -> bool:
        """The browser has not seen the redirects, so it cannot tell that the data is another origin's."""
        if asked.resource_type not in _DATA or origin_of(response.url) in (origin_of(asked.url), self._origin):
            return True
        return header(response, "Access-Control-Allow-Origin") in ("*", self._origin)

    def _count(self, asked: BrowserRequest, response: Response) -> Response:
        self._bytes += len(response.body)
        if response.status in (429, 500, 502, 503, 504):
            self._note_failure(asked, f"The server answered {response.status}.")
        elif asked.resource_type in _DATA and asked.method == "GET" and response.status == 200 and response.body:
            if response.body.startswith(b"%PDF-"):
                self.documents.append(asked.url)
            elif origin_of(asked.url) == self._origin and not _type(response).startswith("image/"):
                self.data.add(str(place_of(asked.url)))
        return response

    def _note_failure(self, asked: BrowserRequest, cause: str) -> None:
        failure = f"{place_of(asked.url)} could not be loaded. {cause}"
        if origin_of(asked.url) == self._origin:
            self.own_failure = failure
        else:
            self.other_failure = failure

    def _headers(self, response: Response) -> dict[str, str]:
        names = {name.decode("latin-1").lower() for name in response.headers}
        headers = {name: ", ".join(all_values(response, name)) for name in names - NOT_SHOWN - {"set-cookie"}}
        if origin_of(response.url) == self._origin and "set-cookie" in names:
            headers["set-cookie"] = "\n".join(all_values(response, "Set-Cookie"))
        if response is self._page and "html" not in _type(response):  # it was recognised by its content
            headers["content-type"] = "text/html"
        # Without this header Playwright would add one that lets the page read any other origin's reply.
        headers.setdefault("access-control-allow-origin", "https://nobody.invalid")
        return headers


def _type(response: Response) -> str:
    return header(response, "Content-Type").lower()
