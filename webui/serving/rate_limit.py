"""A limit on each visitor's requests, counted in this process."""

import ipaddress
import math
import time

from limits import RateLimitItemPerMinute
from limits.storage import MemoryStorage
from limits.strategies import FixedWindowRateLimiter

from sites.errors import SiteseekError
from webui.identity.proxy import Client, parse_address


class TooFast(SiteseekError):
    def __init__(self, wait: int) -> None:
        super().__init__(f"Too many requests. Try again in {wait} seconds.")
        self.wait = wait


class RateLimit:
    def __init__(self) -> None:
        self._limiter = FixedWindowRateLimiter(MemoryStorage())

    def spend(self, client: Client, per_minute: int) -> None:
        """Count one request, and raise TooFast past the limit. A limit of 0, or a local client, is not counted."""
        if not per_minute or client.local:
            return
        limit, key = RateLimitItemPerMinute(per_minute), _key(client.address)
        if not self._limiter.hit(limit, key):
            reset = self._limiter.get_window_stats(limit, key).reset_time
            raise TooFast(max(1, math.ceil(reset - time.time())))


def _key(text: str) -> str:
    """One IPv6 subscriber has a whole /64 to pick addresses from."""
    address = parse_address(text)
    if isinstance(address, ipaddress.IPv6Address):
        return str(ipaddress.ip_network((int(address), 64), strict=False))
    return str(address)
