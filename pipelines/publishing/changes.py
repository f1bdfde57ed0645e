"""What a few changed records do to the live generation, worked out from its kept model."""

import contextlib
from collections.abc import Collection, Iterator

from catalog.engine.client import Engine
from catalog.index import building, revisions, stamps
from catalog.index.building import Document, Entry
from catalog.index.generations import Generation, Size
from catalog.index.revisions import Present
from catalog.index.store import Record, Store
from pipelines.publishing.inventory import Inventory
from pipelines.publishing.model.learning import learn
from pipelines.publishing.model.site_model import page_of
from pipelines.publishing.spool import Spool

_AT_ONCE = 100


class Changes(contextlib.ExitStack):
    """`old` and `new` describe the documents that differ, and `rest` is the size of all the others."""

    def __init__(self, engine: Engine, live: Generation, inventory: Inventory, withheld: Collection[str] = ()) -> None:
        """No page is added that has a copy in `withheld`: searches would show it until they learn of the revision."""
        super().__init__()
        self.present: dict[str, Present] = {}
        self.new: dict[str, Entry] = {}
        self._sources = self.enter_context(Spool(bytes))
        model, altered = learn(live.site, inventory)
        keys = list(altered)
        for start in range(0, len(keys), _AT_ONCE):
            present = revisions.present(engine, live, batch := keys[start : start + _AT_ONCE])
            for key in batch:
                facts, old = model.pages.get(key), present.get(key)
                record = inventory.record(key) if facts and not facts.folded_into else None
                page = page_of(key, record, model) if record and key not in inventory.ahead else None
                if page and not old and any(copy.key in withheld for copy in page.copies):
                    inventory.postpone(key)
                elif page:
                    self._put(building.document_of(page), old)
                elif old and not record:
                    self.present[key] = old
        self.old = {key: each.entry for key, each in self.present.items()}
        self.removed = [key for key in self.old if key not in self.new]
        self.rest = Size(live.pages - len(self.old), live.characters - _characters(self.old))
        self.size = Size(self.rest.pages + len(self.new), self.rest.characters + _characters(self.new))

    @property
    def are_none(self) -> bool:
        return not self.old and not self.new

    def documents(self) -> Iterator[Document]:
        return map(self.document, self.new)

    def document(self, key: str) -> Document:
        return Document(key, self.new[key], self._sources[key])

    def _put(self, document: Document, old: Present | None) -> None:
        if not old or old.entry != document.entry:
            self.new[document.key], self._sources[document.key] = document.entry, document.source
            if old:
                self.present[document.key] = old


def take_changes(store: Store, since: int, inventory: Inventory, most: int) -> int | None:
    """Give the inventory the records that differ from those it knows. Returns their number, or None past `most`."""
    known, stored = inventory.stamp_sums(), stamps.sums(store, since)
    lots = [lot for lot in known.keys() | stored.keys() if known.get(lot) != stored.get(lot)]
    if len(lots) > most or stamps.UNSTAMPED in lots:
        return None
    new: list[int] = []
    gone: set[str] = set()
    for start in range(0, len(lots), _AT_ONCE):
        now = set(stamps.within(store, since, batch := lots[start : start + _AT_ONCE]))
        before = {key: stamp for lot in batch for key, stamp in inventory.stamps_in(lot).items()}
        new += now.difference(before.values())
        gone.update(key for key, stamp in before.items() if stamp not in now)
        if max(len(new), len(gone)) > most:
            return None

    def noting(records: Iterator[Record]) -> Iterator[Record]:
        for record in records:
            gone.discard(record.key)
            yield record

    inventory.add(noting(stamps.records_with(store, since, new)))
    for key in gone:
        inventory.remove(key)
    return len(new) + len(gone)


def _characters(entries: dict[str, Entry]) -> int:
    return sum(entry.characters for entry in entries.values())
