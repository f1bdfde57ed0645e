"""Write the query log from a thread of its own. A request only ever adds to a bounded queue."""

import logging
import queue
import threading
import time

from catalog.history import query_log
from catalog.history.query_log import Entry
from sites.errors import SiteseekError
from webui.serving.service import Service

log = logging.getLogger(__name__)

MAX_WAITING = 10_000
GATHER_SECONDS = 1.0
EXPIRY_SECONDS = 600.0


class LogWriter:
    def __init__(self, service: Service) -> None:
        self._service = service
        self._waiting: queue.Queue[Entry] = queue.Queue(MAX_WAITING)
        self._lock = threading.Lock()
        self._thread = threading.Thread(target=self._run, name="query log", daemon=True)
        self._ending = threading.Event()
        self._next_expiry = 0.0
        self._trouble = ""
        self.lost = 0

    def start(self) -> None:
        """The first entry does this too, so that it works in each process of a server that forks."""
        with self._lock:
            if self._thread.ident is None:
                self._thread.start()

    def add(self, entry: Entry) -> None:
        self.start()
        try:
            self._waiting.put_nowait(entry)
        except queue.Full:
            self._lose(1)

    def finish(self, seconds: float) -> None:
        """Write what waits and end the thread, or give up after this time."""
        self._ending.set()
        if self._thread.is_alive():
            self._thread.join(seconds)

    def _run(self) -> None:
        is_last = False
        while not is_last:
            is_last = self._ending.wait(GATHER_SECONDS)
            if entries := [self._waiting.get() for _ in range(self._waiting.qsize())]:
                self._write(entries)
            if not is_last and time.monotonic() >= self._next_expiry:
                self._next_expiry = time.monotonic() + EXPIRY_SECONDS
                self._expire()

    def _write(self, entries: list[Entry]) -> None:
        try:
            query_log.append(self._service.engine(self._service.config), entries)
            self._trouble = ""
        except Exception as error:  # the thread outlives any one failure
            self._lose(len(entries))
            self._report(error)

    def _expire(self) -> None:
        config = self._service.config
        try:
            query_log.expire(self._service.engine(config), config.insight.keep_days)
        except Exception as error:
            self._report(error)

    def _lose(self, count: int) -> None:
        with self._lock:
            self.lost += count

    def _report(self, error: Exception) -> None:
        if str(error) != self._trouble:
            log.error("The query log cannot be updated. %s", error, exc_info=not isinstance(error, SiteseekError))
        self._trouble = str(error)
