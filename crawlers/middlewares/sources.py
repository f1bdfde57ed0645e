"""Let any source but the web answer its own visits. No later middleware sees their requests."""

from scrapy import Request
from scrapy.http import Response

from crawlers.frontier.visits import visit_of
from crawlers.middlewares.base import Component
from pipelines.reading.fetched import Reply


class SourcesMiddleware(Component):
    async def process_request(self, request: Request) -> Response | None:
        if not (visit := visit_of(request)) or visit.is_web:
            return None
        known = request.meta["known"]
        if known and visit.validator and known.etag == visit.validator:
            reply = Reply(304)
        else:
            reply = await self.crawl.unless_stopped(self.crawl.sources[visit.listed_by].fetch(visit.url, known))
        request.meta["reply"] = reply
        body = reply.file.body if reply.file else b""  # Scrapy bounds the bytes that wait to be read
        return Response(request.url, reply.status, body=body, request=request)
