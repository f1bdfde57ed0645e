"""A process that makes searches for the server, and the lines to it. `searcher` is their other end."""

import contextlib
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Mapping
from multiprocessing.connection import Connection, Pipe
from typing import Any, NamedTuple

from catalog.engine.client import Engine
from catalog.index.door import View
from catalog.search.model import Results, SearchRequest
from sites.config import Config
from sites.errors import SiteseekError

LINES = 4  # searches that one process makes at once, since each waits for the engine half of its time


class Call(NamedTuple):
    """What a search asks of the server's models. See `where_kept`."""

    function: Callable[..., Any]
    arguments: tuple[Any, ...]


class Line:
    """For one search at a time."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._config: Config | None = None

    def ask(
        self, engine: Engine, config: Config, views: Mapping[str, View], request: SearchRequest
    ) -> Results | SiteseekError:
        reply = self._exchange((None if config is self._config else config, views, request))
        self._config = config
        while isinstance(reply, Call):
            try:
                made = reply.function(engine, *reply.arguments)
            except SiteseekError as error:
                made = error
            reply = self._exchange(made)
        outcome: Results | SiteseekError = reply
        return outcome

    def _exchange(self, message: object) -> Any:
        self._connection.send(message)
        return self._connection.recv()


class Searcher:
    """The process ends when a line closes, so it cannot outlive the server."""

    def __init__(self) -> None:
        with contextlib.ExitStack() as stack:
            pipes = [Pipe() for _ in range(LINES)]
            theirs = [stack.enter_context(end).fileno() for _, end in pipes]
            command = [sys.executable, "-P", "-m", "catalog.search.throughput.searcher", *map(str, theirs)]
            self.process = subprocess.Popen(command, stdin=subprocess.DEVNULL, pass_fds=theirs, process_group=0)
        self.free = [Line(end) for end, _ in pipes]
        self.last_used = time.monotonic()
        self._ended = threading.Lock()

    @property
    def busy(self) -> int:
        return LINES - len(self.free)

    def end(self) -> bool:
        """True for one caller only, since each of its searches sees it fail."""
        self.process.kill()
        self.process.wait()
        return self._ended.acquire(blocking=False)
