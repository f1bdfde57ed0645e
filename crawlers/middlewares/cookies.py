"""Keep the cookies that a site sets, for one crawl of it, and send them with the login's credentials."""

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from crawlers.fetching.credentials import Credentials
from crawlers.middlewares.base import Component
from sites.urls.scope import origin_of


class CookiesMiddleware(Component):
    """Scrapy's own would download the list of public suffixes, which a crawl of the owner's hosts does not need.

    Each login replaces `credentials`. A late reply to an earlier one cannot overwrite the new one's cookies.
    """

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self.credentials = Credentials(self.site, anonymous=True)
        self._shared: set[tuple[str, str]] = set()
        self.crawl.facts.listen("cookie", self._keep_shared)

    def process_request(self, request: Request) -> None:
        request.meta["credentials"] = self.credentials
        self.credentials.sign(request)

    def process_response(self, request: Request, response: Response) -> Response:
        credentials: Credentials | None = request.meta.get("credentials")
        if not credentials:
            return response
        credentials.keep_cookies(request, response)
        if self.site.login:
            return credentials.hide(response)
        if self.crawl.member:
            self._share(response)
        return response

    def _share(self, response: Response) -> None:
        """Another worker may be the one to follow this reply. Some servers set a cookie anew with every page."""
        for cookie in (value.decode("latin-1") for value in response.headers.getlist("Set-Cookie")):
            name = (origin_of(response.url), cookie.partition("=")[0])
            if name not in self._shared or 300 <= response.status < 400:
                self._shared.add(name)
                self.crawl.facts.share("cookie", response.url, cookie)

    def _keep_shared(self, url: str, cookie: str) -> None:
        self.credentials.keep_cookies(Request(url), Response(url, headers={"Set-Cookie": cookie.encode("latin-1")}))
