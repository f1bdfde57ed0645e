"""Fetch only what changed: conditional requests, and none at all for what a killed crawl had just fetched."""

from datetime import UTC, datetime, timedelta

from scrapy import Request
from scrapy.http import Response

from catalog.index.store import Record
from crawlers.frontier.visits import visit_of
from crawlers.middlewares.base import Component

RESUME_WITHIN = timedelta(hours=12)


class ChangesMiddleware(Component):
    """Acts on a request with `meta["reusable"]`, which says that the visit's prior record can stand for a reply."""

    def process_request(self, request: Request) -> Response | None:
        visit = visit_of(request)
        if not request.meta.get("reusable") or not visit or not (prior := visit.prior):
            return None
        if self._was_just_fetched(prior) and not visit.file:
            self.count("changes/resumed")
            headers = {"X-Robots-Tag": prior.header_robots}
            return Response(request.url, 304, headers, flags=["resumed"], request=request)
        # A 304 need not repeat X-Robots-Tag, so only a whole reply can show that the header is gone.
        if not prior.header_robots:
            if prior.etag:
                request.headers["If-None-Match"] = prior.etag
            if prior.last_modified:
                request.headers["If-Modified-Since"] = prior.last_modified
        return None

    def _was_just_fetched(self, prior: Record) -> bool:
        recently = prior.succeeded is not None and datetime.now(UTC) - prior.succeeded < RESUME_WITHIN
        return 0 < self.crawl.earlier.open_since <= prior.sweep and recently and not prior.failure
