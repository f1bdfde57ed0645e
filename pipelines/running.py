"""The frame around every job that publishes: take the lease, record the run, and end it whatever happens."""

import contextlib
import logging
import sqlite3
from collections.abc import Iterator
from datetime import UTC, datetime

from catalog.engine.client import Engine, EngineError
from catalog.history.runs import Run, end_run, forget_runs, recent_runs, save_run
from catalog.index.generations import live_generation
from catalog.index.lease import Lease
from pipelines.webhook import notify
from sites.errors import SiteseekError

logger = logging.getLogger(__name__)


def begin(engine: Engine, run: Run, stack: contextlib.ExitStack, lease: Lease | None = None) -> Lease:
    """Take the lease until `stack` closes. Any other run of the site that claims to be running has died."""
    run.started = datetime.now(UTC)
    lease = stack.enter_context(lease or Lease(engine, run.site, run.kind))
    for other in recent_runs(engine, run.site, unfinished=True):
        if (other.state == "running" or other.is_abandoned) and other.id != run.id:
            end_run(engine, other, "failed", "Its process ended before the run did. Nothing was published.")
            if other.kind == "crawl":
                notify(other)
    run.state, run.phase = "running", "crawling" if run.kind == "crawl" else "publishing"
    save_run(engine, run)
    return lease


def conclude(engine: Engine, run: Run, error: BaseException | None = None) -> None:
    """Record the end. If the engine is down, `run` still says what happened."""
    if error is not None:
        run.state, run.detail = "failed", describe(error)
    try:
        live = live_generation(engine, run.site)
        run.pages = live.pages if live else 0
        end_run(engine, run, run.state, run.detail)
        forget_runs(engine, run.site)
    except EngineError as failure:
        run.ended = run.ended or datetime.now(UTC)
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


@contextlib.contextmanager
def running(engine: Engine, run: Run) -> Iterator[Lease]:
    """An error inside ends the run as failed, and is raised again."""
    with contextlib.ExitStack() as stack:
        try:
            yield begin(engine, run, stack)
        except BaseException as error:
            conclude(engine, run, error)
            raise
        conclude(engine, run)
