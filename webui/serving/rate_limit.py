"""A limit on each visitor's requests, counted in this process."""

import math
import time

from limits import RateLimitItemPerMinute
from limits.storage import MemoryStorage
from limits.strategies import FixedWindowRateLimiter

from sites.errors import SiteseekError
from webui.identity.proxy import Client


class TooFast(SiteseekError):
    def __init__(self, wait: int) -> None:
        super().__init__(f"Too many requests. Try again in {wait} second{'s' * (wait > 1)}.")
        self.wait = wait


class RateLimit:
    def __init__(self) -> None:
        self._limiter = FixedWindowRateLimiter(MemoryStorage())

    def spend(self, client: Client, per_minute: int) -> None:
        """Count one request, and raise TooFast past the limit. A limit of 0, or a local client, is not counted."""
        if not per_minute or client.local:
            return
        limit, key = RateLimitItemPerMinute(per_minute), client.subscriber
        if not self._limiter.hit(limit, key):
            reset = self._limiter.get_window_stats(limit, key).reset_time
            raise TooFast(max(1, math.ceil(reset - time.time())))
