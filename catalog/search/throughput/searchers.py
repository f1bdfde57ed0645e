"""Searches that overlap go to other processes, since Python gives one process one core.

All else stays in the server's own: logins, rate limits, turns, metrics, the query log and the kept results. So do
the models and vectors, which are large: a search asks the server for what it needs of them. A model runs on any core.
"""

import gc
import logging
import os
import sys
import threading
import time
from collections.abc import Mapping
from typing import Any

from catalog.engine.client import Engine
from catalog.index.door import View
from catalog.search.model import Results, SearchRequest
from catalog.search.searching import search
from catalog.search.throughput.lines import Line, Searcher
from sites.config import Config
from sites.errors import SiteseekError

MAX_BY_CORES = 8
IDLE_SECONDS = 600.0  # after which a process ends, and gives its memory back
START_PAUSE = 30.0  # after one has ended by itself

logger = logging.getLogger(__name__)


def tune_interpreter() -> None:
    gc.set_threshold(20_000, 20, 20)  # each full round of the collector walks all the pages that are kept
    sys.setswitchinterval(0.0005)  # or the engine idles while a search with its reply waits for another's snippets


class Searchers:
    """A quiet server starts no process. No search waits for one to start, and none fails with one."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._ready: list[Searcher] = []
        self._wanted = False
        self._started = self._here = 0
        self._next_start = 0.0

    def run(self, stop: threading.Event) -> None:
        """Processes are started only while this runs: another WSGI server has workers of its own."""
        self._wanted = True
        tune_interpreter()
        while not stop.wait(IDLE_SECONDS / 10):
            self._end_idle(IDLE_SECONDS)
        self._wanted = False
        self._end_idle(0)

    def search(self, engine: Engine, config: Config, views: Mapping[str, View], request: SearchRequest) -> Results:
        with self._lock:
            searcher = self._least_busy(engine, config, views, request)
            line = searcher.free.pop() if searcher else None
        if searcher and line:
            match self._asked(searcher, line, engine, config, views, request):
                case Results() as results:
                    return results
                case SiteseekError() as error:
                    raise error
        with self._lock:
            self._here += 1
        try:
            return search(engine, config.sites, views, request, config.ranking)
        finally:
            with self._lock:
                self._here -= 1

    def _least_busy(self, engine: Engine, config: Config, *asked: Any) -> Searcher | None:
        """None for the server itself. Its other work counts as one search more. One process too many stays idle."""
        if not self._here:
            return None
        searcher = min(self._ready, key=lambda each: each.busy, default=None)
        most = config.web.processes or min(os.cpu_count() or 1, MAX_BY_CORES)
        may_start = self._wanted and self._started + 1 < most and time.monotonic() >= self._next_start
        if may_start and (not searcher or searcher.busy):
            self._started += 1
            threading.Thread(target=self._start, args=(engine, config, *asked), daemon=True).start()
        return searcher if searcher and searcher.free and searcher.busy <= self._here + 1 else None

    def _start(self, *asked: Any) -> None:
        """It is ready once it has made one search, for nobody, and so has loaded what searches need."""
        try:
            searcher = Searcher()
        except OSError as error:
            self._lose(f"could not start ({error.strerror})")
            return
        if self._asked(searcher, searcher.free.pop(), *asked) is not None:
            with self._lock:
                self._ready.append(searcher)

    def _asked(self, searcher: Searcher, line: Line, *asked: Any) -> Results | SiteseekError | None:
        """None leaves the search to the server, which meets the same fault if it was the search's own."""
        try:
            outcome = line.ask(*asked)
        except Exception:  # the process has ended, or its line is in no known state
            if searcher.end():
                self._lose("has ended")
            return None
        with self._lock:
            searcher.free.append(line)
            searcher.last_used = time.monotonic()
        return outcome

    def _lose(self, cause: str) -> None:
        logger.warning("A process for searches %s. The server answers in its place, and starts another later.", cause)
        with self._lock:
            self._ready = [each for each in self._ready if each.process.returncode is None]
            self._started -= 1
            self._next_start = time.monotonic() + START_PAUSE

    def _end_idle(self, seconds: float) -> None:
        with self._lock:
            idle = [each for each in self._ready if not each.busy and time.monotonic() - each.last_used >= seconds]
            self._ready = [each for each in self._ready if each not in idle]
            self._started -= len(idle)
        for searcher in idle:
            searcher.end()
