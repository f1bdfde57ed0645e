"""The clock. A site's next crawl follows from its last run, which the engine keeps, so the clock stores nothing:
however many times were missed while Siteseek was down, the site is simply due, once."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from catalog.engine.client import Engine
from catalog.history.runs import Run, create_run, recent_runs
from catalog.index.generations import live_generations
from catalog.index.lease import SiteBusy
from crawlers.jobs import queueing
from crawlers.jobs.dead_jobs import DIED, NEVER_BEGAN, fail
from crawlers.jobs.scrapyd.client import ScrapydError
from crawlers.jobs.stopping import SHUT_DOWN
from sites.config import Config
from sites.site import Site
from sites.timetable import timetable

MOST_QUEUED = 50  # further sites that are due wait their turn here
SCRAPYD_PATIENCE = timedelta(minutes=10)  # then a crawl that scrapyd does not take counts as failed
REDO_PAUSE = timedelta(hours=1)  # a crawl may itself be what brings the engine down


def next_run_time(engine: Engine, config: Config, name: str) -> datetime | None:
    """When `up` next crawls the site. A time in the past means at once, and None never."""
    site = config.site(name)
    if not is_scheduled(site):
        return None
    last = _last_crawl(engine, name)
    return timetable(site.schedule, site.timezone)(last.created) if last else datetime.now(UTC)


def is_scheduled(site: Site) -> bool:
    return bool(site.start) and not site.imported and site.schedule != "never"


def _last_crawl(engine: Engine, name: str) -> Run | None:
    """Its last run of any kind will do when it has had no crawl for a long time."""
    runs = recent_runs(engine, name)
    return next((run for run in runs if run.kind == "crawl"), runs[-1] if runs else None)


@dataclass
class _Plan:
    site: Site
    due: datetime | None
    owed: bool = False  # due whatever the schedule says


class Clock:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._config: Config | None = None
        self._plans: dict[str, _Plan] = {}
        self._refused_since: datetime | None = None
        self._redone: datetime | None = None

    def redo_cut_off(self) -> None:
        """For when the engine or scrapyd is back: look at every site again, as at the start."""
        if not self._redone or datetime.now(UTC) - self._redone > REDO_PAUSE:
            self._config, self._plans, self._redone = None, {}, datetime.now(UTC)

    def tick(self, config: Config) -> list[Run]:
        """Start what is due, and return the runs that have not ended."""
        unfinished = queueing.unfinished_runs(self._engine, config)
        busy = {run.site for run in unfinished}
        if config is not self._config:
            self._plan(config, busy)
        now = datetime.now(UTC)
        due = sorted((plan.due, name) for name, plan in self._plans.items() if plan.due and plan.due <= now)
        for name in [name for _, name in due if name not in busy][: max(MOST_QUEUED - len(unfinished), 0)]:
            if run := self._start(config, name):
                unfinished.append(run)
        return unfinished

    def _plan(self, config: Config, busy: set[str]) -> None:
        """A site that is new or edited is crawled at once if it has no index, or if its last run was cut off."""
        live = live_generations(self._engine)
        self._plans = {name: plan for name, plan in self._plans.items() if config.sites.get(name) == plan.site}
        for name, site in config.sites.items():
            if name not in self._plans and is_scheduled(site):
                last = _last_crawl(self._engine, name)
                cut_off = last is not None and last.detail.startswith((DIED, NEVER_BEGAN, SHUT_DOWN))
                self._plans[name] = _Plan(site, datetime.now(UTC), name not in busy and (cut_off or name not in live))
        self._config = config

    def _start(self, config: Config, name: str) -> Run | None:
        plan = self._plans[name]
        if not plan.owed:
            plan.due = next_run_time(self._engine, config, name)  # a crawl by hand may have moved it
            if not plan.due or plan.due > datetime.now(UTC):
                return None
        try:
            run = queueing.start_crawl(self._engine, config, name, trigger="schedule")
        except SiteBusy:
            return None
        except ScrapydError as error:
            self._refused_since = self._refused_since or datetime.now(UTC)
            if datetime.now(UTC) - self._refused_since < SCRAPYD_PATIENCE:
                raise
            run = create_run(self._engine, name, plan.site, trigger="schedule")
            fail(self._engine, run, str(error))
        else:
            self._refused_since = None
        plan.owed = False
        return run
