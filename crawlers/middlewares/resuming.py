"""Ask for nothing that a killed crawl had just fetched."""

from datetime import UTC, datetime, timedelta

from scrapy import Request
from scrapy.http import Response

from catalog.index.store import Record
from crawlers.middlewares.base import Component

RESUME_WITHIN = timedelta(hours=12)


class ResumingMiddleware(Component):
    """Acts on a request with `meta["known"]`, a prior record that can stand for a reply."""

    def process_request(self, request: Request) -> Response | None:
        if not (known := request.meta.get("known")) or not self._was_just_fetched(known):
            return None
        self.count("changes/resumed")
        return Response(request.url, 304, {"X-Robots-Tag": known.header_robots}, flags=["resumed"], request=request)

    def _was_just_fetched(self, prior: Record) -> bool:
        recently = prior.succeeded is not None and datetime.now(UTC) - prior.succeeded < RESUME_WITHIN
        return 0 < self.crawl.earlier.open_since <= prior.sweep and recently and not prior.failure
