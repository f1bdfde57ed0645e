"""Where each site stands: its generations, its runs and its next crawl."""

from datetime import datetime

import msgspec

from catalog.engine.client import Engine
from catalog.history.runs import Run, credit_swap, get_run, recent_runs
from catalog.index.generations import Generation, generations_of, live_generation
from catalog.index.lease import holder_of
from crawlers.jobs.schedule import next_run_time
from sites.config import Config


class SiteStatus(msgspec.Struct):
    site: str
    live: Generation | None
    generations: list[Generation]  # newest first
    runs: list[Run]  # newest first
    next_crawl: datetime | None  # while `siteseek up` runs


def site_status(engine: Engine, config: Config, name: str, runs: int = 5) -> SiteStatus:
    latest = [_checked(engine, run) for run in recent_runs(engine, name, runs)]
    generations = [generation for generation in generations_of(engine, name) if generation.complete]
    return SiteStatus(name, live_generation(engine, name), generations, latest, next_run_time(engine, config, name))


def _checked(engine: Engine, run: Run) -> Run:
    """A run that was killed could not record that itself."""
    if run.state == "running" or run.is_abandoned:
        is_held = holder_of(engine, run.site) is not None
        run = get_run(engine, run.id) or run
        if run.is_abandoned or (run.state == "running" and not is_held):
            run.state, run.ended, run.detail = "failed", run.updated, "Its process ended before the run did."
            credit_swap(engine, run)
    return run
