"""The frame around every run: take the lease, record the run, and end it whatever happens."""

import contextlib
import logging
import sqlite3
from collections.abc import Callable
from datetime import UTC, datetime

from catalog.engine.client import Engine, EngineError
from catalog.history.runs import Run, end_run, forget_runs, open_runs, save_run
from catalog.index.lease import Lease
from catalog.index.revisions import sole_writer
from crawlers.jobs.dead_jobs import end_if_dead
from sites.errors import SiteseekError

logger = logging.getLogger(__name__)


def begin(engine: Engine, run: Run, stack: contextlib.ExitStack, lease: Lease | None = None) -> Lease:
    """Take the lease until `stack` closes. Any other run of the site that claims to be running has died."""
    run.started = datetime.now(UTC)
    lease = stack.enter_context(lease or Lease(engine, run.site, run.kind))
    for other in open_runs(engine, run.site):
        if other.id != run.id:
            end_if_dead(engine, other, orphaned=other.state == "running")
    run.state, run.phase = "running", "crawling" if run.kind == "crawl" else "publishing"
    save_run(engine, run)
    return lease


def conclude(engine: Engine, run: Run, error: BaseException | None = None) -> None:
    """Record the end. If the engine is down, `run` still says what happened."""
    if error is not None:
        run.state, run.detail = "failed", describe(error)
    try:
        end_run(engine, run, run.state, run.detail)
        forget_runs(engine, run.site)
    except EngineError as failure:
        run.note(f"The end of this run was not recorded: {failure}")


def describe(error: BaseException) -> str:
    if isinstance(error, SiteseekError):
        return str(error)
    if isinstance(error, KeyboardInterrupt):
        return "It was interrupted."
    if isinstance(error, OSError | sqlite3.OperationalError):
        return f"{error}. Check the disk and the folder for temporary files."
    logger.error("Unexpected error", exc_info=error)
    return f"An unexpected error: {type(error).__name__}: {error}"


def carry_out(engine: Engine, run: Run, work: Callable[[Lease], object]) -> Run:
    """The whole frame, for a run that only publishes. A failure is in its state; an unexpected one is raised too."""
    with contextlib.ExitStack() as stack:
        try:
            work(stack.enter_context(sole_writer(begin(engine, run, stack))))
        except BaseException as error:
            conclude(engine, run, error)
            if not isinstance(error, SiteseekError | OSError):
                raise
        else:
            conclude(engine, run)
    return run
