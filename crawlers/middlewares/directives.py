"""Obey noindex and nofollow, in robots meta tags and in X-Robots-Tag."""

from scrapy.http import Response

from crawlers.frontier.visits import Finding
from crawlers.middlewares.base import FindingMiddleware
from sites.robots import forbidding


class DirectivesMiddleware(FindingMiddleware):
    """Links with rel=nofollow are apart from the others in the record, and nothing follows them."""

    async def process(self, finding: Finding, response: Response) -> Finding:
        record = finding.record
        if record.kind == "page" and forbidding("nofollow", [*record.robots, *record.header_robots]):
            self.count("directives/nofollow")
            finding.follow = False
        if record.outcome not in ("indexed", "noindex"):
            return finding
        if value := forbidding("noindex", record.robots):
            record.outcome, record.detail = "noindex", f'Its robots meta tag says "{value}".'
        elif value := forbidding("noindex", record.header_robots):
            record.outcome, record.detail = "noindex", f'Its X-Robots-Tag header says "{value}".'
        elif record.outcome == "noindex":
            record.outcome, record.detail = "indexed", ""
        return finding
