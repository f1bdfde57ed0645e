"""The pace of requests to each host, held across a crew: each request waits for a turn that the board gives."""

import asyncio
import time
from collections import defaultdict

from scrapy import Request
from scrapy.crawler import Crawler

from crawlers.middlewares.throttle import EASING, FIRST_GAP, MAX_PAUSE, Pace, ThrottleMiddleware, host_of
from pipelines.reading.fetched import Refusal

BRAKE_LASTS = 1 / (1 - EASING)  # times its gap: as long as one worker's own takes to ease


class CrewThrottleMiddleware(ThrottleMiddleware):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        assert self.crawl.member
        self._member = self.crawl.member
        self._lines: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def process_request(self, request: Request) -> None:
        await super().process_request(request)
        pace = self._pace(request)
        await self.crawl.unless_stopped(self._take_turn(pace, request))
        if pace.given_up:
            raise Refusal("error", pace.given_up)

    async def _take_turn(self, pace: Pace, request: Request) -> None:
        host = host_of(request)
        async with self._lines[host]:
            while not pace.given_up and (seconds := await self._member.board.turn(host, self._gap(pace, request))):
                if seconds > MAX_PAUSE:
                    self._give_up(pace, request, "asked another worker for a long pause (Retry-After)")
                await asyncio.sleep(min(seconds, FIRST_GAP))

    def _pause(self, pace: Pace, request: Request, seconds: float) -> None:
        super()._pause(pace, request, seconds)
        times = (min(pace.paused_until - time.monotonic(), 100 * MAX_PAUSE), pace.brake, pace.brake * BRAKE_LASTS)
        self._member.say("slow", host_of(request), *(round(1000 * each) for each in times))
