"""Follow edits of `deny`, `roles` and `access` without waiting for a crawl."""

import sys

from catalog.engine.client import Engine
from catalog.index.door import visible_generations
from catalog.index.swap import refilter
from pipelines.takedown.link_text import may_be_reindexed
from sites.config import Config
from sites.urls.access import stricter
from siteseek.supervisor.process import ServerProcess
from siteseek.terminal import say


class Rules:
    """Searches obey them at once. The aliases do from here, and a reindex parts the pages that `access` has parted."""

    def __init__(self) -> None:
        self._followed: Config | None = None
        self._behind: list[str] = []
        self._process: ServerProcess | None = None

    def look_again(self) -> None:
        """After a run, which has published by the rules that it was started with."""
        self._followed = None

    def tick(self, engine: Engine, config: Config) -> None:
        if self._followed is not config:
            refilter(engine, config.sites)
            ruled = {name: site for name, site in config.sites.items() if site.access and not site.imported}
            self._behind = [
                name
                for name, view in visible_generations(engine, ruled, None).items()
                if view.narrowing
                and not stricter(view.access or {}, ruled[name].access)  # the owner says when to widen
            ]
            self._followed = config
        if self._process and not self._process.failure():
            return
        self.stop()
        if self._behind and may_be_reindexed(engine, name := self._behind.pop()):
            args = [sys.executable, "-P", "-m", "siteseek", "reindex", name, "--config", str(config.path)]
            self._process = ServerProcess("The reindex", args, config.engine.data / "reindex.pid", on_output=say)

    def stop(self) -> None:
        if self._process:
            self._process.stop()
            self._process = None
