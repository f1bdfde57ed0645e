"""Searches that overlap go to other processes, since Python gives one process one core.

All else stays in the server's own: logins, rate limits, turns, metrics, the query log and the kept results. So do
the models and vectors, which are large, and with them the searches that need them. A model runs on any core.
"""

import contextlib
import gc
import logging
import os
import pickle
import subprocess
import sys
import threading
import time
from collections.abc import Mapping

from catalog.engine.client import Engine
from catalog.index.door import View
from catalog.search.model import Results, SearchRequest
from catalog.search.searching import search
from sites.config import Config
from sites.errors import SiteseekError

MAX_BY_CORES = 8
IDLE_SECONDS = 600.0  # after which a process ends, and gives its memory back
START_PAUSE = 30.0  # after one has ended by itself

Outcome = Results | SiteseekError | None  # None leaves the search to the server

logger = logging.getLogger(__name__)


def collect_seldom() -> None:
    """Each full round of the garbage collector walks all the pages that are kept, and took a fifth of the time."""
    gc.set_threshold(20_000, 20, 20)


class Lost(Exception):
    """The process has ended."""


class _Searcher:
    """For one thread at a time. The process ends when its input closes, so it cannot outlive the server."""

    def __init__(self) -> None:
        command = [sys.executable, "-P", "-m", "catalog.search.throughput.searcher"]
        self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, process_group=0)
        self._config: Config | None = None
        self.last_used = time.monotonic()

    def ask(self, config: Config, generations: Mapping[str, View], request: SearchRequest) -> Outcome:
        assert self._process.stdin and self._process.stdout
        try:
            self._process.stdin.write(pickle.dumps((None if config is self._config else config, generations, request)))
            self._process.stdin.flush()
            outcome: Outcome = pickle.load(self._process.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            raise Lost from None
        self._config, self.last_used = config, time.monotonic()
        return outcome

    def end(self) -> None:
        self._process.kill()
        with contextlib.suppress(OSError):
            self._process.communicate()


class Searchers:
    """A quiet server starts no process. No search waits for one to start, and none fails with one."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._free: list[_Searcher] = []  # the last used last, so that one too many stays idle
        self._wanted = False
        self._started = self._here = 0
        self._next_start = 0.0

    def run(self, stop: threading.Event) -> None:
        """Processes are started only while this runs: another WSGI server has workers of its own."""
        self._wanted = True
        collect_seldom()
        while not stop.wait(IDLE_SECONDS / 10):
            self._end_idle(IDLE_SECONDS)
        self._wanted = False
        self._end_idle(0)

    def search(self, engine: Engine, config: Config, views: Mapping[str, View], request: SearchRequest) -> Results:
        if searcher := self._take(config, views, request):
            match self._asked(searcher, config, views, request):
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

    def _take(self, config: Config, views: Mapping[str, View], request: SearchRequest) -> _Searcher | None:
        with self._lock:
            if not self._here:
                return None
            if self._free:
                return self._free.pop()
            most = config.web.processes or min(os.cpu_count() or 1, MAX_BY_CORES)
            if self._wanted and self._started + 1 < most and time.monotonic() >= self._next_start:
                self._started += 1
                threading.Thread(target=self._start, args=(config, views, request), daemon=True).start()
            return None

    def _start(self, config: Config, views: Mapping[str, View], request: SearchRequest) -> None:
        """It is free once it has made one search, for nobody, and so has loaded what searches need."""
        try:
            self._asked(_Searcher(), config, views, request)
        except OSError as error:
            self._lose(f"could not start ({error.strerror})")

    def _asked(self, searcher: _Searcher, config: Config, views: Mapping[str, View], request: SearchRequest) -> Outcome:
        try:
            outcome = searcher.ask(config, views, request)
        except Lost:
            searcher.end()
            self._lose("has ended")
            return None
        with self._lock:
            self._free.append(searcher)
        return outcome

    def _lose(self, cause: str) -> None:
        logger.warning("A process for searches %s. The server answers in its place, and starts another later.", cause)
        with self._lock:
            self._started -= 1
            self._next_start = time.monotonic() + START_PAUSE

    def _end_idle(self, seconds: float) -> None:
        with self._lock:
            idle = [each for each in self._free if time.monotonic() - each.last_used >= seconds]
            self._free = [each for each in self._free if each not in idle]
            self._started -= len(idle)
        for searcher in idle:
            searcher.end()
