"""A web server's end of its helper."""

import contextlib
import subprocess
import sys
import threading
from collections.abc import Callable
from pathlib import Path

from catalog.engine.client import Engine
from catalog.history import refreshes
from sites.config import Config
from sites.errors import SiteseekError

LOOK_SECONDS = 10  # for pages that a killed process left


class Helper:
    def __init__(self, config_file: Path) -> None:
        self._command = [sys.executable, "-P", "-m", "crawlers.refreshing.helper", str(config_file)]
        self._process: subprocess.Popen[bytes] | None = None
        self._lock = threading.Lock()

    def wake(self) -> None:
        """Start it if need be. It returns at once."""
        with self._lock:
            if not self._process or self._process.poll() is not None:
                self._process = subprocess.Popen(self._command, stdin=subprocess.PIPE, bufsize=0, process_group=0)
            assert self._process.stdin
            with contextlib.suppress(BrokenPipeError):  # it has just died, and `watch` starts another
                self._process.stdin.write(b".")

    def close(self) -> None:
        """What it was working on still waits."""
        with self._lock:
            if self._process:
                self._process.communicate()
                self._process = None

    def watch(self, config: Callable[[], Config], engine: Callable[[Config], Engine], stop: threading.Event) -> None:
        """Wake it whenever pages wait, until `stop` is set."""
        while True:
            with contextlib.suppress(SiteseekError):
                if sites_with_work(engine(now := config()), now):
                    self.wake()
            if stop.wait(LOOK_SECONDS):
                return


def sites_with_work(engine: Engine, config: Config) -> list[str]:
    return [name for name, queue in refreshes.queues(engine, config.sites.keys()).items() if queue.waiting]
