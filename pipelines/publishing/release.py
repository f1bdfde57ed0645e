"""From documents to a live generation: write, guard, swap, clean up."""

import functools
import itertools
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from typing import Any

import msgspec

from catalog.engine.client import Engine
from catalog.history.runs import Run
from catalog.index import building
from catalog.index.building import RECORD, Document, Entry
from catalog.index.generations import Generation, Size, generations_of, live_generation, new_index_name
from catalog.index.lease import Lease
from catalog.index.models import forget_models
from catalog.index.rights.carrying import carry_over
from catalog.index.swap import clean_up, previous_generation, refilter, swap
from pipelines.publishing.changes import Changes
from pipelines.publishing.guard import Excused, judged
from pipelines.publishing.guard.loss import NO_REST
from pipelines.publishing.spool import Spool
from sites.errors import SiteseekError
from sites.site import Site

# A clone keeps the words of replaced documents in its statistics, so past this share of them it is rebuilt.
MAX_DELETED_SHARE = 0.25


def release(
    lease: Lease,
    run: Run,
    documents: Iterable[Document],
    audiences: list[list[str]],
    *,
    expected: int = 0,
    site: Site | None = None,
    source: str = "",
    pushes: int = 0,
    published: datetime | None = None,
    excused: Excused = lambda key, entry: False,
    save_model: Callable[[], str] = str,
) -> None:
    """Publish these documents as the site, and set the run's state, detail, generation and counts.

    About `expected` of them will come. `save_model` is called once they have all been read, and returns the id of the
    model that they were made with.
    """
    engine = lease.engine
    live = live_generation(engine, run.site)
    news: dict[str, Any] = {"access": site.access if site else {}, "published": published, "pushes": pushes}
    draft = msgspec.structs.replace(_draft(engine, run, live, audiences, source), **news)
    save_model = functools.cache(save_model)
    with Spool(Entry, building.entries_of(engine, live) if live else ()) as old, Spool(Entry) as new:
        documents = _noting(documents, new, then=save_model)  # while the engine still indexes the last ones
        if live and (live.layout, live.audiences) == (draft.layout, audiences):
            written = _write_differences(engine, live, draft, documents, old, new)
            if written is None:
                return keep_live(lease, run, live, source=source, model=save_model(), **news)
            draft, run.written = written
        else:
            run.written = _write_all(engine, draft, documents, expected)

        draft = msgspec.structs.replace(draft, model=save_model())
        draft = _completed(draft, old, new, building.close(engine, draft), records=Size.of(_records_in(new)))
        draft = judged(engine, live, draft, old, new, excused, force=run.force)
    return _conclude(lease, run, live, draft, site)


def release_changes(
    lease: Lease, run: Run, live: Generation, changes: Changes, site: Site, excused: Excused, model: str
) -> None:
    """As `release`, without a look at the documents that stay as they are."""
    engine, (old, new) = lease.engine, (changes.old, changes.new)
    if changes.are_none:
        return keep_live(lease, run, live, model=model)
    draft = _draft(engine, run, live, live.audiences, live.source)
    draft = msgspec.structs.replace(draft, access=site.access, model=model, deletions=live.deletions + len(old))
    building.clone(engine, live, draft)
    run.written = building.write(engine, draft, changes.documents(), changes.removed)
    draft = _completed(draft, old, new, building.close(engine, draft), changes.rest, records=live.records)
    draft = judged(engine, live, draft, old, new, excused, force=run.force, rest=changes.rest)
    return _conclude(lease, run, live, draft, site)


def can_be_cloned(live: Generation, replaced: int, pages: int) -> bool:
    return live.deletions + replaced <= max(MAX_DELETED_SHARE * pages, 10)


def _draft(engine: Engine, run: Run, live: Generation | None, audiences: list[list[str]], source: str) -> Generation:
    later = (each.created + timedelta(milliseconds=1) for each in generations_of(engine, run.site))
    return Generation(
        index=new_index_name(engine, run.site),
        site=run.site,
        created=max([datetime.now(UTC), *later]),  # whatever the clocks say
        audiences=audiences,
        run=run.id,
        revision=live.revision if live else 0,
        pushes=live.pushes if live else 0,
        replaces=live.index if live else "",
        layout=building.layout(engine),
        source=source,
    )


