"""Crawls as scrapyd jobs: start one, stop one, read its log, and notice one that died. Scrapy is not imported."""

import contextlib
import re
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta

from catalog.engine.client import Engine, EngineError
from catalog.engine.connect import own_urls
from catalog.history.runs import Crew, Run, create_run, end_run, get_run, get_runs, recent_runs
from catalog.index.lease import Lease, SiteBusy, holder_of
from crawlers.crew.nodes import dismiss
from crawlers.jobs.scrapyd.client import Scrapyd, ScrapydError, job_arguments
from pipelines import webhook
from sites.config import Config
from sites.errors import SiteseekError

DIED = "Its process ended before the run did. Nothing was published. The job's log may say why."
NEVER_BEGAN = "Its job ended, or scrapyd lost it, before the crawl began. Its log or scrapyd's may say why."
SHUT_DOWN = "Siteseek or its scrapyd was shut down during this run. Nothing was published."
CANCELLED = "It was stopped before it began."

HANDOVER = timedelta(seconds=90)  # the longest that a run may be queued before scrapyd knows of it
MOST_UNFINISHED = 1000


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
    # No site has a dot in its name. This second lease makes the look and the queueing one step.
    with Lease(engine, f"{name}.queue", "queueing of a crawl", seconds=HANDOVER.total_seconds()):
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


def stop_crawl(engine: Engine, config: Config, run: Run) -> None:
    """A running job ends its run itself, within seconds. The live index stays as it is."""
    if run.done:
        return
    if not is_job(run):
        raise SiteseekError(f"This {run.kind} of {run.site} is not a scrapyd job. Stop it where it was started.")
    try:
        Scrapyd.of(config).cancel(run.id)
    finally:
        dismiss(run)
    if (latest := get_run(engine, run.id)) and latest.state == "queued":
        end_run(engine, latest, "failed", CANCELLED)


def job_log(config: Config, run: Run) -> str:
    """The end of the job's log; nothing for a run that was no job, or whose log has expired."""
    return Scrapyd.of(config).log(run.id) if is_job(run) else ""


def is_job(run: Run) -> bool:
    return run.kind == "crawl" and run.trigger != "command"


def unfinished_runs(engine: Engine, config: Config, site: str | None = None) -> list[Run]:
    """The runs that are running, or wait in scrapyd. One whose process has died is ended as failed on the way."""
    runs = recent_runs(engine, site, MOST_UNFINISHED, unfinished=True)
    runs = [run for run in runs if run.state == "running" or is_job(run)]
    try:
        jobs = Scrapyd.of(config).jobs() if any(run.state == "queued" for run in runs) else None
    except ScrapydError:
        jobs = None  # nothing can be said of its queue
    alive = []
    for run in runs:
        if run.state == "running":
            cause = "" if holder_of(engine, run.site) else DIED
        elif jobs is None or jobs.get(run.id) in ("pending", "running"):
            cause = ""
        else:
            cause = NEVER_BEGAN if run.id in jobs or datetime.now(UTC) - run.created > HANDOVER else ""
        # A job records its end before it lets go, so a second look tells one that ended from one that died.
        latest = get_run(engine, run.id) if cause else run
        if latest and cause and latest.state == run.state:
            fail(engine, latest, cause + _last_error(config, latest))
        elif latest and not latest.done:
            alive.append(latest)
    return alive


@contextlib.contextmanager
def shutting_down(engine: Engine) -> Iterator[None]:
    """Around stopping scrapyd: the runs that it cuts off say so, so that the clock can do them again."""
    ids: list[str] = []
    with contextlib.suppress(EngineError):
        ids = [run.id for run in recent_runs(engine, None, MOST_UNFINISHED, unfinished=True) if is_job(run)]
    yield
    with contextlib.suppress(EngineError):
        for run in get_runs(engine, ids):
            if not run.done or run.state == "failed":
                end_run(engine, run, "failed", SHUT_DOWN)


def _last_error(config: Config, run: Run) -> str:
    """The last line of the last trace in a dead job's log, to add to its cause."""
    with contextlib.suppress(ScrapydError):
        if errors := re.findall(r"^[\w.]+(?:Error|Exception|Down): .*", job_log(config, run), re.MULTILINE):
            return f" The last error there: {errors[-1][:500]}"
    return ""


def fail(engine: Engine, run: Run, cause: str) -> None:
    end_run(engine, run, "failed", cause)
    webhook.notify(run)
