"""Bring pushed records into a generation.

The site model has no say in them: a record keeps its title, loses no template, and is a copy of nothing. One that has
the URL of a crawled page stands in its place for as long as it is there.
"""

import contextlib
import functools
import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import msgspec

from catalog.content import Block, Content, pack, unpack
from catalog.engine import reads
from catalog.engine.client import Engine
from catalog.fields.layout import currency_key
from catalog.index import building, hidden, pushed, revisions, swap
from catalog.index.building import RECORD, Document
from catalog.index.generations import Generation, Size
from catalog.index.lease import Lease
from catalog.index.models import ModelLost
from catalog.index.page import Page
from catalog.index.pushed import Pushed
from catalog.index.store import Store
from pipelines.fields.values import column_key, values_of
from pipelines.publishing.changes import Changes
from pipelines.publishing.revising import judged_in_place, kept_inventory
from pipelines.publishing.titles import title_of
from pipelines.scoping import scope_of
from sites.audience import OPEN, audience_of, both
from sites.site import Site
from sites.urls.access import Access
from sites.urls.scope import Scope

MAX_AT_ONCE, MAX_BYTES_AT_ONCE = 5000, 16 * 2**20  # in one revision, which searches see whole
_OPENING = 80  # characters that stand for a title


def documents(name: str, site: Site, records: Iterable[Pushed], rules: Sequence[Access]) -> Iterator[Document]:
    for record in records:
        content = unpack(record.content)
        values = values_of(site, record.url, content)
        page = Page(
            key=record.key,
            site=name,
            url=record.url,
            title=title_of(record.url, content, ()) if content.title else _opening(content),
            content=content,
            date=content.date or None,
            fields=values.found,
            currencies=values.currencies,
            unread_fields=list(values.problems),
            audience=functools.reduce(both, (each.audience(record.url) for each in rules), record.audience),
        )
        yield building.document_of(page)


def catch_up(lease: Lease, site: Site, generation: Generation) -> tuple[Generation, str]:
    """Revise it to show every push. Returns it as it is now, and why it cannot, if so. It needs the sole writer."""
    engine, name = lease.engine, lease.site
    adopt(engine, site, generation)
    if site.imported or generation.pushes >= (latest := pushed.latest(store := Store(engine, name))):
        return generation, ""
    cause = ""
    if generation.layout != building.layout(engine):
        cause = f"The live index of {name} was made by another release. Run `siteseek crawl {name}`."
    elif site.audience and sorted(site.audience) not in map(sorted, generation.audiences):
        cause = f"{name} was published for other roles than it has now. Run `siteseek crawl {name}`."
    scope = scope_of(site, store.sweeps().moves)
    for batch, following in itertools.pairwise(
        itertools.chain(_batches(pushed.after(store, generation.pushes)), [None])
    ):
        assert batch is not None
        if cause:  # what was deleted or restricted must not stay
            generation = _revise(lease, scope, generation, [Pushed(each.url) for each in batch], generation.pushes)
        else:
            generation = _revise(lease, scope, generation, batch, latest if following is None else generation.pushes)
    return generation, cause


def rollback(engine: Engine, name: str, to: str | None, site: Site) -> Generation:
    """It takes back a crawl, and no push."""
    return swap.rollback(engine, name, to, site, lambda lease, chosen: catch_up(lease, site, chosen)[0])


def adopt(engine: Engine, site: Site, generation: Generation) -> None:
    """The records of an imported catalog become the site's own once it is crawled or pushed to here."""
    if site.imported or generation.pushes or not generation.records.pages:
        return
    found = reads.scan(engine, generation.index, {"term": {"type": RECORD}}, batch=100)
    records = (_as_pushed(document, site, generation) for _, document in found)

    def unknown() -> Iterator[Pushed]:
        for batch in _batches(records):
            known = pushed.states(store, batch)
            yield from (record for record in batch if record.url not in known)

    with pushed.pushing(store := Store(engine, generation.site), generation.site) as lease:
        pushed.write(lease, unknown())


