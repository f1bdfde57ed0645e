"""The pace of requests to each host: `delay` or the automatic throttle, Crawl-delay, and Retry-After."""

import asyncio
import time
from collections import defaultdict
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import DownloadFailedError
from scrapy.http import Response

from crawlers.fetching.headers import retry_after
from crawlers.middlewares.base import Component
from pipelines.reading.fetched import Refusal

# The automatic throttle aims at this many requests in flight, judging by how long the host takes to answer.
IN_FLIGHT = 2
MOST_IN_FLIGHT = 4  # when a host suddenly slows down
FIRST_GAP, LEAST_GAP, MOST_GAP = 0.25, 0.01, 30.0
RETRY_PAUSE = 0.25  # doubled for each further try
BUSY_PAUSE = 2.0  # after a 429 that names no time
# A 429 slows the pace even when `delay` is given. The brake doubles each time, and eases with each other reply.
MOST_BRAKE, EASING = 10.0, 0.95
MAX_PAUSE = 600  # also the longest Crawl-delay, and how long a host may say nothing but "busy"
MAX_SILENCES, MAX_SILENT_SECONDS = 60, 30


@dataclass
class Pace:
    gap: float = FIRST_GAP
    last_request: float = float("-inf")
    paused_until: float = 0
    brake: float = 0
    busy_since: float = float("inf")
    last_reply: float = field(default_factory=time.monotonic)
    silences: int = 0  # requests in a row that got no reply
    given_up: str = ""
    turn: asyncio.Lock = field(default_factory=asyncio.Lock)


def host_of(request: Request) -> str:
    return urlsplit(request.url).netloc.lower()


class ThrottleMiddleware(Component):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._paces: defaultdict[str, Pace] = defaultdict(Pace)

    def _pace(self, request: Request) -> Pace:
        return self._paces[host_of(request)]

    async def process_request(self, request: Request) -> None:
        pace = self._pace(request)
        if (seconds := request.meta.get("crawl_delay", 0)) > MAX_PAUSE:
            self._give_up(pace, request, f"asks for {seconds:,.0f} seconds between requests (Crawl-delay)")
        if request.meta.get("retry_times") or self._time_to_wait(pace, request) > 0 or pace.turn.locked():
            await self.crawl.unless_stopped(self._wait(pace, request))
        if pace.given_up:
            raise Refusal("error", pace.given_up)
        pace.last_request = time.monotonic()

    def _gap(self, pace: Pace, request: Request) -> float:
        usual = pace.gap if self.site.delay is None else self.site.delay
        return max(usual, pace.brake, float(request.meta.get("crawl_delay", 0)))

    def _time_to_wait(self, pace: Pace, request: Request) -> float:
        turn = max(pace.last_request + self._gap(pace, request), pace.paused_until)
        return 0 if pace.given_up else turn - time.monotonic()

    async def _wait(self, pace: Pace, request: Request) -> None:
        if (tries := request.meta.get("retry_times")) and not pace.given_up:
            await asyncio.sleep(RETRY_PAUSE * 2 ** (tries - 1))
        async with pace.turn:
            while (seconds := self._time_to_wait(pace, request)) > 0:
                await asyncio.sleep(min(seconds, FIRST_GAP))  # replies may shorten the gap meanwhile
            pace.last_request = time.monotonic()

    def process_response(self, request: Request, response: Response) -> Response:
        if (latency := request.meta.pop("download_latency", None)) is None or not response.status:
            return response
        pace = self._pace(request)
        pace.silences, pace.last_reply = 0, time.monotonic()
        gap = (pace.gap + latency / IN_FLIGHT) / 2
        if response.status in (429, 503):
            gap = max(gap, min(2 * pace.gap, BUSY_PAUSE))
            if response.status == 429 and pace.paused_until < pace.last_reply:  # once for all that were in flight
                pace.brake = min(max(2 * pace.brake, FIRST_GAP), MOST_BRAKE)
            self._pause(pace, request, retry_after(response) or (BUSY_PAUSE if response.status == 429 else 0))
        else:
            pace.brake, pace.busy_since = pace.brake * EASING if pace.brake > LEAST_GAP else 0, float("inf")
        pace.gap = min(max(gap, LEAST_GAP), MOST_GAP)
        return response

    def _pause(self, pace: Pace, request: Request, seconds: float) -> None:
        self.count("throttle/busy")
        pace.busy_since = min(pace.busy_since, pace.last_reply)
        if seconds > MAX_PAUSE:
            self._give_up(pace, request, f"asked for a pause of {seconds:,.0f} seconds (Retry-After)")
        elif pace.last_reply + seconds - pace.busy_since > MAX_PAUSE:
            self._give_up(pace, request, "kept answering that it is busy (429 or 503)")
        pace.paused_until = max(pace.paused_until, time.monotonic() + seconds)

    def process_exception(self, request: Request, exception: Exception) -> None:
        if isinstance(exception, DownloadFailedError) and "download_latency" not in request.meta:
            pace = self._pace(request)
            pace.silences += 1
            for_long = time.monotonic() - pace.last_reply > MAX_SILENT_SECONDS  # else it may be one broken section
            if for_long and pace.silences >= max(MAX_SILENCES, 4 * self.site.concurrency):
                self._give_up(pace, request, "stopped answering")

    def _give_up(self, pace: Pace, request: Request, cause: str) -> None:
        pace.given_up = f"{urlsplit(request.url).netloc} {cause}, so this crawl asked it for nothing more."
        self.crawl.run.note(pace.given_up)
