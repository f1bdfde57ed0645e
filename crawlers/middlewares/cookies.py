"""Keep the cookies that a site sets, for one crawl of it, and send them with the login's credentials."""

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from crawlers.fetching.choices import is_choice, is_session, is_switch
from crawlers.fetching.credentials import Credentials
from crawlers.fetching.headers import redirect_target
from crawlers.frontier.visits import Visit, visit_of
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
        if "Cookie" in request.headers and self._is_switch(visit_of(request)):
            sent = request.headers.pop("Cookie")[0].decode("latin-1").split("; ")
            if others := [cookie for cookie in sent if not is_session(cookie)]:
                request.headers["Cookie"] = "; ".join(others).encode("latin-1")

    def _is_switch(self, visit: Visit | None) -> bool:
        """It is asked for outside the session, which a login cannot do without."""
        return bool(visit and visit.via and not visit.hops and not self.site.login and is_switch(visit.url))

    def process_response(self, request: Request, response: Response) -> Response:
        credentials: Credentials | None = request.meta.get("credentials")
        if not credentials:
            return response
        if "Set-Cookie" in response.headers and (visit := visit_of(request)):
            self._drop_choices(visit, response)
        credentials.keep_cookies(request, response)
        if self.site.login:
            return credentials.hide(response)
        if self.crawl.member:
            self._share(response)
        return response

    def _drop_choices(self, visit: Visit, response: Response) -> None:
        """A start's cookies are the owner's choice. A redirect that returns the way it came needs its own."""
        key = self.crawl.identity.key
        target = (redirect_target(response) if 300 <= response.status < 400 else None) or ""
        returns = target and (target == visit.url or visit.hops > 1 or (visit.hops and key(target) == visit.parent))
        if visit.is_start or returns:
            return
        back = bool(target) and not visit.hops and key(target) in (visit.parent, key(origin_of(target) + "/"))
        cookies = [cookie.decode("latin-1") for cookie in response.headers.pop("Set-Cookie")]
        kept = [cookie for cookie in cookies if not is_choice(cookie, visit.url, leads_back=back)]
        if self._is_switch(visit):
            kept = [cookie for cookie in kept if not is_session(cookie)]
        if kept:
            response.headers.setlist("Set-Cookie", [cookie.encode("latin-1") for cookie in kept])

    def _share(self, response: Response) -> None:
        """Another worker may be the one to follow this reply. Some servers set a cookie anew with every page."""
        for cookie in (value.decode("latin-1") for value in response.headers.getlist("Set-Cookie")):
            name = (origin_of(response.url), cookie.partition("=")[0])
            if name not in self._shared or 300 <= response.status < 400:
                self._shared.add(name)
                self.crawl.facts.share("cookie", response.url, cookie)

    def _keep_shared(self, url: str, cookie: str) -> None:
        self.credentials.keep_cookies(Request(url), Response(url, headers={"Set-Cookie": cookie.encode("latin-1")}))
