"""Keep a page's good copy in the store while its new reply may be an error. See pipelines.doubts."""

import asyncio

from scrapy.crawler import Crawler
from scrapy.http import Response

from crawlers.frontier.visits import Finding
from crawlers.middlewares.base import FindingMiddleware
from pipelines.doubts.starts import watched_starts
from pipelines.doubts.waiting import doubt, is_good, may_be_doubtful, waiting


class DoubtsMiddleware(FindingMiddleware):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._starts_are_watched = bool(watched_starts(self.crawl.scope))

    async def process(self, finding: Finding, response: Response) -> Finding:
        visit, new, reading = finding.visit, finding.record, finding.reading
        if self.crawl.run.force or not self.crawl.earlier.latest:
            return finding
        is_missing = new.outcome == "gone" and (not reading or bool(reading.not_found))
        if is_missing and not self._starts_are_watched:
            return finding
        # A visit that tries another spelling is given no prior record, and the store may have one all the same.
        prior = visit.prior
        if not visit.tried and not (prior and is_good(prior) and (is_missing or may_be_doubtful(prior, new))):
            return finding
        good = await asyncio.to_thread(self.crawl.store.get, visit.key)
        if good and is_good(good) and good.audience == new.audience:
            if is_missing:
                new.type, new.content = "", b""  # it says that it is missing, which is no notice
                finding.kept = waiting(good, new)
            elif may_be_doubtful(good, new):
                finding.kept = doubt(good, new, self.site)
        if finding.kept:
            self.count("doubts/raised")
        return finding
