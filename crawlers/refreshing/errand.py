"""A crawl that is no run: it is not stored, and does not take the site's lease."""

from datetime import UTC, datetime

import msgspec

from catalog.engine.client import Engine
from catalog.engine.connect import own_urls
from catalog.history.runs import Run
from crawlers.crawl import Crawl
from sites.config import Config


class Errand(Crawl):
    """It goes on from the site's latest crawl, and blocks while it reads that from the store."""

    def __init__(self, engine: Engine, config: Config, name: str, *, force: bool = False) -> None:
        settings = config.sites_to_crawl([name])[name].model_dump_json(exclude_defaults=True)
        run = Run(id="", site=name, settings=settings, force=force, created=datetime.now(UTC))
        run.own_urls = own_urls(config)
        super().__init__(engine, run)
        # It resumes no crawl: a page that one has just fetched may have changed since.
        self.earlier = msgspec.structs.replace(self.store.sweeps(), open_since=0)
        for start, target in self.earlier.moves:
            self.scope.follow_start(start, target)

    @property
    def sweep(self) -> int:
        return self.earlier.latest
