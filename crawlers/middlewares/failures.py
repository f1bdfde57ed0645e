"""Turn every failure of a request into a response, so that each visit ends in a record."""

from scrapy import Request
from scrapy.exceptions import DownloadFailedError
from scrapy.http import Response

from crawlers.middlewares.base import Component
from pipelines.reading.fetched import Refusal
from sites.errors import SiteseekError


class FailuresMiddleware(Component):
    def process_request(self, request: Request) -> None:
        if refusal := request.meta.get("refusal"):
            raise refusal

    def process_exception(self, request: Request, exception: Exception) -> Response:
        if isinstance(exception, SiteseekError):  # a refused login, or a mistake in the settings
            self.crawl.fail(exception)
        if not isinstance(exception, Refusal):
            known = isinstance(exception, DownloadFailedError | SiteseekError)
            exception = Refusal("error", str(exception) if known else f"{type(exception).__name__}: {exception}")
        self.count(f"refused/{exception.outcome}")
        request.meta["refusal"] = exception
        return Response(request.url, status=0, request=request)
