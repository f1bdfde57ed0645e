"""Publish a few records now, as the next revision of the live generation. It needs no crawl, and works during one."""

import contextlib
from collections.abc import Collection, Iterator, Sequence
from datetime import UTC, datetime

import msgspec

from catalog.engine.client import Engine
from catalog.index import building, hidden, overruling, revisions
from catalog.index.generations import Generation, generations_of, live_generation
from catalog.index.lease import Lease
from catalog.index.models import ModelLost, forget_models
from catalog.index.store import Record, Store
from catalog.index.swap import refilter
from pipelines.publishing.changes import Changes
from pipelines.publishing.guard import judged
from pipelines.publishing.inventory import Inventory
from pipelines.publishing.model.keeping.tables import Tables
from pipelines.scoping import scope_of
from sites.site import Site
from sites.urls.access import Access


def publish_records(
    engine: Engine, name: str, site: Site, records: Sequence[Record], *, force: bool = False
) -> dict[str, str]:
    """Store these records, and add, change or remove their pages. Searches show that when this returns.

    Each has its content, and one whose outcome is not "indexed" removes its page. Returns, by key, why some are
    stored and not published. If this is cut off, call it again.
    """
    store = Store(engine, name)
    with revisions.writing(engine, name, "refresh") as lease:
        store.ensure()
        sweeps = store.sweeps()
        lease.renew()
        overruling.write(store, sweeps, records)
        news = [each for each in records if not each.failure or (each.outcome == "error" and not sweeps.open_since)]
        if not (cause := _publish(lease, site, news, force)):
            return {}
        pages = [record for record in news if record.outcome == "indexed"]
        if 0 < len(pages) < len(news) and not _publish(lease, site, pages, force):
            news = [record for record in news if record.outcome != "indexed"]
        lease.renew()
        return dict.fromkeys((record.key for record in news), cause)


def tidy(engine: Engine, name: str) -> None:
    """Delete what earlier revisions left in the store. Nobody need wait for this."""
    with revisions.writing(engine, name, "refresh") as lease:
        forget_models(lease, generations_of(engine, name))


@contextlib.contextmanager
def kept_inventory(engine: Engine, site: Site, generation: Generation) -> Iterator[Inventory | None]:
    """From its model. None if it has none, or if that was made by another release or for other identities."""
    if generation.layout != building.layout(engine) or not (tables := Tables.of(engine, generation)):
        yield None
        return
    with tables:
        store = Store(engine, generation.site)
        inventory = Inventory(tables, scope_of(site, store.sweeps().moves), store.get)
        inventory.hidden = hidden.read(engine).keys_under(site)
        inventory.access.append(Access(generation.access or {}, site.default_documents))  # only a publish lifts a rule
        yield inventory if tables.settled("identity", list[object], list) == hidden.identity_rules(site) else None


def judged_in_place(
    engine: Engine, live: Generation, changes: Changes, *, force: bool = False, is_meant: bool = False
) -> Generation:
    """Its description after the changes, with the guard's verdict. A loss that `is_meant` does not count as one."""

    def texts(keys: Collection[str]) -> dict[str, str]:
        return {key: building.text_of(msgspec.json.decode(changes.document(key).source)) for key in keys}

    size, old, new = msgspec.structs.asdict(changes.size), changes.old, changes.new
    revised = msgspec.structs.replace(live, deletions=live.deletions + len(old), **size)
    today = msgspec.structs.replace(revised, created=datetime.now(UTC))
    verdict = judged(
        engine, live, today, old, new, lambda *_: is_meant, force=force, rest=changes.rest, new_texts=texts
    )
    return msgspec.structs.replace(revised, week=verdict.week, held=live.held if is_meant else verdict.held)


def _publish(lease: Lease, site: Site, records: Sequence[Record], force: bool) -> str:
    """Returns why they cannot be published, or ""."""
    engine, name = lease.engine, lease.site
    if not records:
        return ""
    if not (live := live_generation(engine, name)) or (live.pushes and not live.model):
        return f"{name} has no live index yet. Its first crawl publishes the page."
    if any(record.audience and sorted(record.audience) not in map(sorted, live.audiences) for record in records):
        return f"{name} was published for other roles than it has now. Run `siteseek crawl {name}`."
    with contextlib.suppress(ModelLost), kept_inventory(engine, site, live) as inventory:
        if inventory:
            return _revise(lease, site, live, inventory, records, force)
    return f"The live index of {name} was made by another release, or under other rules. Run `siteseek crawl {name}`."


def _revise(
    lease: Lease, site: Site, live: Generation, inventory: Inventory, records: Sequence[Record], force: bool
) -> str:
    engine = lease.engine
    if not (records := [record for record in records if not inventory.knows(record)]):
        return ""
    inventory.add(records)
    inventory.tables.drift += len(records)
    with Changes(engine, live, inventory, inventory.hidden) as changes:
        if (revised := judged_in_place(engine, live, changes, force=force)).held:
            return f"{revised.held} The live index keeps it. If this is intended, add --force."
        model = inventory.tables.save(engine, live.site)
        revised = msgspec.structs.replace(revised, revision=live.revision + 1, model=model)
        revisions.revise(lease, revised, changes.present, changes.documents(), changes.removed)
        if inventory.hidden or any(b'"unavailable_after"' in each.source for each in changes.documents()):
            refilter(engine, {live.site: site}, only=live.site)
    return ""
