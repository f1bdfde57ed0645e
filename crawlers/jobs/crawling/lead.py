"""What one process does for a whole crawl: hold the lease, number the sweep, publish, and end the run. It blocks."""

import contextlib
import logging

import msgspec

from catalog.engine.client import EngineError
from catalog.history.runs import save_run
from catalog.index import overruling
from catalog.index.lease import Lease
from catalog.index.revisions import sole_writer
from crawlers.crawl import Crawl
from crawlers.jobs.begin_and_end import begin, conclude
from crawlers.jobs.crawling.tally import Tally
from crawlers.jobs.webhook import notify
from pipelines.doubts.settling import Verdicts, settle
from pipelines.publishing.publish import NothingToPublish, publish
from sites.errors import SiteseekError

logger = logging.getLogger(__name__)


class Lead:
    def __init__(self, crawl: Crawl) -> None:
        self._crawl, self._stack = crawl, contextlib.ExitStack()
        self.lease: Lease | None = None

    def begin(self, lease: Lease | None = None) -> None:
        crawl = self._crawl
        self.lease = begin(crawl.engine, crawl.run, self._stack, lease)
        crawl.store.ensure()
        with sole_writer(self.lease):
            crawl.earlier = crawl.store.sweeps()
            if crawl.earlier.open_since:
                overruling.put_back(crawl.store)
            opened = crawl.earlier.open_since or crawl.sweep
            crawl.store.save_sweeps(msgspec.structs.replace(crawl.earlier, latest=crawl.sweep, open_since=opened))

    def succeed(self, lease: Lease) -> None:
        """Go on for a lead that died."""
        self.lease = self._stack.enter_context(lease)

    def save_progress(self) -> None:
        with contextlib.suppress(EngineError):  # the store's writer decides whether the engine is lost
            save_run(self._crawl.engine, self._crawl.run, refresh=False)

    def finish(self, tally: Tally) -> None:
        crawl, run = self._crawl, self._crawl.run
        if tally.start_failed and not tally.answered:
            crawl.error = crawl.error or SiteseekError(f"No page could be fetched. {tally.start_problem}")
        with self._stack:
            try:
                if self.lease and not self.lease.lost:
                    silent = self._judge(self.lease, tally) if not crawl.error else crawl.earlier.silent
                    with sole_writer(self.lease):
                        overruling.put_back(crawl.store)
                        self._close_sweep(self.lease, silent, all_is_well=not tally.kept)
                        if not crawl.error:
                            publish(self.lease, run, crawl.site)
            except NothingToPublish as error:
                crawl.error = SiteseekError(f"{error} {tally.start_problem}".strip())
            except Exception as error:
                crawl.error = crawl.error or error
            conclude(crawl.engine, run, crawl.error)
        logger.info("%s is %s: %d pages, %d written. %s", run.site, run.state, run.pages, run.written, run.detail)
        notify(run)

    def _judge(self, lease: Lease, tally: Tally) -> list[str]:
        """Settle the replies that are in doubt, and fail a run of failures. Returns the starts that yielded nothing."""
        crawl, run, verdicts = self._crawl, self._crawl.run, Verdicts()
        if run.force:
            return []
        if crawl.earlier.latest:
            lease.renew()
            since = None if crawl.frontier.limit else crawl.earlier.finished
            tally.add(verdicts := settle(crawl.store, crawl.scope, crawl.sweep, since))
            tally.show_in(run)
        if tally.nearly_all_failed:
            crawl.error = SiteseekError(f"Nothing was published: {tally.failures}")
        elif tally.kept:
            run.note(f"Failing pages keep their last good copies for a time (keep_failed_days). {tally.failures}")
        return sorted(verdicts.silent)

    def _close_sweep(self, lease: Lease, silent: list[str], *, all_is_well: bool) -> None:
        crawl, limit = self._crawl, self._crawl.frontier.limit
        sweeps = msgspec.structs.replace(crawl.earlier, latest=crawl.sweep, open_since=0, silent=silent)
        crawl.run.silent = silent
        if not crawl.error:
            sweeps.finished, sweeps.moves, sweeps.limit = crawl.sweep, crawl.scope.moves, limit
            honest = {start for start, status in crawl.probes.items() if status in ("404", "410")}
            changed = crawl.probes.keys() if all_is_well or crawl.run.force else set()
            sweeps.honest = sorted((set(sweeps.honest) - changed) | honest)
            if limit:
                crawl.run.limit = limit
                crawl.run.note(f"The crawl ended at {limit}, with {len(crawl.frontier):,} URLs still waiting.")
            crawl.run.phase = "publishing"
            save_run(crawl.engine, crawl.run, refresh=False)
        lease.renew()
        crawl.store.save_sweeps(sweeps)
