"""How Scrapy words what goes wrong in the spider."""

import logging
from typing import Any

from scrapy.logformatter import LogFormatter, LogFormatterResult
from twisted.python.failure import Failure

from sites.errors import SiteseekError


class QuietAboutKnownCauses(LogFormatter):
    def spider_error(self, failure: Failure, *args: Any, **kwargs: Any) -> LogFormatterResult:
        """Such an error ends the run and becomes its `detail`, so it needs no trace."""
        entry = super().spider_error(failure, *args, **kwargs)
        if isinstance(failure.value, SiteseekError):
            entry["level"] = logging.DEBUG
        return entry
