"""What a long-running process follows while it runs: the configuration file, and the engine that it names."""

import logging
from pathlib import Path

from catalog.engine.client import Engine
from catalog.engine.connect import VisitorsEngine
from catalog.search.throughput.repeats import Repeats
from catalog.search.throughput.searchers import Searchers
from crawlers.refreshing.indexnow import IndexNow
from crawlers.refreshing.waking import Helper
from sites.config import Config, load_config
from sites.following import Follower

log = logging.getLogger(__name__)


class Service:
    """Shared by all threads. It holds nothing that a restart would lose."""

    def __init__(self, path: Path | None = None) -> None:
        self._file = Follower(load_config(path), log.error)
        self._engine = VisitorsEngine()
        self.searchers, self.repeats = Searchers(), Repeats()
        self.refresher, self.indexnow = Helper(self.config.path), IndexNow()

    @property
    def config(self) -> Config:
        """The file as it is now, or its last good version while it has a mistake."""
        return self._file.current()

    def engine(self, config: Config) -> Engine:
        return self._engine.of(config)
