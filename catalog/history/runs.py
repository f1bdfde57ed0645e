"""Runs: one record for each time that a site was crawled or published. It is also the live view of a crawl."""

import secrets
from collections.abc import Collection
from datetime import UTC, datetime
from typing import Any, Literal

import msgspec

import es_mappings
from catalog.engine import bulk, indices, reads
from catalog.engine.client import Engine
from catalog.index.generations import live_generation
from catalog.index.lease import Holder
from sites.site import Site

KEPT_PER_SITE = 200
MOST_OPEN = 1000
LONGEST_WAIT = 7 * 24 * 3600  # seconds after which a command on another machine is taken to have died

State = Literal["queued", "running", "published", "unchanged", "held", "failed"]


class Fetch(msgspec.Struct):
    url: str
    status: int
    outcome: str
    detail: str = ""


class Skipped(msgspec.Struct):
    """URLs that a crawl spared the site."""

    shape: str  # or the rule of a preset
    urls: int
    example: str


class Crew(msgspec.Struct):
    """The [scrapyd] and [valkey] tables as JSON. They name secrets and hold none."""

    scrapyd: str
    valkey: str


class Run(msgspec.Struct, kw_only=True):
    id: str
    site: str
    settings: str  # the site's table as JSON. It names secrets and holds none
    kind: str = "crawl"  # or "reindex", "import"
    trigger: str = "command"  # or "schedule", "admin"
    force: bool = False
    full: bool = False
    own_urls: list[str] = []  # Siteseek's services by the configuration, which no page may make the browser reach
    crew: Crew | None = None  # of a crawl that spreads over several workers
    queued_by: Holder | None = None  # the command that means to carry it out; scrapyd answers for other runs
    state: State = "queued"
    phase: str = ""  # while running: "crawling" or "publishing"
    detail: str = ""  # why it failed or was held
    notes: list[str] = []  # what else the owner should know
    created: datetime
    started: datetime | None = None
    updated: datetime | None = None
    ended: datetime | None = None
    fetched: int = 0  # URLs that the site answered for, changed or not
    waiting: int = 0
    errors: int = 0
    recent: list[Fetch] = []  # the latest fetches, oldest first
    recent_errors: list[Fetch] = []
    presets: list[str] = []  # those that were applied because the pages name their software
    skipped: list[Skipped] = []  # the most URLs first
    kept: int = 0  # failing pages that keep their last good copies
    failure: str = ""  # the URL and the cause of one that failed
    silent: list[str] = []  # the starts that yielded nothing, whose pages were kept
    unlisted: list[str] = []  # the first folders and shares that could not be listed, each with its cause
    limit: str = ""  # the setting that ended the crawl early
    pages: int = 0  # in the live index
    written: int = 0  # documents sent to the new generation
    generation: str = ""

    @property
    def done(self) -> bool:
        return self.state not in ("queued", "running")

    @property
    def is_abandoned(self) -> bool:
        """Its command died before its turn came."""
        return self.state == "queued" and self.queued_by is not None and self.queued_by.is_gone

    @property
    def is_job(self) -> bool:
        """Whether scrapyd carries it out."""
        return self.kind == "crawl" and self.trigger != "command"

    @property
    def succeeded(self) -> bool:
        return self.state in ("published", "unchanged")

    @property
    def seconds(self) -> float:
        return round(((self.ended or datetime.now(UTC)) - self.started).total_seconds(), 2) if self.started else 0.0

    def site_settings(self) -> Site:
        return Site.model_validate_json(self.settings)

    def note(self, text: str) -> None:
        if text not in self.notes and len(self.notes) < 50:
            self.notes.append(text)

    def summary(self) -> dict[str, Any]:
        """What commands print with --json."""
        keys = ("site", "state", "pages", "fetched", "written", "seconds", "detail", "notes")
        return {key: getattr(self, key) for key in keys}


def _index(engine: Engine) -> str:
    return f"{engine.prefix}-runs"


