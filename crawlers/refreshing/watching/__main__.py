"""One look at each of some sites: CONFIG SITE... `up` runs this, so that Scrapy takes no memory between looks."""

import asyncio
import sys
from pathlib import Path

from catalog.engine.connect import connect
from crawlers.refreshing.working import Worker, in_a_reactor
from sites.config import load_config
from sites.errors import SiteseekError

SITES_AT_ONCE = 4


async def _look_at_all(worker: Worker) -> None:
    from crawlers.login.failure import LoginFailed
    from crawlers.refreshing.watching.looking import Look, LookSpider

    config = load_config(Path(sys.argv[1]))
    engine, turns = connect(config.engine, start=False), asyncio.Semaphore(SITES_AT_ONCE)

    async def look_at(name: str) -> None:
        async with turns:
            try:
                look = await asyncio.to_thread(Look, engine, config, name)
                if await asyncio.to_thread(look.would_be_refused):
                    return
                await worker.crawl(LookSpider, look)
                remarks = await asyncio.to_thread(look.conclude)
            except SiteseekError as error:
                remarks = [f"Its sitemaps and feeds were not looked at. {error}"]
                if isinstance(error, LoginFailed) and not error.passing:
                    await asyncio.to_thread(look.note_refusal)
                    remarks.append("To spare the account, the next look waits for a crawl that succeeds.")
        for remark in remarks:
            print(f"{name}: {remark}", flush=True)

    await asyncio.gather(*map(look_at, sys.argv[2:]))


if __name__ == "__main__":
    in_a_reactor(_look_at_all)
