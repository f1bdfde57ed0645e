"""What a long-running process follows while it runs: the configuration file, and the engine that it names."""

import logging
from collections.abc import Mapping
from pathlib import Path

from catalog.engine.client import Engine
from catalog.engine.connect import VisitorsEngine
from catalog.index.door import View
from catalog.index.swap import refilter
from catalog.search.throughput.repeats import Repeats
from catalog.search.throughput.searchers import Searchers
from crawlers.refreshing.indexnow import IndexNow
from crawlers.refreshing.waking import Helper
from sites.config import Config, load_config
from sites.errors import SiteseekError
from sites.following import Follower

log = logging.getLogger(__name__)


class Service:
    """Shared by all threads. It holds nothing that a restart would lose."""

    def __init__(self, path: Path | None = None) -> None:
        self._file = Follower(load_config(path), log.error)
        self._engine = VisitorsEngine()
        self.searchers, self.repeats = Searchers(), Repeats()
        self._narrowed: dict[str, tuple[str, int]] = {}
        self.refresher, self.indexnow = Helper(self.config.path), IndexNow()

    @property
    def config(self) -> Config:
        """The file as it is now, or its last good version while it has a mistake."""
        return self._file.current()

    def engine(self, config: Config) -> Engine:
        return self._engine.of(config)

    def narrow_aliases(self, engine: Engine, config: Config, views: Mapping[str, View]) -> None:
        """The public alias obeys a narrower `access` when searches do, even where `up` does not run."""
        for name, view in views.items():
            if view.narrowing and self._narrowed.get(name) != (view.index, view.narrowing):
                self._narrowed[name] = view.index, view.narrowing
                try:
                    refilter(engine, config.sites, only=name)
                except SiteseekError as error:
                    log.error("The public alias still shows pages of %s that `access` restricts. %s", name, error)
