"""Where each site stands: its generations, its runs and its next crawl."""

from datetime import datetime

import msgspec

from catalog.engine.client import Engine
from catalog.history.runs import Run, recent_runs
from catalog.index.generations import Generation, generations_of, live_generation
from catalog.meaning.embedding import Progress, progress_of
from crawlers.jobs.dead_jobs import as_it_stands
from crawlers.jobs.schedule import next_run_time
from sites.config import Config


class SiteStatus(msgspec.Struct):
    site: str
    live: Generation | None
    generations: list[Generation]  # newest first
    runs: list[Run]  # newest first
    next_crawl: datetime | None  # while `siteseek up` runs
    vectors: Progress | None  # of the live generation, unless search by meaning is off


def site_status(engine: Engine, config: Config, name: str, runs: int = 5) -> SiteStatus:
    latest = [as_it_stands(engine, run) for run in recent_runs(engine, name, runs)]
    generations = [generation for generation in generations_of(engine, name) if generation.complete]
    live, due = live_generation(engine, name), next_run_time(engine, config, name)
    return SiteStatus(name, live, generations, latest, due, progress_of(engine, config.ranking, live))
