"""The loop of `up`: take in edits, keep the services running, start the crawls that are due, and show them."""

import contextlib
import logging
import time
from collections.abc import Callable

from catalog.engine.client import Engine
from catalog.engine.connect import connect
from catalog.index.generations import live_generations
from crawlers.jobs.schedule import Clock, is_scheduled
from sites.config import Config
from sites.errors import SiteseekError
from sites.following import Follower
from siteseek.example import ExampleService
from siteseek.supervisor.board import Board
from siteseek.supervisor.keeper import Keeper
from siteseek.supervisor.rules import Rules
from siteseek.supervisor.services import EngineService, ScrapydService, WebService
from siteseek.supervisor.watcher import Watcher
from siteseek.terminal import say, show

logger = logging.getLogger(__name__)

TICK_SECONDS = 0.5


class Supervisor:
    def __init__(self, config: Config, web: WebService) -> None:
        self.config, self._web = config, web
        # Connecting raises for a secret or a CA file that is missing.
        self._file = Follower(config, say, check=lambda edit: edit == config or connect(edit.engine, start=False))
        self._keepers = [Keeper(service) for service in (EngineService(), ExampleService(), ScrapydService(), web)]
        self._board, self._watcher, self._rules = Board(), Watcher(), Rules()
        self._trouble = ""
        self._announced = ""
        self._connect()

    def run(self, on_ready: Callable[[Engine, Config, str], None]) -> None:
        """Runs until it is interrupted. A failure to start is raised; later ones are reported and tried again."""
        self._web.clear_the_way(self.config)  # a busy port is reported now, not after a download
        with contextlib.ExitStack() as stack:
            for keeper in self._keepers:
                stack.callback(keeper.stop)
            stack.callback(self._watcher.stop)
            stack.callback(self._rules.stop)
            stack.callback(self._farewell)
            for keeper in self._keepers:
                keeper.start(self.config)
            on_ready(self._engine, self.config, self._web.url)
            self._mention_unscheduled()
            while True:
                self._tick()
                time.sleep(TICK_SECONDS)

    def _tick(self) -> None:
        try:
            self._take_edits()
            if self._tend():
                self._announce()
                self._show_crawls()
                self._rules.tick(self._engine, self.config)
                self._watcher.tick(self._engine, self.config)
            self._trouble = ""
        except Exception as error:  # the loop outlives any one failure
            if str(error) != self._trouble:
                logger.error("%s", error, exc_info=not isinstance(error, SiteseekError))
            self._trouble = str(error)

    def _tend(self) -> bool:
        """False while the engine is down. The others wait for it."""
        for keeper in self._keepers:
            if keeper.tend(self.config) and keeper.service is not self._web:
                self._clock.redo_cut_off()
            if not self._keepers[0].running:
                return False
        return True

    def _take_edits(self) -> None:
        before, config = self.config, self._file.current()
        self.config = config
        if config is not before and config != before:
            say(f"Applied the edit of {config.path}.")
        if config.engine != before.engine:
            self._connect()

    def _connect(self) -> None:
        self._engine = connect(self.config.engine, start=False)
        self._clock = Clock(self._engine)

    def _show_crawls(self) -> None:
        ended = self._board.update(self._engine, self._clock.tick(self.config))
        if any(run.kind != "reindex" or run.state == "published" for run in ended):
            self._rules.look_again()
        if any(run.state == "published" for run in ended) and self._board.is_empty:
            say(f"Ready: {self._announced}")  # the first mention has scrolled away by now

    def _announce(self) -> None:
        if (page := f"{self.config.web.public_url or self._web.url}/search") != self._announced:
            show(f"Search page: {page}")
            self._announced = page

    def _mention_unscheduled(self) -> None:
        live = live_generations(self._engine)
        for name, site in self.config.sites.items():
            if name not in live and site.start and not site.imported and not is_scheduled(site):
                say(f'{name} has no index, and its schedule is "never". `siteseek crawl {name}` makes one.')
        if not self.config.sites:
            say(f"{self.config.path} lists no sites. Add one there, or run `siteseek up URL`.")

    def _farewell(self) -> None:
        with contextlib.suppress(OSError):  # the terminal may be gone
            self._board.close()
            if self._announced:
                say("Stopping.")
