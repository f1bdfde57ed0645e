"""The process that refreshes pages for a web server, which must not load Scrapy. It stays, so the next page is quick.

Any byte on its standard input makes it look at the lists, and the end of that input ends it.
"""

import asyncio
import logging
import os
import signal
import sys
from pathlib import Path

from catalog.engine.connect import connect
from catalog.index.lease import SiteBusy
from crawlers.refreshing.waking import LOOK_SECONDS, sites_with_work
from crawlers.refreshing.working import Worker, in_a_reactor
from pipelines.publishing.revising import tidy
from sites.config import Config, load_config
from sites.errors import SiteseekError
from sites.following import Follower

logger = logging.getLogger(__name__)

TIDY_AFTER_SECONDS = 5
SITES_AT_ONCE = 4


class _Service:
    def __init__(self, config_file: Path) -> None:
        self._file = Follower(load_config(config_file), logger.error)
        self._engine = connect(self._file.current().engine, start=False)
        self._woken, self._turns = asyncio.Event(), asyncio.Semaphore(SITES_AT_ONCE)
        self._serving: dict[str, asyncio.Task[None]] = {}
        self._untidy: set[str] = set()

    async def run(self, worker: Worker) -> None:
        asyncio.get_running_loop().add_reader(0, self._hear)
        while True:
            self._woken.clear()
            if (config := self._file.current()).engine != self._engine.settings:
                self._engine = connect(config.engine, start=False)
            try:
                for name in await asyncio.to_thread(sites_with_work, self._engine, config):
                    if name not in self._serving:
                        self._serving[name] = asyncio.create_task(self._serve(worker, config, name))
                try:
                    await asyncio.wait_for(self._woken.wait(), TIDY_AFTER_SECONDS if self._untidy else None)
                except TimeoutError:
                    await asyncio.to_thread(tidy, self._engine, self._untidy.pop())
            except SiteseekError as error:
                logger.error("%s", error)
                await asyncio.sleep(LOOK_SECONDS)

    def _hear(self) -> None:
        if not os.read(0, 4096):
            os.killpg(0, signal.SIGKILL)
        self._woken.set()

    async def _serve(self, worker: Worker, config: Config, name: str) -> None:
        try:
            async with self._turns:
                await worker.serve(self._engine, config, name)
            self._untidy.add(name)
        except SiteBusy:
            await asyncio.sleep(0.2)
        except SiteseekError as error:
            logger.error("Pages of %s still wait to be refreshed: %s", name, error)
            await asyncio.sleep(LOOK_SECONDS)
        finally:
            del self._serving[name]
            self._woken.set()


if __name__ == "__main__":
    in_a_reactor(_Service(Path(sys.argv[1])).run)
