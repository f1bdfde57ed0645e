"""Recognise "not found" pages that answer 200: by their headline, or by asking for an address that cannot exist."""

import asyncio
import re
from typing import NamedTuple
from urllib.parse import quote, urlsplit

from scrapy.crawler import Crawler
from scrapy.http import Response

from catalog.content import unpack
from crawlers.fetching.headers import redirect_target, source_of
from crawlers.frontier.visits import Finding
from crawlers.middlewares.base import FindingMiddleware
from pipelines.extractors.base import ExtractionError
from pipelines.reading.fetched import Refusal
from pipelines.reading.not_found import Apology
from pipelines.reading.outcomes import obey_headline
from pipelines.reading.reply import Reading, Task
from sites.urls.scope import Place

PROBE = "siteseek-asks-for-a-missing-page"
MAX_VARYING = 200  # characters of times and ids
_ERROR_PAGE = re.compile(r"404|not.?found|error", re.IGNORECASE)


class Missing(NamedTuple):
    """The page that a server gives, with 200, for any unknown address."""

    reading: Reading
    apology: Apology

    def matches(self, url: str, reading: Reading) -> bool:
        if reading.gist == self.reading.gist:
            return True
        as_long = abs(reading.characters - self.reading.characters) < MAX_VARYING + 2 * len(url)
        return as_long and self.apology.is_clear and self.apology.is_repeated(url, unpack(reading.packed))


class NotFoundMiddleware(FindingMiddleware):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._probes: dict[Place, asyncio.Future[Missing | None]] = {}

    async def process(self, finding: Finding, response: Response) -> Finding:
        visit, record, reading = finding.visit, finding.record, finding.reading
        obey_headline(record, reading)
        if not reading or record.outcome != "indexed":
            return finding
        # Many servers give their home page for any unknown address.
        if reading.gist and not visit.is_start and await self._is_missing(visit.url, reading):
            record.outcome = "gone"
            record.detail = "It answers 200, but with the page that the server gives for any unknown address."
        return finding

    async def _is_missing(self, url: str, reading: Reading) -> bool:
        if not (root := self.crawl.scope.root_of(url)):
            return False
        if root not in self._probes:
            self._probes[root] = asyncio.ensure_future(self._probe(root))
        missing = await self._probes[root]
        return missing is not None and missing.matches(url, reading)

    async def _probe(self, root: Place) -> Missing | None:
        response = await self.fetch(root.origin + quote(root.path) + PROBE, dont_retry=True)
        self.crawl.probes[str(root)] = str(response.status)
        self.crawl.facts.share("probe", str(root), str(response.status))
        # Any other target, such as a search page or a section's front page, is a page in its own right.
        target = redirect_target(response) if 300 <= response.status < 400 else None
        if target and _ERROR_PAGE.search(urlsplit(target).path) and not self.crawl.scope.link_refusal(target):
            response = await self.fetch(target, dont_retry=True)
        if response.status != 200:
            return None
        try:
            reading = await self.crawl.read(Task(source=source_of(response)))
        except (ExtractionError, Refusal):
            return None
        return Missing(reading, Apology(response.url, unpack(reading.packed))) if reading.gist else None
