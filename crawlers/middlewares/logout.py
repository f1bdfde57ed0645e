"""Never request a link that would end the crawler's login."""

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Response

from crawlers.frontier.visits import Finding, visit_of
from crawlers.middlewares.base import Component, FindingMiddleware
from pipelines.reading.fetched import Refusal
from sites.urls.logout import is_logout_url


class LogoutMiddleware(Component):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        if not self.site.login:
            raise NotConfigured
        self._keys: set[str] = set()  # of the links whose text says so
        self.crawl.facts.listen("logout link", self._keys.add)

    def learn(self, finding: Finding) -> None:
        kept = finding.kept.logout_links if finding.kept else []
        for key in set(map(self.crawl.identity.key, (*finding.record.logout_links, *kept))) - self._keys:
            self._keys.add(key)
            self.crawl.facts.share("logout link", key)

    def refusal(self, url: str) -> str | None:
        if is_logout_url(url):
            return "By its address it is a logout link, and those are never requested."
        if self._keys and self.crawl.identity.key(url) in self._keys:
            return "By the text of a link to it, it is a logout link, and those are never requested."
        return None

    def process_request(self, request: Request) -> None:
        visit = visit_of(request)
        if not (visit and visit.is_start and not visit.hops) and (cause := self.refusal(request.url)):
            self.count("login/logout_links")
            raise Refusal("excluded", cause)


class LogoutLinksMiddleware(FindingMiddleware):
    """Sees each page, changed or not, before its links enter the frontier."""

    every_source = True

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        if not self.site.login:
            raise NotConfigured

    async def process(self, finding: Finding, response: Response) -> Finding:
        self.downloader_middleware(LogoutMiddleware).learn(finding)
        return finding
