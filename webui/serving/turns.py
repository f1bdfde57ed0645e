"""Whose request is answered next, so that no visitor holds most of the threads."""

import contextlib
import threading
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from sites.settings.web import WebSettings
from webui.identity.proxy import Client
from webui.serving.rate_limit import TooFast

MAX_WAITING = 50  # requests of one address


@dataclass(eq=False)
class _Turn:
    visitor: str
    share: int  # how many of this visitor's requests may run at once
    quick: bool
    begun: threading.Event = field(default_factory=threading.Event)


class Turns:
    """An address may be a whole office, so requests past its share wait, and only a flood is refused.

    A request waits in the thread that brought it, so the server needs threads to spare for that.
    """

    def __init__(self, max_waiting: int = MAX_WAITING) -> None:
        self._max_waiting, self._lock = max_waiting, threading.Lock()
        self._running: Counter[str] = Counter()
        self._waiting: list[_Turn] = []

    @contextlib.contextmanager
    def take(self, client: Client, web: WebSettings, *, quick: bool = False) -> Iterator[None]:
        """Wait for a turn, or raise TooFast. A local client may be a proxy that names no visitors, and has no share."""
        turn = _Turn(client.subscriber, web.threads if client.local else max(1, (web.threads - 1) // 2), quick)
        with self._lock:
            limited = web.rate_limit and not client.local
            if limited and sum(each.visitor == turn.visitor for each in self._waiting) >= self._max_waiting:
                raise TooFast(1)
            self._waiting.append(turn)
            self._begin(web.threads)
        turn.begun.wait()
        try:
            yield
        finally:
            with self._lock:
                self._running -= Counter([turn.visitor])
                self._begin(web.threads)

    def _begin(self, threads: int) -> None:
        """First the visitor who has the least running; then a quick request, which is soon stale; then the oldest."""
        while self._running.total() < threads:
            if not (free := [each for each in self._waiting if self._running[each.visitor] < each.share]):
                return
            turn = min(free, key=lambda each: (self._running[each.visitor], not each.quick))
            self._waiting.remove(turn)
            self._running[turn.visitor] += 1
            turn.begun.set()
