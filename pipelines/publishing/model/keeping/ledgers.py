"""Sums over pages that remember what each page gave, so that it can be taken back when the page changes."""

import itertools
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from operator import itemgetter
from typing import Any, Generic, TypeVar

import msgspec

from pipelines.publishing.model.keeping.tables import Tables, encode

_PENDING_BYTES = 300  # of each distinct entry in memory. Those that most pages give are added up there

Entry = TypeVar("Entry", bound=Hashable)
Counts = dict[str, int]

_FULL: Counts = {"\0": 0}
_decode = msgspec.msgpack.Decoder(Counts).decode


class Ledger(Generic[Entry]):
    """For each key, the counts of its items. `spread` says what an entry adds: each a key, an item and a number.

    A key with more than `most` items is saved as full, and stays so until the whole site is learned again.
    With `forgets`, it is full at once. A ledger without a name is not saved.
    """

    def __init__(
        self,
        tables: Tables,
        name: str,
        kind: type[Entry],
        spread: Callable[[Any], Iterable[tuple[str, str, int]]],
        most: int = 2**62,
        *,
        forgets: bool = False,
    ) -> None:
        self._tables, self._spread, self._most = tables, spread, most
        self._forgets = forgets or not tables.is_whole
        self.given = tables.table(name and f"{name} given", list[kind])  # type: ignore[valid-type]
        self._sums = tables.table(name, Counts)
        self._sums.shrink = lambda value: encode(_FULL) if len(value) > most and len(_decode(value)) > most else value
        self._pending: Counter[Any] = Counter()
        self._log = ""
        self._is_logged = False
        tables.before_saving.append(self._add_up)
        if tables.is_whole:
            tables.memory.holders.append(self)

    def give(self, who: str, entries: list[Entry]) -> None:
        """In place of what it gave before. For a whole site, each gives once."""
        if not self._tables.is_whole:
            self._pending.subtract(self._counted(who, self.given.get(who) or []))
        elif not entries:
            return
        self.given[who] = entries or None
        self._pending.update(self._counted(who, entries))
        self._tables.memory.take(len(entries) * _PENDING_BYTES)

    def of(self, key: str) -> Counts | None:
        """None if it is full."""
        self._add_up()
        return None if (counts := self._sums.get(key) or {}) == _FULL else counts

    def __iter__(self) -> Iterator[str]:
        """Only for a whole site."""
        self._add_up()
        return iter(self._sums)

    def changes(self) -> dict[str, Counts]:
        """The saved counts of each key that has others now."""
        self._add_up()
        return {key: counts or {} for key, counts in self._sums.changes().items()}

    def _counted(self, who: str, entries: list[Entry]) -> Iterable[Any]:
        return entries

    def _take_pending(self) -> dict[str, Counts]:
        sums: dict[str, Counts] = defaultdict(dict)
        for entry, times in self._pending.items():
            for key, item, number in self._spread(entry) if times else ():
                counts = sums[key]
                counts[item] = counts.get(item, 0) + number * times
        self._pending.clear()
        return sums

    @property
    def held(self) -> int:
        return len(self._pending) * _PENDING_BYTES

    def spill(self) -> None:
        """Sorting once costs far less than looking each key up."""
        self._log, self._is_logged = self._log or self._tables.create("key TEXT, counts BLOB"), True
        rows = ((key, encode(counts)) for key, counts in self._take_pending().items())
        self._tables.database.executemany(f"INSERT INTO {self._log} VALUES (?, ?)", rows)

    def _add_up(self) -> None:
        if self._is_logged:
            self.spill()
            rows = self._tables.database.execute(f"SELECT key, counts FROM {self._log} ORDER BY key")
            for key, its in itertools.groupby(rows, itemgetter(0)):
                self._add(key, (_decode(counts) for _, counts in its))
            self._tables.database.execute(f"DELETE FROM {self._log}")
            self._is_logged = False
        elif self._pending:
            for key, counts in self._take_pending().items():
                self._add(key, [counts])

    def _add(self, key: str, additions: Iterable[Counts]) -> None:
        if (counts := self._sums.get(key) or {}) == _FULL:
            return
        for addition in additions:
            for item, number in addition.items():
                counts[item] = counts.get(item, 0) + number
            if self._forgets and len(counts) > self._most:
                self._sums[key] = _FULL
                return
        self._sums[key] = {item: count for item, count in sorted(counts.items()) if count > 0} or None


class Groups(Ledger[str]):
    """Each page gives the names of the groups that it is in."""

    def __init__(self, tables: Tables, name: str, most: int = 2**62, *, forgets: bool = False) -> None:
        super().__init__(tables, name, str, lambda entry: [(entry[0], entry[1], 1)], most, forgets=forgets)
        self._visited: set[str] = set()

    def give(self, who: str, entries: list[str]) -> None:
        if not self._tables.is_whole:
            self._visited.update(self.given.get(who) or (), entries)
        super().give(who, entries)

    def members(self, group: str) -> list[str]:
        """None of a full one."""
        return list(self.of(group) or ())

    def visited(self) -> Iterable[str]:
        """The groups that pages have just joined, left or stayed in."""
        return self if self._tables.is_whole else sorted(self._visited)

    def _counted(self, who: str, entries: list[str]) -> Iterable[Any]:
        return zip(entries, itertools.repeat(who))
