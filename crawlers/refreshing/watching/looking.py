"""One look at a site's sitemaps and feeds. Its requests pass through the middlewares of any crawl."""

import asyncio
from collections.abc import AsyncIterator
from datetime import UTC, datetime

from scrapy import Request

from catalog.engine.client import Engine
from catalog.history import watched
from catalog.history.runs import latest_runs
from catalog.history.watched import Entries, Seen
from catalog.index.store import Record
from crawlers.refreshing.asking import offer
from crawlers.refreshing.errand import Errand
from crawlers.refreshing.watching.changes import believable, compare, is_later
from crawlers.refreshing.watching.turns import MAX_LISTINGS, Turns
from crawlers.sources.web import reply_of, request_for
from crawlers.spiders.site import SiteSpider
from pipelines.extractors.base import ExtractionError
from pipelines.reading.fetched import Refusal, Reply
from pipelines.reading.reply import Reading, Task
from sites.config import Config
from sites.urls.scope import origin_of

MAX_MINUTES = 5
_BATCH = 1000


class Look(Errand):
    """It writes nothing before `conclude`, so a look that is killed is made again."""

    def __init__(self, engine: Engine, config: Config, name: str) -> None:
        super().__init__(engine, config, name)
        self.watch = watched.watch_of(engine, name)
        self.turns = Turns(self.watch, self.store.listings(self.earlier.finished, MAX_LISTINGS))
        self._entries: dict[str, Entries] = {}
        self._pages: dict[str, None] = {}
        self._remarks: list[str] = []

    def would_be_refused(self) -> bool:
        """A wrong password that is tried every few minutes locks the account."""
        if not (refused := self.watch.refused) or not self.site.login:
            return False
        run = latest_runs(self.engine, [self.run.site], ended=True, kind="crawl").get(self.run.site)
        return not (run and run.succeeded and run.ended and run.ended > refused)

    def note_refusal(self) -> None:
        """Nothing else of this look is saved."""
        watch = watched.watch_of(self.engine, self.run.site)
        watch.refused = datetime.now(UTC)
        watched.save(self.engine, watch, {})

    async def take_in(self, url: str, reply: Reply) -> None:
        seen = self.watch.listings[url]
        seen.quiet += 1
        try:
            reading = await self._read(reply)
        except (Refusal, ExtractionError) as error:
            if not seen.problem:
                self._remarks.append(f"{url.partition('?')[0]} tells of no changes for now. {error}")
            seen.problem = str(error)
            return
        seen.problem, seen.size = "", len(reply.file.body) if reply.file else 0
        if reading:
            seen.etag, seen.last_modified = reply.etag, reply.last_modified
            named = {each: reading.stamps.get(each, "") for each in reading.listings if self._may_follow(url, each)}
            self.turns.hear_of(seen, named)
            await asyncio.to_thread(self._compare, url, seen, reading)

    def conclude(self) -> list[str]:
        """Returns what the owner should hear."""
        if count := offer(self.engine, self.run.site, self.scope, self._pages):
            self._remarks.append(f"Refreshing what its sitemaps and feeds say has changed ({count:,}).")
        self.watch.refused = None
        watched.save(self.engine, self.watch, self._entries)
        return self._remarks

    async def _read(self, reply: Reply) -> Reading | None:
        if reply.refusal:
            raise reply.refusal
        if reply.file:
            return await self.read(Task(source=reply.file, listing=True, stamps=True))
        if reply.status != 304:
            raise Refusal("error", f"The server answered {reply.status}.")
        return None

    def _may_follow(self, index: str, sitemap: str) -> bool:
        return origin_of(index) == origin_of(sitemap) or not self.scope.is_foreign(sitemap)

    def _compare(self, url: str, seen: Seen, reading: Reading) -> None:
        before = watched.entries_of(self.engine, self.run.site, url)
        stamps = {page: reading.stamps.get(page, "") for page in reading.links}
        changes = compare(before or Entries(self.run.site), stamps)
        pages = [*self._lacking(changes.new, stamps, is_first_look=not before), *changes.changed]
        pages += changes.dropped if reading.type == "sitemap" else []  # a feed drops what is only old
        if any(page not in self._pages for page in pages):
            seen.quiet = 0
        if changes.entries.streaks:  # a 304 would hide that they have come to rest
            seen.etag = seen.last_modified = ""
        self._pages |= dict.fromkeys(pages)
        if changes.entries != before:
            self._entries[url] = changes.entries

    def _lacking(self, urls: list[str], stamps: dict[str, str], *, is_first_look: bool) -> list[str]:
        """Of pages that are new to a listing, those that the store lacks or holds in an older state."""
        unknown, older = [], []
        for start in range(0, len(urls), _BATCH):
            keys = {url: self.identity.key(self.scope.at_home(url)) for url in urls[start : start + _BATCH]}
            records = self.store.get_many(set(keys.values()))
            for url, key in keys.items():
                record = records.get(key)
                if not record or record.sweep < self.earlier.finished:
                    if not self.earlier.limit and not self.scope.refusal(self.scope.at_home(url)):
                        unknown.append(url)
                elif is_later(stamps[url], record) or (record.outcome != "indexed" and not is_first_look):
                    older.append(url)
        return believable(unknown) + believable(older)


class LookSpider(SiteSpider):
    name = "look"
    custom_settings = {"EXTENSIONS_BASE": {}, "ITEM_PIPELINES": {}, "RETRY_ENABLED": False}
    crawl: Look

    async def start(self) -> AsyncIterator[Request]:
        look = self.crawl
        try:
            async with asyncio.timeout(60 * MAX_MINUTES):
                while url := look.turns.take():
                    if not look.scope.denial(url):
                        await look.take_in(url, await self._fetch(url))
        except TimeoutError:
            look.stop()  # the others have their turn at the next look
        except Exception as error:
            look.fail(error)
        return
        yield

    async def _fetch(self, url: str) -> Reply:
        seen = self.crawl.watch.listings[url]
        known = Record(key="", url=url, etag=seen.etag, last_modified=seen.last_modified)
        request = request_for(url, known, guarded=self.crawl.scope.is_foreign(url))
        return reply_of(await self.crawler.engine.download_async(request))
