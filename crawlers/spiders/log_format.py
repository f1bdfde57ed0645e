"""What Scrapy logs of each page, and of what goes wrong in the spider."""

import logging
from typing import Any, Self

from scrapy.crawler import Crawler
from scrapy.logformatter import LogFormatter, LogFormatterResult
from twisted.python.failure import Failure

from sites.errors import SiteseekError


class QuietAboutKnownCauses(LogFormatter):
    """Scrapy would make two log records for each page, only for its handler to drop them."""

    is_debugging = False

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        formatter = cls()
        formatter.is_debugging = crawler.settings["LOG_LEVEL"] in ("DEBUG", logging.DEBUG)
        return formatter

    def crawled(self, *args: Any, **kwargs: Any) -> Any:
        return super().crawled(*args, **kwargs) if self.is_debugging else None

    def scraped(self, *args: Any, **kwargs: Any) -> Any:
        return super().scraped(*args, **kwargs) if self.is_debugging else None

    def spider_error(self, failure: Failure, *args: Any, **kwargs: Any) -> LogFormatterResult:
        """Such an error ends the run and becomes its `detail`, so it needs no trace."""
        entry = super().spider_error(failure, *args, **kwargs)
        if isinstance(failure.value, SiteseekError):
            entry["level"] = logging.DEBUG
        return entry
