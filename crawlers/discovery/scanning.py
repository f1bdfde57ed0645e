"""Find the web servers in an organisation's own address range."""

import asyncio
import ipaddress
import resource
import threading
import time
from collections.abc import Callable, Iterator

from crawlers.discovery.plan import Plan, Target
from crawlers.discovery.probe import Server, probe
from sites.errors import ConfigError

MAX_IN_FLIGHT = 512
# After a stall the pace catches up by this much at most, so that no burst follows.
CATCH_UP_SECONDS = 0.02

Progress = Callable[[int, Server | None], None]


def discover(
    plan: Plan, *, confirmed: bool = False, progress: Progress | None = None, stop: threading.Event | None = None
) -> list[Server]:
    """The servers that answered, by address and port.

    `confirmed` is the owner's yes to `plan.question`. After each request `progress` gets the number done so far,
    and the server if there was one. Setting `stop` ends the work early, with what has been found.
    """
    if plan.needs_confirmation and not confirmed:
        raise ConfigError(f"Confirm that the addresses from {plan.first} to {plan.last} are yours to scan.")
    sweep = _Sweep(plan, progress or (lambda done, server: None), stop or threading.Event())
    asyncio.run(sweep.run())
    return sorted(sweep.found, key=lambda server: (int(ipaddress.ip_address(server.address)), server.port))


class _Sweep:
    def __init__(self, plan: Plan, progress: Progress, stop: threading.Event) -> None:
        self._plan, self._progress, self._stop = plan, progress, stop
        self._done = 0
        self._turn = asyncio.Lock()
        self._next_start = time.monotonic()
        self.found: list[Server] = []

    async def run(self) -> None:
        targets = self._plan.targets()
        open_files = resource.getrlimit(resource.RLIMIT_NOFILE)[0]
        workers = MAX_IN_FLIGHT if open_files == resource.RLIM_INFINITY else min(MAX_IN_FLIGHT, open_files // 2)
        await asyncio.gather(*(self._work(targets) for _ in range(workers)))

    async def _work(self, targets: Iterator[Target]) -> None:
        for target in targets:
            await self._wait_for_turn()
            if self._stop.is_set():
                return
            if server := await probe(target, self._plan.timeout):
                self.found.append(server)
            self._done += 1
            self._progress(self._done, server)

    async def _wait_for_turn(self) -> None:
        async with self._turn:
            if not self._stop.is_set():
                await asyncio.sleep(self._next_start - time.monotonic())
            self._next_start = max(self._next_start, time.monotonic() - CATCH_UP_SECONDS) + 1 / self._plan.rate
