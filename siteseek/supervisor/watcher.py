"""Start the looks at sitemaps and feeds as they fall due."""

import sys
import time

from catalog.engine.client import Engine
from catalog.index.store import Store
from crawlers.jobs.schedule import is_scheduled
from sites.config import Config
from siteseek.supervisor.process import ServerProcess
from siteseek.terminal import say


class Watcher:
    def __init__(self) -> None:
        self._looked: dict[str, float] = {}
        self._process: ServerProcess | None = None

    def tick(self, engine: Engine, config: Config) -> None:
        if self._process and not self._process.failure():
            return
        self.stop()
        now = time.monotonic()
        minutes = {name: site.watch_minutes for name, site in config.sites.items() if is_scheduled(site)}
        due = [name for name, each in minutes.items() if each and now - self._looked.setdefault(name, now) >= 60 * each]
        self._looked |= dict.fromkeys(due, now)
        if names := [name for name in due if _has_listings(Store(engine, name))]:
            args = [sys.executable, "-P", "-m", "crawlers.refreshing.watching", str(config.path), *names]
            self._process = ServerProcess("The look", args, config.engine.data / "watcher.pid", on_output=say)

    def stop(self) -> None:
        if self._process:
            self._process.stop()
            self._process = None


def _has_listings(store: Store) -> bool:
    finished = store.sweeps().finished
    return bool(finished and store.listings(finished, 1))
