"""Stop a crawl on purpose: one job, or all of them when scrapyd is shut down."""

import contextlib
from collections.abc import Iterator

from catalog.engine.client import Engine, EngineError
from catalog.history.runs import Run, end_run, get_run, get_runs, open_runs
from crawlers.crew.nodes import dismiss
from crawlers.jobs.scrapyd.client import Scrapyd
from sites.config import Config
from sites.errors import SiteseekError

STOPPED = "It was stopped. Nothing was published."
CANCELLED = "It was stopped before it began."
SHUT_DOWN = "Siteseek or its scrapyd was shut down during this run. Nothing was published."


def stop_crawl(engine: Engine, config: Config, run: Run) -> None:
    """A running job ends its run itself, within seconds. The live index stays as it is."""
    if run.done:
        return
    if not run.is_job:
        raise SiteseekError(f"This {run.kind} of {run.site} is not a scrapyd job. Stop it where it was started.")
    try:
        Scrapyd.of(config).cancel(run.id)
    finally:
        dismiss(run)
    if (latest := get_run(engine, run.id)) and latest.state == "queued":
        end_run(engine, latest, "failed", CANCELLED)


@contextlib.contextmanager
def shutting_down(engine: Engine) -> Iterator[None]:
    """Around stopping scrapyd: the runs that it cuts off say so, so that the clock can do them again."""
    ids: list[str] = []
    with contextlib.suppress(EngineError):
        ids = [run.id for run in open_runs(engine) if run.is_job]
    yield
    with contextlib.suppress(EngineError):
        for run in get_runs(engine, ids):
            if not run.done or run.state == "failed":
                end_run(engine, run, "failed", SHUT_DOWN)
