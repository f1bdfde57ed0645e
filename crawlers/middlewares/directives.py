"""Obey noindex and nofollow, in robots meta tags and in X-Robots-Tag."""

from scrapy.http import Response

from crawlers.frontier.visits import Finding
from crawlers.middlewares.base import FindingMiddleware
from pipelines.reading.outcomes import obey_noindex
from sites.robots import forbidding


class DirectivesMiddleware(FindingMiddleware):
    """Links with rel=nofollow are apart from the others in the record, and nothing follows them."""

    every_source = True

    async def process(self, finding: Finding, response: Response) -> Finding:
        record = finding.record
        if record.kind == "page" and forbidding("nofollow", [*record.robots, *record.header_robots]):
            self.count("directives/nofollow")
            finding.follow = False
        obey_noindex(record)
        return finding