def _conclude(lease: Lease, run: Run, live: Generation | None, draft: Generation, site: Site | None) -> None:
    before = generations_of(lease.engine, run.site)
    building.save(lease.engine, draft)
    run.generation = draft.index
    if draft.held:
        run.state, run.detail = "held", f"{draft.held} The live index is untouched. If this is intended, add --force."
        # A page that has been restricted must not stay open for as long as the guard holds.
        if live and carry_over(lease, [draft], live) != live:
            refilter(lease.engine, {run.site: site} if site else {}, only=run.site)
        _tidy(lease, run, draft, *_ways_back(before, live))
    else:
        swap(lease, live, draft, site)
        run.state = "published"
        _tidy(lease, run, *_ways_back(before, draft))


def keep_live(lease: Lease, run: Run, live: Generation, **news: Any) -> None:
    """Its pages stay as they are. `news` is for its description."""
    described = msgspec.structs.replace(live, week={} if run.force else live.week, **news)
    if described != live:
        lease.renew()
        building.save(lease.engine, described)
    run.state, run.generation = "unchanged", live.index
    _tidy(lease, run, *_ways_back(generations_of(lease.engine, run.site), live))


def _ways_back(generations: list[Generation], live: Generation | None) -> Iterator[Generation | None]:
    """The one before the live one, and the one from before a decline."""
    yield previous_generation(generations, live)
    if live and live.peak and datetime.now(UTC).date() <= live.peak.until:
        yield from (each for each in generations if each.index == live.peak.index)


def _noting(documents: Iterable[Document], entries: Spool[Entry], then: Callable[[], object]) -> Iterator[Document]:
    for document in documents:
        entries[document.key] = document.entry
        yield document
    then()


def _write_all(engine: Engine, draft: Generation, documents: Iterator[Document], expected: int) -> int:
    """The first document needs a look at the whole site, and the engine makes the index meanwhile."""
    with ThreadPoolExecutor(1) as thread:
        created = thread.submit(building.create, engine, draft, expected)
        first = list(itertools.islice(documents, 1))
        created.result()
    return building.write(engine, draft, itertools.chain(first, documents))


def _write_differences(
    engine: Engine,
    live: Generation,
    draft: Generation,
    documents: Iterable[Document],
    old: Spool[Entry],
    new: Spool[Entry],
) -> tuple[Generation, int] | None:
    """The draft and how many documents were sent to it, or None when nothing differs. Reading fills `new`."""
    with Spool(bytes) as spool:
        for document in documents:
            spool[document.key] = document.source
        if len(old) == len(new) and all(old.get(key) == entry for key, entry in new.items()):
            return None
        replaced = sum(new.get(key) != entry for key, entry in old.items())
        keys: Iterable[str] = new
        removed: Iterable[str] = ()
        if can_be_cloned(live, replaced, len(new)):
            draft = msgspec.structs.replace(draft, deletions=live.deletions + replaced)
            building.clone(engine, live, draft)
            keys, removed = (key for key in new if old.get(key) != new[key]), (key for key in old if key not in new)
        else:
            building.create(engine, draft, len(new))
        return draft, building.write(engine, draft, (Document(key, new[key], spool[key]) for key in keys), removed)


def _records_in(entries: Mapping[str, Entry]) -> Iterator[Entry]:
    return (entry for entry in entries.values() if entry.type == RECORD)


def _completed(
    draft: Generation,
    old: Mapping[str, Entry],
    new: Mapping[str, Entry],
    count: int,
    rest: Size = NO_REST,
    *,
    records: Size,
) -> Generation:
    return msgspec.structs.replace(
        draft,
        complete=True,
        pages=count,
        records=records,
        characters=rest.characters + sum(entry.characters for entry in new.values()),
        added=sum(key not in old for key in new),
        changed=sum(old.get(key, entry) != entry for key, entry in new.items()),
        removed=sum(key not in new for key in old),
    )


def _tidy(lease: Lease, run: Run, *keep: Generation | None) -> None:
    """The outcome stands whether or not this works; the next run tidies too."""
    try:
        clean_up(lease, *keep)
        forget_models(lease, generations_of(lease.engine, lease.site))
    except SiteseekError as error:
        run.note(f"Old generations were not deleted: {error}")
