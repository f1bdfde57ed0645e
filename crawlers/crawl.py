"""One crawl of one site: the state that the spider, the middlewares and the pipeline share."""

import asyncio
from collections.abc import Awaitable, Iterable
from typing import TYPE_CHECKING, TypeVar

from catalog.engine.client import Engine
from catalog.history.runs import Run
from catalog.index.store import Record, Store, Sweeps
from crawlers.fetching.plain import user_agent
from crawlers.fetching.readers import Readers
from crawlers.frontier.endless import EndlessSpaces
from crawlers.frontier.facts import Facts
from crawlers.frontier.visits import CUT_OFF, Finding, Visit
from crawlers.frontier.waiting import Frontier
from crawlers.sources.base import Source
from crawlers.sources.listed import source_for
from pipelines.reading.fetched import Refusal, Reply
from pipelines.reading.recording import Recorder
from pipelines.reading.reply import Reading, Task
from pipelines.scoping import scope_of
from sites.urls.identity import Identity

if TYPE_CHECKING:
    from crawlers.crew.frontier import SharedFrontier
    from crawlers.crew.member import Member

Result = TypeVar("Result")


class Crawl:
    def __init__(self, engine: Engine, run: Run, *, joins: bool = False) -> None:
        """With `joins`, this process helps with a run that began in another."""
        self.engine, self.run, self.joins = engine, run, joins
        self.site = run.site_settings()
        self.store = Store(engine, run.site)
        self.scope = scope_of(self.site)
        self.identity = Identity(self.site)
        self.facts = Facts()
        self.member: Member | None = None
        self.frontier = self._shared_frontier() if run.crew else Frontier(self.site)
        self.endless = EndlessSpaces(self.site.endless_after)
        self.user_agent = user_agent(self.site)
        self.max_bytes = int(self.site.max_megabytes * 2**20)
        self.recorder = Recorder(self.scope, self.read, full=run.full, force=run.force)
        self.sources: dict[str, Source] = {  # besides the web
            folder.start: source_for(folder, self.scope, self._records_from_before, self._note_unlisted)
            for folder in self.scope.folders
        }
        self.earlier = Sweeps()  # the store's state before this crawl
        self.probes: dict[str, str] = {}  # the status that each web start gives for an unknown address
        self.facts.listen("probe", self.probes.__setitem__)
        self.error: BaseException | None = None
        self._readers = Readers(self.site)
        self._stopped = False
        self._waits: set[asyncio.Timeout] = set()

    def _shared_frontier(self) -> "SharedFrontier":
        from crawlers.crew.frontier import SharedFrontier
        from crawlers.crew.member import Member

        self.member = Member(self.engine.prefix, self.run, self.site, self.facts)
        return SharedFrontier(self.site, self.member)

    def _records_from_before(self) -> Iterable[Record]:
        return self.store.records(self.earlier.finished)

    def _note_unlisted(self, cause: str) -> None:
        self.run.note(cause)
        self.run.unlisted = [*self.run.unlisted, cause][:10]

    @property
    def sweep(self) -> int:
        return self.earlier.latest + 1

    async def read(self, task: Task) -> Reading:
        return await self.unless_stopped(self._readers.read(task))

    async def find(self, visit: Visit, reply: Reply, known: Record | None = None) -> Finding:
        phrases = bool(reply.file) and self.endless.watches(visit)
        return Finding(visit, *await self.recorder.draft(visit, reply, self.sweep, known, phrases=phrases))

    def stored(self, keys: Iterable[str]) -> None:
        self.frontier.stored(keys)

    def forget_urls(self) -> None:
        """Once nothing more is fetched: publishing needs the memory."""
        self.frontier.forget()
        self.endless = EndlessSpaces(self.site.endless_after)

    def fail(self, error: BaseException) -> None:
        """End the crawl, and publish nothing. The first error is the one that the owner reads."""
        self.error = self.error or error
        self.stop()

    def stop(self, limit: str = "") -> None:
        """Request nothing more, and give up whatever is waiting in `unless_stopped`."""
        self.frontier.close(limit)
        if not self._stopped:
            self._stopped = True
            for wait in self._waits:
                wait.reschedule(0)

    async def unless_stopped(self, work: Awaitable[Result]) -> Result:
        """Wrap every long wait in this, so that Ctrl-C and max_minutes take effect at once."""
        try:
            async with asyncio.timeout(0 if self._stopped else None) as wait:
                self._waits.add(wait)
                try:
                    return await work
                finally:
                    self._waits.discard(wait)
        except TimeoutError:
            if wait.expired():
                raise Refusal("error", CUT_OFF) from None
            raise
