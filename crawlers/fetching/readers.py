"""The processes that read replies. This module loads no Scrapy, so that they can start while it is imported."""

import asyncio
import functools
import os
from collections.abc import Sequence

from pipelines.extractors.base import ExtractionError
from pipelines.reading.pool import ExtractionPool
from pipelines.reading.reply import Reading, Task, read, read_all
from sites.site import Site

WORKERS = min(max(os.cpu_count() or 0, 2), 8)  # one Scrapy process cannot feed more
BATCH_BYTES = 512 * 1024
WAIT_SECONDS = 0.02  # for company, while another trip is under way


@functools.cache
def extraction_pool() -> ExtractionPool:
    """Shared by the crawls of this process."""
    pool = ExtractionPool(WORKERS)
    pool.start(read.__module__)
    return pool


class Readers:
    """A trip to a worker costs half as much as reading a web page, so pages that wait make the trip together."""

    def __init__(self, site: Site) -> None:
        self._site = site
        self._waiting: list[tuple[Task, asyncio.Future[Reading | None]]] = []
        self._trips: set[asyncio.Task[None]] = set()
        self._timer: asyncio.TimerHandle | None = None

    async def read(self, task: Task) -> Reading:
        if "html" in task.source.content_type and not task.listing and len(task.source.body) < BATCH_BYTES:
            result: asyncio.Future[Reading | None] = asyncio.get_running_loop().create_future()
            self._waiting.append((task, result))
            if self._trips and not self._timer:
                self._timer = asyncio.get_running_loop().call_later(WAIT_SECONDS, self._depart)
            elif not self._timer:
                self._depart()
            if reading := await result:
                return reading
        return await extraction_pool().run(read, task, self._site, site=self._site)

    def _depart(self) -> None:
        self._timer = None
        while self._waiting and len(self._trips) <= WORKERS:
            count = size = 0
            while count < len(self._waiting) and size < BATCH_BYTES:
                size += len(self._waiting[count][0].source.body)
                count += 1
            batch, self._waiting = self._waiting[:count], self._waiting[count:]
            self._trips.add(trip := asyncio.create_task(self._travel(batch)))
            trip.add_done_callback(self._arrive)

    def _arrive(self, trip: asyncio.Task[None]) -> None:
        self._trips.discard(trip)
        if not self._timer:
            self._depart()

    async def _travel(self, batch: list[tuple[Task, asyncio.Future[Reading | None]]]) -> None:
        """If any page fails, each is read again alone, so that a failure costs only its own page."""
        outcomes: Sequence[Reading | None] = [None] * len(batch)
        try:
            outcomes = await extraction_pool().run(read_all, [task for task, _ in batch], self._site, site=self._site)
        except (ExtractionError, RuntimeError) as error:
            if len(batch) == 1 and not batch[0][1].done():
                batch[0][1].set_exception(error)
        finally:
            for (_, result), reading in zip(batch, outcomes, strict=True):
                if not result.done():
                    result.set_result(reading)
