"""Queue a crawl, for the command that asks or as a job of scrapyd. Scrapy is not imported."""

from catalog.engine.client import Engine
from catalog.engine.connect import own_urls
from catalog.history.runs import Crew, Run, create_run, open_runs
from catalog.index.lease import Lease, SiteBusy, holder_of
from crawlers.jobs.dead_jobs import HANDOVER, fail, survivors
from crawlers.jobs.scrapyd.client import Scrapyd, ScrapydError, job_arguments
from sites.config import Config


def queue_crawl(
    engine: Engine, config: Config, name: str, *, full: bool = False, force: bool = False, trigger: str = "command"
) -> Run:
    """Record a run with all that its process needs from the configuration."""
    site = config.sites_to_crawl([name])[name]
    crew = Crew(config.scrapyd.model_dump_json(), config.valkey.model_dump_json()) if site.spread else None
    return create_run(engine, name, site, trigger=trigger, full=full, force=force, own_urls=own_urls(config), crew=crew)


def start_crawl(
    engine: Engine, config: Config, name: str, *, full: bool = False, force: bool = False, trigger: str = "admin"
) -> Run:
    """Queue a crawl. If one that does as much is queued or running, return that one instead.

    Raises SiteBusy during any other job on the site, and ScrapydError if scrapyd cannot take jobs.
    """
    config.sites_to_crawl([name])
    scrapyd = Scrapyd.of(config)
    scrapyd.check()
    # This lease makes the look and the queueing one step. Of two who ask at once, the second finds the first's run.
    with Lease(engine, name, "queueing of a crawl", HANDOVER.total_seconds(), part="queue", waits=True):
        for other in unfinished_runs(engine, config, name):
            if other.kind == "crawl" and other.full >= full and other.force >= force:
                return other
            raise SiteBusy(f"{name} is busy: its {other.kind} is {other.state}. Wait until that ends, or stop it.")
        if holder := holder_of(engine, name):
            raise SiteBusy(f"{name} is busy: its {holder.purpose} is running. Wait until that ends.")
        run = queue_crawl(engine, config, name, trigger=trigger, full=full, force=force)
    try:
        scrapyd.schedule(run.id, job_arguments(engine, run), urgent=trigger != "schedule")
    except ScrapydError as error:
        fail(engine, run, str(error))
    return run


def unfinished_runs(engine: Engine, config: Config, site: str | None = None) -> list[Run]:
    """The runs that are running, or wait in scrapyd. One whose process has died is ended as failed on the way."""
    return survivors(engine, config, [run for run in open_runs(engine, site) if run.state == "running" or run.is_job])