def _revise(lease: Lease, scope: Scope, generation: Generation, batch: Sequence[Pushed], pushes: int) -> Generation:
    engine, site = lease.engine, scope.site
    present, is_withheld = revisions.present(engine, generation, [each.key for each in batch]), _withheld(engine, scope)
    shown = (each for each in batch if each.content and (each.key in present or not is_withheld(each)))
    rules = [Access(each or {}, site.default_documents) for each in (site.access, generation.access)]
    made = documents(lease.site, site, shown, rules)
    new = [each for each in made if each.key not in present or present[each.key].entry != each.entry]
    removed = [each.key for each in batch if not each.content and each.key in present]
    old = [present[key].entry for key in (*removed, *(each.key for each in new)) if key in present]
    growth = Size.of(each.entry for each in new) - Size.of(old)
    with contextlib.ExitStack() as stack:
        revised, changes = _cover(stack, engine, scope, generation, batch)
        revised = msgspec.structs.replace(
            revised,
            pushes=pushes,
            records=revised.records + growth,
            pages=revised.pages + growth.pages,
            characters=revised.characters + growth.characters,
            deletions=revised.deletions + len(old),
        )
        if changes:
            present, new, removed = present | changes.present, [*new, *changes.documents()], removed + changes.removed
    if new or removed:
        revised = msgspec.structs.replace(revised, revision=revised.revision + 1)
        revisions.revise(lease, revised, present, new, removed)
    elif revised != generation:
        lease.renew()
        building.save(engine, revised)
    return revised


def _cover(
    stack: contextlib.ExitStack, engine: Engine, scope: Scope, generation: Generation, batch: Sequence[Pushed]
) -> tuple[Generation, Changes | None]:
    """Take out the pages whose URLs these records have, and bring back those of deleted ones."""
    own = [record for record in batch if not scope.refusal(record.url)]
    with contextlib.suppress(ModelLost):
        if own and (inventory := stack.enter_context(kept_inventory(engine, scope.site, generation))):
            inventory.cover(own, is_deleted=lambda record: not record.content)
            changes = stack.enter_context(Changes(engine, generation, inventory, inventory.hidden))
            revised = judged_in_place(engine, generation, changes, is_meant=True)
            return msgspec.structs.replace(revised, model=inventory.tables.save(engine, generation.site)), changes
    return generation, None


def _withheld(engine: Engine, scope: Scope) -> Callable[[Pushed], bool]:
    """Such a record is not added, since searches would show it until they learn of the revision."""
    listed = hidden.read(engine)
    keys, urls = listed.keys_under(scope.site), {url for each in listed.entries for url in (each.url, *each.also)}
    return lambda record: record.key in keys or record.url in urls or bool(scope.site.deny and scope.denial(record.url))


def _batches(records: Iterable[Pushed]) -> Iterator[list[Pushed]]:
    """At least one."""
    batch: list[Pushed] = []
    size = 0
    for record in records:
        if len(batch) == MAX_AT_ONCE or size > MAX_BYTES_AT_ONCE:
            yield batch
            batch, size = [], 0
        batch.append(record)
        size += len(record.content)
    yield batch


def _opening(content: Content) -> str:
    text = content.blocks[0].text
    return text if len(text) <= _OPENING else text[:_OPENING].rsplit(" ", 1)[0] + "…"


def _as_pushed(document: dict[str, Any], site: Site, generation: Generation) -> Pushed:
    blocks = [Block(line) for line in document["text"].split("\n") if line] or [Block(document["title"] or "…")]
    content = Content(RECORD, document["title"], language=document.get("language", ""), blocks=blocks)
    content.date = document.get("date", "")
    for name, value in document.get("fields", {}).items():
        column = site.fields[name].record if name in site.fields else None
        content.fields[column_key(column or name)] = value if isinstance(value, list) else [value]
    content.fields |= {currency_key(name): [each] for name, each in document.get("currencies", {}).items()}
    audience = both(document.get("audience", OPEN), audience_of(generation.audiences))
    return Pushed(document["url"], pack(content), audience)
