"""Publish a site from its store: the few records that have changed, or else the whole of it."""

import contextlib
import functools
import itertools
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from importlib.metadata import version

from catalog.engine.client import Engine
from catalog.history.runs import Run
from catalog.index import building, hidden, overruling, pushed, revisions
from catalog.index.building import Document
from catalog.index.generations import Generation, generations_of, live_generation
from catalog.index.lease import Lease
from catalog.index.models import ModelLost
from catalog.index.store import Store
from pipelines.publishing.changes import Changes, take_changes
from pipelines.publishing.guard.excuses import Excuses
from pipelines.publishing.inventory import Inventory
from pipelines.publishing.model.keeping.tables import Tables
from pipelines.publishing.model.learning import learn
from pipelines.publishing.model.site_model import page_of
from pipelines.publishing.pushed import adopt, catch_up, documents
from pipelines.publishing.release import can_be_cloned, keep_live, release, release_changes
from pipelines.scoping import scope_of
from sites.errors import SiteseekError
from sites.site import Site
from sites.urls.access import Access

# How long `why` can still say that nothing links to a page any more.
UNREACHED_RECORDS_STAY = timedelta(days=30)
# The model is learned again once this share of the site's records have changed, and at any change to a small site.
MAX_DRIFT, SMALL_SITE = 0.1, 500
MAX_CHANGES = 5000  # in one publish, since memory holds something for each


class NothingToPublish(SiteseekError):
    """The site has no page, and no live index either."""


def publish(lease: Lease, run: Run, site: Site) -> None:
    """Publish what the latest finished crawl reached, and set the run's state. It needs the sole writer."""
    engine, store = lease.engine, Store(lease.engine, run.site)
    if not (sweeps := store.sweeps()).finished and site.start:
        raise SiteseekError(f"No crawl of {run.site} has finished here yet. Run `siteseek crawl {run.site}`.")
    if sweeps.open_since:
        overruling.put_back(store)
    if live := live_generation(engine, run.site):
        live = catch_up(lease, site, live)[0]
    elif not site.start and not pushed.latest(store):
        run.state, run.detail = (
            "unchanged",
            f"It has no start, and no record yet. `siteseek push {run.site} FILE` adds some.",
        )
        return
    store.refresh()
    publisher = _Publisher(lease, run, site, store)
    is_as_before = live and live.source == publisher.source and run.kind == "crawl" and not run.full
    if not (live and is_as_before and publisher.publish_changes(live)):
        publisher.publish_whole(live)
    if run.succeeded and sweeps.finished > 1:
        store.forget(sweeps.finished, datetime.now(UTC) - UNREACHED_RECORDS_STAY)
    if live := live_generation(engine, run.site):
        live = catch_up(lease, site, live)[0]  # with the pushes that came meanwhile
        if live.pushes:
            pushed.forget_deleted(store, min(each.pushes for each in generations_of(engine, run.site)))


def publish_pushed(engine: Engine, name: str, site: Site) -> str:
    """Bring every record that has been stored into search. Returns why that has to wait, or ""."""
    with revisions.writing(engine, name, "push") as lease:
        live, store = live_generation(engine, name), Store(engine, name)
        if not live or not live.crawled.pages:
            run = Run(id="", site=name, settings="", kind="reindex", created=datetime.now(UTC))
            publisher = _Publisher(lease, run, site, store)
            if not live or live.source != publisher.source:
                publisher.publish_records_alone(live)
                return run.detail
        return catch_up(lease, site, live)[1]


class _Publisher:
    def __init__(self, lease: Lease, run: Run, site: Site, store: Store) -> None:
        self._lease, self._engine, self._run, self._site, self._store = lease, lease.engine, run, site, store
        self._sweeps, self._pushes = store.sweeps(), pushed.latest(store)
        self._scope = scope_of(site, self._sweeps.moves)
        self._hidden = hidden.read(lease.engine).keys_under(site)
        grounds = version("siteseek"), building.layout(lease.engine), site.model_dump_json(), self._sweeps.moves
        self.source = building.digest(repr((grounds, sorted(self._hidden))).encode())

    def publish_changes(self, live: Generation) -> bool:
        """False, with nothing done, if they are not few or the kept model has drifted."""
        if not (tables := Tables.of(self._engine, live)):
            return False
        allowed = int(MAX_DRIFT * live.crawled.pages) if live.crawled.pages >= SMALL_SITE else 0
        with tables, contextlib.ExitStack() as stack:
            try:
                inventory = self._inventory(tables)
                count = take_changes(
                    self._store, self._sweeps.finished, inventory, min(allowed - tables.drift, MAX_CHANGES)
                )
                if count is None or inventory.audiences != live.audiences:
                    return False
                changes = stack.enter_context(Changes(self._engine, live, inventory)) if count else None
            except ModelLost:
                return False
            tables.drift += count
            if tables.drift > allowed or (changes and not can_be_cloned(live, len(changes.old), changes.size.pages)):
                return False
            if changes:
                model, excuses = tables.save(self._engine, live.site), self._excuses(inventory)
                release_changes(self._lease, self._run, live, changes, self._site, excuses, model)
            else:
                keep_live(self._lease, self._run, live)
        return True

    def publish_whole(self, live: Generation | None) -> None:
        """Learn the model and make each page. `release` writes, guards and swaps."""
        name = self._run.site
        with Tables() as tables:
            inventory = self._inventory(tables)
            inventory.cover(pushed.present(self._store, content=False) if self._pushes else ())
            inventory.add(self._store.records(self._sweeps.finished, content=True))
            if not any(inventory) and self._site.start and not (live and live.crawled.pages):
                raise NothingToPublish("No page could be indexed.")
            tables.settled("identity", list[object], lambda: hidden.identity_rules(self._site))
            # Not before the first document is asked for: the engine makes the new index meanwhile.
            model = functools.cache(lambda: learn(name, inventory)[0])
            pages = (page_of(key, inventory.record(key), model()) for key in inventory)
            release(
                self._lease,
                self._run,
                itertools.chain(map(building.document_of, filter(None, pages)), self._records(inventory.access)),
                inventory.audiences,
                expected=sum(1 for _ in inventory) + (live.records.pages if live else 0),
                site=self._site,
                source=self.source,
                pushes=self._pushes,
                excused=self._excuses(inventory),
                save_model=lambda: tables.save(self._engine, model().site),
            )
            for part in sorted(inventory.access[0].unused):
                self._run.note(f'The access rule "{part}" matches no page. Check its spelling.')

    def publish_records_alone(self, live: Generation | None) -> None:
        """For a site without a live page. A crawl may be filling its store."""
        if live:
            adopt(self._engine, self._site, live)
            self._pushes = pushed.latest(self._store)
        if self._pushes:
            audiences, site = [self._site.audience] if self._site.audience else [], self._site
            records = self._records([Access(site.access, site.default_documents)])
            release(self._lease, self._run, records, audiences, site=site, source=self.source, pushes=self._pushes)

    def _records(self, rules: list[Access]) -> Iterator[Document]:
        if self._pushes:
            yield from documents(self._run.site, self._site, pushed.present(self._store), rules)

    def _inventory(self, tables: Tables) -> Inventory:
        inventory = Inventory(tables, self._scope, self._store.get)
        inventory.hidden = self._hidden
        return inventory

    def _excuses(self, inventory: Inventory) -> Excuses:
        return Excuses(self._store, self._sweeps, self._scope, inventory)
