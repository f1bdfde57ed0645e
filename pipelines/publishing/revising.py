"""Publish a few records now, as the next revision of the live generation. It needs no crawl, and works during one."""

import contextlib
from collections.abc import Collection, Sequence
from datetime import UTC, datetime

import msgspec

from catalog.engine.client import Engine
from catalog.index import building, hidden, overruling, revisions
from catalog.index.building import Document
from catalog.index.generations import Generation, Size, generations_of, live_generation
from catalog.index.lease import Lease
from catalog.index.models import ModelLost, forget_models
from catalog.index.store import Record, Store
from catalog.index.swap import refilter
from pipelines.publishing.guard import judged
from pipelines.publishing.model import keeping
from pipelines.publishing.model.site_model import page_of
from pipelines.scoping import scope_of
from sites.site import Site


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


def _publish(lease: Lease, site: Site, records: Sequence[Record], force: bool) -> str:
    """Returns why they cannot be published, or ""."""
    engine, name = lease.engine, lease.site
    if not records:
        return ""
    if not (live := live_generation(engine, name)):
        return f"{name} has no live index yet. Its first crawl publishes the page."
    if any(record.audience and sorted(record.audience) not in map(sorted, live.audiences) for record in records):
        return f"{name} was published for other roles than it has now. Run `siteseek crawl {name}`."
    if live.layout == building.layout(engine):
        with contextlib.suppress(ModelLost):
            if model := keeping.load(engine, live):
                scope, made = scope_of(site, Store(engine, name).sweeps().moves), {}
                for record in records:
                    is_page = (record.kind, record.outcome) == ("page", "indexed") and not scope.refusal(record.url)
                    page = page_of(record.key, record, model) if is_page else None
                    made[record.key] = building.document_of(page) if page else None
                return _revise(lease, site, live, made, force)
    return f"The live index of {name} is from another release, or an import. Run `siteseek crawl {name}`."


def _revise(lease: Lease, site: Site, live: Generation, made: dict[str, Document | None], force: bool) -> str:
    engine = lease.engine
    old = revisions.present(engine, live, made.keys())
    before = {key: each.entry for key, each in old.items()}
    after = {key: each for key, each in made.items() if each}
    documents = [each for key, each in after.items() if before.get(key) != each.entry]
    if not (removed := before.keys() - after.keys()) and not documents:
        return ""
    rest = Size(live.pages - len(before), live.characters - sum(each.characters for each in before.values()))
    new = {key: each.entry for key, each in after.items()}
    revised = msgspec.structs.replace(
        live,
        revision=live.revision + 1,
        source="",
        pages=rest.pages + len(new),
        characters=rest.characters + sum(each.characters for each in new.values()),
        deletions=live.deletions + len(removed) + sum(each.key in old for each in documents),
    )

    def texts(keys: Collection[str]) -> dict[str, str]:
        return {key: building.text_of(msgspec.json.decode(after[key].source)) for key in keys}

    today = msgspec.structs.replace(revised, created=datetime.now(UTC))
    verdict = judged(engine, live, today, before, new, lambda *_: False, force=force, rest=rest, new_texts=texts)
    if verdict.held:
        return f"{verdict.held} The live index keeps it. If this is intended, add --force."
    revisions.revise(lease, msgspec.structs.replace(revised, week=verdict.week), old, documents, removed)
    if hidden.read(engine).entries or any(b'"unavailable_after"' in each.source for each in documents):
        refilter(engine, {lease.site: site}, only=lease.site)
    return ""
