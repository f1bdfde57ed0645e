"""The web. It can list only its starts: links and sitemaps lead to the rest."""

from collections.abc import Awaitable, Callable, Iterator

from scrapy import Request
from scrapy.exceptions import DownloadFailedError
from scrapy.http import Response

from catalog.index.store import Record
from crawlers.fetching import headers
from crawlers.frontier.visits import refusal_of
from crawlers.sources.base import Entry, Source
from pipelines.reading.fetched import Refusal, Reply
from sites.audience import roles_in
from sites.settings.crawl import is_web
from sites.site import Site
from sites.urls.links import absolute


class WebSource(Source):
    """robots.txt, the pace and the login are up to `download`. In a crawl, that is the downloader's middlewares."""

    def __init__(self, site: Site, download: Callable[[Request], Awaitable[Response]]) -> None:
        self._site, self._download = site, download

    def entries(self) -> Iterator[Entry]:
        return (Entry(absolute(start, start) or start) for start in self._site.start if is_web(start))

    async def fetch(self, url: str, known: Record | None = None) -> Reply:
        """The spider calls the two halves itself, so that Scrapy can schedule the request between them."""
        try:
            reply = reply_of(await self._download(request_for(url, known)))
        except DownloadFailedError as error:
            raise Refusal("error", str(error)) from None
        if reply.refusal:
            raise reply.refusal
        return reply


def request_for(url: str, known: Record | None, **meta: object) -> Request:
    # A 304 need not repeat X-Robots-Tag or Siteseek-Roles, so only a whole reply can show that one is gone.
    conditions = {}
    if known and not known.header_robots and not known.roles:
        conditions = {"If-None-Match": known.etag, "If-Modified-Since": known.last_modified}
    conditions = {name: value for name, value in conditions.items() if value}
    return Request(url, headers=conditions, meta={"verbatim_url": True, **meta}, dont_filter=True)


def reply_of(response: Response) -> Reply:
    reply = Reply(response.status, refusal=refusal_of(response), resumed="resumed" in response.flags)
    reply.robots = headers.all_values(response, "X-Robots-Tag")
    reply.roles = roles_in(",".join(headers.all_values(response, "Siteseek-Roles")))
    if 300 <= response.status < 400:
        reply.target = headers.redirect_target(response) or ""
    elif response.status in (200, 203):
        reply.file, reply.canonical = headers.source_of(response), headers.canonical(response)
        reply.alternates = headers.alternates(response)
        reply.etag, reply.modified = headers.validator(response, "ETag"), headers.last_modified(response)
        reply.last_modified = headers.validator(response, "Last-Modified") if reply.modified else ""
    return reply
