"""What happens when a job dies. It cannot record that itself, so whoever looks at its run next does."""

import contextlib
import re
from collections.abc import Mapping
from datetime import UTC, datetime, timedelta

from catalog.engine.client import Engine
from catalog.history.runs import Run, end_run, get_run, mark_ended
from catalog.index.lease import holder_of
from crawlers.jobs.scrapyd.client import JobState, Scrapyd, ScrapydError, job_log
from crawlers.jobs.webhook import notify
from sites.config import Config

DIED = "Its process ended before the run did. Nothing was published."
NEVER_BEGAN = "Its job ended, or scrapyd lost it, before the crawl began."

HANDOVER = timedelta(seconds=90)  # the longest that a run may be queued before scrapyd knows of it


def end_if_dead(engine: Engine, run: Run, *, orphaned: bool = False) -> Run:
    """`orphaned`: the caller knows that no process has the run, since it holds the lease or saw the process end."""
    run, cause = _examine(engine, run, orphaned=orphaned)
    if cause:
        fail(engine, run, cause)
    return run


def survivors(engine: Engine, config: Config, runs: list[Run]) -> list[Run]:
    """Those that go on. The dead are ended, with what scrapyd knows of them."""
    jobs = None
    with contextlib.suppress(ScrapydError):  # then nothing can be said of its queue
        jobs = Scrapyd.of(config).jobs() if any(run.state == "queued" for run in runs) else None
    examined = [_examine(engine, run, jobs=jobs) for run in runs]
    for run, cause in examined:
        if cause:
            fail(engine, run, cause + _clue(config, run))
    return [run for run, _ in examined if not run.done]


def as_it_stands(engine: Engine, run: Run) -> Run:
    """To show. It records nothing, and so leaves the death to a process that has the webhook's variable."""
    run, cause = _examine(engine, run)
    if cause:
        mark_ended(engine, run, "failed", cause)
        run.ended = run.updated
    return run


def fail(engine: Engine, run: Run, cause: str) -> None:
    """End a run that has no process to do so."""
    end_run(engine, run, "failed", cause)
    notify(run)


def _examine(
    engine: Engine, run: Run, *, orphaned: bool = False, jobs: Mapping[str, JobState] | None = None
) -> tuple[Run, str]:
    """The run's latest record, and the cause of its death if it has died."""
    if run.done:
        return run, ""
    if orphaned or run.is_abandoned or (run.state == "running" and not holder_of(engine, run.site)):
        cause = DIED
    elif run.state == "queued" and jobs is not None and _is_lost(run, jobs.get(run.id)):
        cause = NEVER_BEGAN
    else:
        return run, ""
    # A job records its end before it lets go, so a second look tells one that went on from one that died.
    latest = get_run(engine, run.id) or run
    went_on = latest.done or (latest.state != run.state and not orphaned)
    return latest, "" if went_on else cause


def _is_lost(run: Run, job: JobState | None) -> bool:
    return job == "finished" if job else datetime.now(UTC) - run.created > HANDOVER


def _clue(config: Config, run: Run) -> str:
    """The last line of the last trace in a dead job's log."""
    with contextlib.suppress(ScrapydError):
        if errors := re.findall(r"^[\w.]+(?:Error|Exception|Down): .*", job_log(config, run), re.MULTILINE):
            return f" The last error in its log: {errors[-1][:500]}"
    return " Its log or scrapyd's may say why." if run.is_job else ""
