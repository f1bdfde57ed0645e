"""Is anything wrong with a site, and what should the owner do? The answers, from its latest runs."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Literal, get_args

from flask import url_for

from catalog.history.news import stored_feeds
from catalog.history.runs import Run, latest_runs
from catalog.index.generations import Generation, live_generations
from catalog.meaning.embedding import Progress, progress_by_site
from crawlers.jobs.schedule import is_scheduled
from crawlers.jobs.stopping import CANCELLED, STOPPED
from sites.site import Site
from sites.timetable import timetable
from webui.admin.formats import count, moment, without_flags
from webui.serving.context import current

LATE = timedelta(hours=1)

Tone = Literal["bad", "warn", "plain"]


@dataclass(frozen=True)
class Concern:
    tone: Tone  # the last needs nothing done
    headline: str
    detail: str
    step: str  # the text of the link
    url: str
    subject: str = ""


def of_sites(names: Collection[str]) -> dict[str, list[Concern]]:
    """The worst of each site first. The engine is asked no more often for many than for one."""
    engine, sites = current().engine, current().config.sites
    live, newest = live_generations(engine), latest_runs(engine, names)
    ended, crawls = latest_runs(engine, names, ended=True), latest_runs(engine, names, ended=True, kind="crawl")
    found: dict[str, list[Concern]] = {name: [] for name in names}
    for name, run in ended.items():
        found[name] += _of_outcome(run, live.get(name))
        if (crawl := crawls.get(name)) and not sites[name].imported:
            if crawl.id != run.id and crawl.state == "failed":
                found[name] += _of_outcome(crawl, live.get(name))
            found[name] += _of_crawl(crawl, sites[name])
            found[name] += _of_schedule(crawl, sites[name]) if newest[name].done else ()
    for name, progress in progress_by_site(engine, current().config.ranking, live.values()).items():
        if name in found:
            found[name] += _of_vectors(live[name], progress)
    return {name: sorted(each, key=_urgency) for name, each in found.items()}


def of_installation() -> list[Concern]:
    """What needs the owner's attention, anywhere."""
    by_site = of_sites(current().config.sites)
    pressing = [each for concerns in by_site.values() for each in concerns if each.tone != "plain"]
    return sorted([*pressing, *_of_news()], key=_urgency)


def _urgency(concern: Concern) -> int:
    return get_args(Tone).index(concern.tone)


def _of_outcome(run: Run, live: Generation | None) -> Iterator[Concern]:
    name, generations = run.site, url_for("admin.generations.index", name=run.site)
    searched = f"Visitors search the index of {moment(live.created)}." if live else "There is nothing to search yet."
    if run.state == "held":
        detail = f"{without_flags(run.detail)} Mend the site and crawl again, or publish it anyway."
        yield Concern("warn", f"The last {run.kind} was held", detail, "Review it", generations, name)
    elif run.detail.startswith((STOPPED, CANCELLED)):
        yield _about(run, "plain", f"The last {run.kind} was stopped", searched, "See the run")
    elif run.state == "failed":
        yield _about(run, "bad", f"The last {run.kind} failed", f"{run.detail} {searched}", "See the run")
    elif live and run.generation and live.index != run.generation:
        detail = f"{searched} The next crawl publishes the site as it then is."
        yield Concern("plain", "The site is rolled back", detail, "See the generations", generations, name)


def _of_crawl(run: Run, site: Site) -> Iterator[Concern]:
    settings = url_for("admin.settings.of_site", name=run.site)
    kept = f"for up to {site.keep_failed_days:g} days from the first failure"
    if run.unlisted and run.unlisted[0] not in run.detail:
        detail = f"{run.unlisted[0]} Its files stay in search {kept}. Mend that and crawl again."
        yield _about(run, "warn", "A share or a folder cannot be listed", detail, "See the run")
    for start in run.silent if run.state != "failed" else ():
        detail = f"Its pages stay in search {kept}. Bring it back and crawl again, or take it out of the starts."
        yield _about(run, "warn", f"{start} yields nothing", detail, "See the errors")
    if run.kept and run.state != "failed" and not (run.silent or run.unlisted):
        headline = f"{count(run.kept, 'failing page')} {'is' if run.kept == 1 else 'are'} kept from before"
        detail = f"Their last good copies stay in search {kept}, so mend the site. An example is {run.failure}"
        yield _about(run, "warn", headline, detail, "See the errors")
    if run.limit:
        detail = "Pages beyond that are not in search. Raise the limit, or deny the parts that you do not need."
        yield Concern("warn", f"The last crawl ended at {run.limit}", detail, "Open the settings", settings, run.site)
    if run.skipped:
        headline = f"{count(sum(each.urls for each in run.skipped), 'URL')} skipped, by their shape"
        detail = (
            f"URLs such as {run.skipped[0].example} add nothing to the other pages. "
            "If one should be found, `fruitless_after = 0` fetches them all."
        )
        yield _about(run, "plain", headline, detail, "See the shapes", "skipped")


def _of_schedule(crawl: Run, site: Site) -> Iterator[Concern]:
    due = timetable(site.schedule, site.timezone)(crawl.created) if is_scheduled(site) else None
    if due and datetime.now(UTC) - max(due, crawl.ended or due) > LATE:
        detail = f"It was due on {moment(due)}. The schedule runs only while `siteseek up` does."
        settings = url_for("admin.settings.of_site", name=crawl.site, _anchor="field-schedule")
        yield Concern("warn", "A crawl is overdue", detail, "See the schedule", settings, crawl.site)


def _of_vectors(live: Generation, progress: Progress) -> Iterator[Concern]:
    share = f"{progress.done:,} of {count(progress.pages, 'page')} can be found by meaning, and all by their words."
    step = "See the settings", url_for("admin.settings.of_installation", table="ranking"), live.site
    if progress.state == "limited":
        yield Concern("warn", "The site is past max_passages", f"{share} Raise that limit.", *step)
    elif progress.state == "waiting" and datetime.now(UTC) - live.created > LATE:
        yield Concern(
            "warn", "No vectors are being made", f"{share} `siteseek embed` makes them, or says why not.", *step
        )
    elif progress.state != "ready":
        yield Concern("plain", "Vectors are still to come", f"{share} They are made in the background.", *step)


def _of_news() -> Iterator[Concern]:
    web = current().config.web
    for url, feed in stored_feeds(current().engine, web.feeds).items():
        if feed.problem:
            name = next(name for name, profile in web.profiles.items() if url in profile.news)
            form = url_for("admin.profiles.edit", name=name, _anchor="field-news")
            yield Concern("warn", "The news is not up to date", feed.problem, "Open the profile", form)


def _about(run: Run, tone: Tone, headline: str, detail: str, step: str, anchor: str | None = None) -> Concern:
    url = url_for("admin.runs.watch", name=run.site, run_id=run.id, _anchor=anchor)
    return Concern(tone, headline, detail, step, url, run.site)
