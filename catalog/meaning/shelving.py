"""Bring one site's vectors into step with its live generation. Each step is saved, so a kill loses seconds."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from msgspec.structs import replace

from catalog.engine import reads
from catalog.engine.client import Engine
from catalog.index.building import digest
from catalog.index.generations import Generation
from catalog.meaning import cutting, storage
from catalog.meaning.storage import Embedded, Rows, Shelf
from sites.settings.ranking import RankingSettings

PIECE = 400  # passages
MAX_SMALL = 16  # pieces of less than half that, as single pages leave them. More are joined
SMALL_SITE = 2_000_000  # characters: a minute or two of one core
_PAGES_AT_ONCE = 20


def is_read_whole(live: Generation, settings: RankingSettings) -> bool:
    return settings.whole_pages or live.characters <= SMALL_SITE


class Shelving:
    """Its caller holds the lease of the site's vectors."""

    def __init__(
        self, engine: Engine, live: Generation, empty: Shelf, embed: Callable[[list[str]], Iterable[bytes]]
    ) -> None:
        self._engine, self._live, self.shelf, self._embed = engine, live, empty, embed

    def steps(self) -> Iterator[Shelf]:
        marks = self._listing()
        kept = self._weed(marks)
        self.shelf = replace(self.shelf, follows=storage.state_of(self._live), pages=len(marks))
        batch: list[tuple[Embedded, list[str]]] = []
        room, size = self.shelf.limit - self.shelf.passages, 0
        for page, texts in self._cut([key for key in marks if key not in kept]):
            if (room := room - len(texts)) < 0:
                break
            if size >= PIECE:
                yield self._add(batch)
                batch, size = [], 0
            batch.append((page, texts))
            size += len(texts)
        self.shelf = replace(self.shelf, finished=True)
        yield self._add(batch)

    def _listing(self) -> dict[str, str]:
        """Each page's mark. The most linked come first."""
        found = reads.scan(self._engine, self._live.index, None, [*storage.MARKED, "inbound"], batch=2000)
        ranked = sorted((-page["inbound"], key, storage.mark_of(page)) for key, page in found)
        return {key: mark for _, key, mark in ranked}

    def _weed(self, marks: dict[str, str]) -> set[str]:
        """Take the pages that have changed or gone off the shelf. Returns the keys of those that stay."""
        if not (before := storage.shelves(self._engine, [self._live.site], with_pieces=True).get(self._live.site)):
            return set()
        sizes: dict[str, int] = {}  # of the pages that stay
        present, spoilt, small = [], [], []
        room = self.shelf.limit if (before.model, before.whole) == (self.shelf.model, self.shelf.whole) else 0
        for name, piece in storage.pieces(self._engine, before.pieces, with_vectors=False):
            present.append(name)
            good = {page.key: len(page.passages) for page in piece.pages if marks.get(page.key) == page.mark}
            room -= (size := sum(good.values()))
            sizes |= good if room >= 0 else {}
            if room < 0 or len(good) < len(piece.pages):
                spoilt.append(name)
            elif size < PIECE / 2:
                small.append(name)
        shelf, rows, dropped, writes = replace(before, finished=False, pieces=present), Rows(), [], []
        for name, piece in storage.pieces(self._engine, spoilt + small * (len(small) > MAX_SMALL)):
            pages = list(piece.by_page())
            rows += [each for each in pages if each[0].key in sizes]
            writes += storage.keeping(shelf.site, [each for each in pages if each[0].key not in sizes], unused=True)
            dropped.append(name)
            if sum(sizes[page.key] for page, _ in rows) + len(writes) >= PIECE:
                shelf, rows, dropped, writes = storage.save(self._engine, shelf, rows, dropped, writes), [], [], []
        if dropped:
            shelf = storage.save(self._engine, shelf, rows, dropped, writes)
        if spoilt:
            storage.forget_unused(self._engine)
        self.shelf = replace(self.shelf, pieces=shelf.pieces, done=len(sizes), passages=sum(sizes.values()))
        return set(sizes)

    def _cut(self, keys: list[str]) -> Iterator[tuple[Embedded, list[str]]]:
        source = ",".join([*cutting.SOURCE, *storage.MARKED])
        for start in range(0, len(keys), _PAGES_AT_ONCE):
            found = reads.get_many(self._engine, self._live.index, keys[start : start + _PAGES_AT_ONCE], _source=source)
            yield from (self._page(key, document) for key, document in found.items())

    def _page(self, key: str, document: dict[str, Any]) -> tuple[Embedded, list[str]]:
        passages = cutting.passages(document, whole=self.shelf.whole)
        named = [(each.start, each.end, digest(f"{self.shelf.model} {each.text}".encode())) for each in passages]
        return Embedded(key, storage.mark_of(document), named), [each.text for each in passages]

    def _add(self, batch: list[tuple[Embedded, list[str]]]) -> Shelf:
        texts = {name: text for page, each in batch for (*_, name), text in zip(page.passages, each, strict=True)}
        vectors = storage.known_vectors(self._engine, texts)
        missing = [name for name in texts if name not in vectors]
        vectors |= zip(missing, self._embed([texts[name] for name in missing]) if missing else (), strict=True)
        rows = [(page, [vectors[name] for *_, name in page.passages]) for page, _ in batch]
        passages = self.shelf.passages + sum(len(each) for _, each in rows)
        shelf = replace(self.shelf, done=self.shelf.done + len(rows), passages=passages)
        self.shelf = storage.save(self._engine, shelf, rows, (), storage.keeping(shelf.site, rows))
        return self.shelf
