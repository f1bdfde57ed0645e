"""A crawl's life on each worker of a crew.

The process that the run began in leads: it holds the lease, calls the workers in, and publishes. If it falls silent,
the board names another, which takes the lease over. The lease decides: whoever has lost it can change nothing.
"""

import asyncio
import logging
import time

import msgspec
from scrapy.crawler import Crawler

from catalog.engine.client import EngineError
from catalog.history.runs import get_run
from catalog.index.lease import Lease, LeaseLost, holder_of
from crawlers.crew.board import BoardError
from crawlers.crew.nodes import recruit, workers_of
from crawlers.jobs.begin_and_end import describe
from crawlers.jobs.crawling.lead import Lead
from crawlers.jobs.crawling.lifecycle import Lifecycle
from crawlers.jobs.crawling.tally import Tally, total
from crawlers.login.failure import LoginFailed
from sites.errors import SiteseekError

logger = logging.getLogger(__name__)

LEASE = 4  # times the silence: long enough for a successor to be named
WAIT_SECONDS = 0.05


class CrewLifecycle(Lifecycle):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        assert self.crawl.member
        self._member = self.crawl.member
        self._founder = self._leading = not self.crawl.joins
        self._aboard = False
        self._recruiting: asyncio.Task[None] | None = None

    async def start(self) -> None:
        if self._founder:
            await asyncio.to_thread(self.lead.begin, self._lease())
            await self._member.found(self.crawl.earlier)
            self._recruiting = asyncio.create_task(self._recruit())
        elif earlier := await self._member.join():
            self.crawl.earlier = earlier
        else:
            raise SiteseekError("The crawl had ended before this worker's turn came.")
        self._aboard = True

    def _lease(self, *, inherited: bool = False) -> Lease:
        run, seconds = self.crawl.run, LEASE * self._member.settings.silence
        return Lease(self.crawl.engine, run.site, run.kind, seconds, crew=run.id, inherited=inherited)

    async def _recruit(self) -> None:
        for problem in await asyncio.to_thread(recruit, self.crawl.engine, self.crawl.run):
            self.crawl.run.note(problem)

    async def check(self) -> None:
        member, crawl = self._member, self.crawl
        if lost := bool(self.lead.lease and self.lead.lease.lost):
            await member.flush()  # to hear whether a successor has it
        if member.error:
            crawl.fail(member.error)
        elif member.standing.phase == "gone":
            crawl.fail(BoardError(f"Valkey at {member.board.url} lost this crawl. Was it restarted, or is it full?"))
        elif member.standing.failure:
            crawl.fail(SiteseekError(member.standing.failure))
        elif self._leading and not member.leads:
            self._step_down()
        elif lost:
            await super().check()
        elif member.leads and not self._leading and not crawl.error:
            await self._step_up()
        elif member.standing.limit == "max_minutes":
            crawl.stop()

    def _step_down(self) -> None:
        if self.lead.lease:
            self.lead.lease.abandon()
        self.lead, self._leading = Lead(self.crawl), False

    async def _step_up(self) -> None:
        try:
            await asyncio.to_thread(self.lead.succeed, self._lease(inherited=True))
        except SiteseekError as error:
            self.crawl.fail(error)
        else:
            self._leading = True
            self.crawl.run.note(f"The leading worker fell silent, and {self._member.name} took its place.")

    async def report(self) -> None:
        self._say_tally()
        await self._member.flush()
        if self._leading and self._member.leads:
            self.show(self._total())
            await asyncio.to_thread(self.lead.save_progress)

    def _say_tally(self) -> None:
        self.tally.notes = self.crawl.run.notes
        self._member.say("tally", msgspec.json.encode(self.tally).decode())

    def _total(self) -> Tally:
        return total([msgspec.json.decode(tally, type=Tally) for tally in self._member.tallies] or [self.tally])

    async def end(self) -> None:
        if self._recruiting:
            await self._recruiting
        if self._aboard:
            await self._wait_for_the_crew()
        await self._member.leave()
        if self._leading and await asyncio.to_thread(self._keep_lease):
            self._note_absent_workers()
            await self.finish(self._total())
        elif self._founder:
            await asyncio.to_thread(self._wait_for_the_run)
        else:
            logger.info("This worker fetched %d URLs. %s", self.tally.fetched, self.crawl.error or "")

    async def _wait_for_the_crew(self) -> None:
        """Nothing is published, and the lease is not given up, while a worker may still write to the store.

        The others wait too, in case one of them must lead. One that has failed leaves its URLs to the rest.
        """
        member, crawl = self._member, self.crawl
        if crawl.error and not self._leading:
            crawl.run.note(f"The worker {member.name} left early. {describe(crawl.error)}")
        self._say_tally()
        if crawl.error and (self._leading or isinstance(crawl.error, LoginFailed)):
            member.say("fail", describe(crawl.error))
        while not crawl.error or self._leading:
            member.say("rest")
            await member.flush()
            if not self._leading and member.standing.phase == "gone":
                return  # the lead has sealed the board and cleared it
            await self.check()
            if member.error or member.standing.phase in ("sealed", "gone"):
                await member.flush()  # a lead that was named just now has not seen the tallies
                return
            await asyncio.sleep(WAIT_SECONDS)

    def _keep_lease(self) -> bool:
        """Whether the end of the run is this process's to record."""
        try:
            if self.lead.lease:
                self.lead.lease.end_sharing()
        except LeaseLost:
            return False
        except EngineError as error:
            self.crawl.error = self.crawl.error or error
        return True

    def _note_absent_workers(self) -> None:
        asked, came = len(workers_of(self.crawl.run)), len(self._member.tallies) - 1
        if 0 <= came < asked and not self.crawl.error:
            self.crawl.run.note(f"{came} of the {asked} workers took part. Their job logs say why the rest did not.")

    def _wait_for_the_run(self) -> None:
        """The command reports the run's end, whoever brings it about."""
        crawl = self.crawl
        while (holder := holder_of(crawl.engine, crawl.run.site)) and holder.purpose == crawl.run.kind:
            if (run := get_run(crawl.engine, crawl.run.id)) is None or run.done:
                break
            time.sleep(10 * WAIT_SECONDS)
        crawl.run = get_run(crawl.engine, crawl.run.id) or crawl.run