def create_run(
    engine: Engine,
    name: str,
    site: Site | None,
    *,
    kind: str = "crawl",
    trigger: str = "command",
    force: bool = False,
    full: bool = False,
    own_urls: list[str] | None = None,
    crew: Crew | None = None,
) -> Run:
    """Queue a run. An import has no `site`."""
    indices.ensure(engine, _index(engine), es_mappings.load("runs"))
    run = Run(
        id=secrets.token_hex(16),
        site=name,
        settings=site.model_dump_json(exclude_defaults=True) if site else "{}",
        kind=kind,
        trigger=trigger,
        force=force,
        full=full,
        own_urls=own_urls or [],
        crew=crew,
        queued_by=Holder.this_process(kind, LONGEST_WAIT) if trigger == "command" else None,
        created=datetime.now(UTC),
    )
    save_run(engine, run)
    return run


def save_run(engine: Engine, run: Run, *, refresh: bool = True) -> None:
    run.updated = datetime.now(UTC)
    engine.request("PUT", f"/{_index(engine)}/_doc/{run.id}", run, params={"refresh": refresh})


def end_run(engine: Engine, run: Run, state: State, detail: str = "") -> None:
    mark_ended(engine, run, state, detail)
    save_run(engine, run)


def mark_ended(engine: Engine, run: Run, state: State, detail: str) -> None:
    """Without saving it. A run that was cut off after its swap has published, whatever else is said of it."""
    run.state, run.detail, run.phase, run.waiting, run.ended = state, detail, "", 0, datetime.now(UTC)
    live = live_generation(engine, run.site)
    run.pages = live.pages if live else 0
    if state == "failed" and live and live.run == run.id:
        run.state, run.detail, run.generation = "published", "", live.index
        run.note("It was cut off after it had published. The next run deletes the old generations.")


def mark_overruled(engine: Engine, run_id: str, pages: int) -> None:
    """The generation of this held run has been made live."""
    if (run := get_run(engine, run_id)) and run.state == "held":
        run.state, run.detail, run.pages = "published", "", pages
        run.note("The guard held it, and it was published anyway.")
        save_run(engine, run)


def get_run(engine: Engine, run_id: str) -> Run | None:
    return next(iter(get_runs(engine, [run_id])), None)


def get_runs(engine: Engine, ids: Collection[str]) -> list[Run]:
    found = reads.get_many(engine, _index(engine), ids, missing_ok=True)
    return [msgspec.convert(source, Run) for source in found.values()]


def recent_runs(engine: Engine, site: str | None = None, limit: int = 20, *, unfinished: bool = False) -> list[Run]:
    """Newest first."""
    filters: list[dict[str, Any]] = [{"term": {"site": site}}] if site else []
    if unfinished:
        filters.append({"terms": {"state": ["queued", "running"]}})
    return [msgspec.convert(hit["_source"], Run) for hit in _newest(engine, filters, size=limit)]


def open_runs(engine: Engine, site: str | None = None) -> list[Run]:
    """Those whose end is not recorded. Some may have died."""
    return recent_runs(engine, site, MOST_OPEN, unfinished=True)


def latest_runs(engine: Engine, sites: Collection[str], *, ended: bool = False, kind: str = "") -> dict[str, Run]:
    """The newest run of each of these sites, or the newest that has ended, without its lists of fetches."""
    filters: list[dict[str, Any]] = [{"terms": {"site": list(sites)}}]
    if kind:
        filters.append({"term": {"kind": kind}})
    if ended:
        filters.append({"exists": {"field": "ended"}})
    source = {"excludes": ["recent", "recent_errors"]}
    hits = _newest(engine, filters, size=min(len(sites), 10_000) or 1, collapse={"field": "site"}, _source=source)
    return {hit["_source"]["site"]: msgspec.convert(hit["_source"], Run) for hit in hits}


def forget_runs(engine: Engine, site: str, keep: int = KEPT_PER_SITE) -> None:
    old = _newest(engine, [{"term": {"site": site}}], **{"from": keep, "size": 5000, "_source": False})
    if old:
        bulk.send(engine, _index(engine), [bulk.delete(hit["_id"]) for hit in old])
        indices.refresh(engine, _index(engine))


def _newest(engine: Engine, filters: list[dict[str, Any]], **options: Any) -> list[dict[str, Any]]:
    body = {"query": {"bool": {"filter": filters}}, "sort": [{"created": "desc"}], **options}
    found = reads.search_if_present(engine, _index(engine), body)
    return found["hits"]["hits"] if found else []
