"""Tables by key, of which a bounded part is in memory. They are saved in buckets, so a few keys cost a few reads."""

import contextlib
import itertools
import sqlite3
import zlib
from collections.abc import Callable, Iterable, Iterator
from typing import Any, Generic, Self, TypeVar

import msgspec

from catalog.engine.client import Engine
from catalog.index.generations import Generation
from catalog.index.models import StoredModel, save_model
from catalog.index.store import Store
from pipelines.publishing.model.keeping.memory import Memory

# Raise it when a saved model would be misread. That one then counts as none, and the next publish makes another.
FORMAT = 5
BUCKET_BYTES = 96 * 1024  # the most that one holds on average
_ENTRY_BYTES, _SAVED_ENTRY_BYTES = 120, 250  # that memory holds beside a value
_HEAD = f"tables {FORMAT}"

Value = TypeVar("Value")
encode = msgspec.msgpack.Encoder().encode
_decode_bucket = msgspec.msgpack.Decoder(dict[str, msgspec.Raw]).decode


class _Head(msgspec.Struct):
    buckets: dict[str, int] = {}  # by table
    drift: int = 0


class Tables(contextlib.ExitStack):
    """Those of one site model: empty, to be filled for the whole site, or saved ones."""

    def __init__(self, saved: StoredModel | None = None) -> None:
        super().__init__()
        self.saved, self.is_whole = saved, saved is None
        head = msgspec.msgpack.decode(saved.part(_HEAD), type=_Head) if saved else _Head()
        self.buckets = head.buckets
        self.drift = head.drift  # how many records have changed since the whole site was learned
        self.database = sqlite3.connect("")  # its file has no name, so it is gone however the process ends
        self.database.executescript("PRAGMA page_size = 16384; PRAGMA journal_mode = OFF; PRAGMA cache_size = -4000")
        self.memory = Memory()
        self.callback(self.database.close)
        self.callback(self.memory.holders.clear)
        self._kept: dict[str, Table[Any]] = {}
        self._settled: dict[str, bytes] = {}
        self.before_saving: list[Callable[[], None]] = []
        self.adopted: Iterable[tuple[str, bytes]] = ()  # the parts of tables that another process has filled
        self._numbers = itertools.count()

    @classmethod
    def of(cls, engine: Engine, generation: Generation) -> Self | None:
        """None for an imported generation, and for one that an earlier release made."""
        saved = StoredModel.of(Store(engine, generation.site), generation)
        return cls(saved) if saved and _HEAD in saved.contents else None

    def table(self, name: str, kind: type[Value]) -> "Table[Value]":
        table = Table(self, kind, name)
        if name:
            self._kept[name] = table
        return table

    def scratch(self, kind: type[Value]) -> "Table[Value]":
        """One that starts empty, and is not saved."""
        return Table(self, kind)

    def create(self, columns: str) -> str:
        """The name of a new table in the database."""
        self.database.execute(f"CREATE TABLE {(name := f't{next(self._numbers)}')} ({columns})")
        return name

    def settled(self, name: str, kind: type[Value], learn: Callable[[], Value]) -> Value:
        """A part that only the whole site can tell, and that does not grow with it. A few pages leave it as it is."""
        if self.saved:
            return msgspec.msgpack.decode(self.saved.part(name), type=kind)
        self._settled[name] = encode(value := learn())
        return value

    def give_up(self) -> None:
        """A few pages could not be worked in exactly, so the next crawl's publish learns the whole site."""
        self.drift = max(self.drift, 2**40)

    def save(self, engine: Engine, site: str) -> str:
        """Returns the id for `Generation.model`."""
        return save_model(Store(engine, site), self.parts(), self.saved.contents if self.saved else None)

    def parts(self) -> Iterator[tuple[str, bytes]]:
        """Those that differ from the saved ones."""
        for step in self.before_saving:
            step()
        yield from self._settled.items()
        for table in self._kept.values():
            yield from table.parts()
        for name, part in self.adopted:
            if name == _HEAD:
                self.buckets |= msgspec.msgpack.decode(part, type=_Head).buckets
            else:
                yield name, part
        yield _HEAD, encode(_Head(self.buckets, self.drift))


class Table(Generic[Value]):
    """None stands for no value. A value that is read is a copy."""

    def __init__(self, tables: Tables, kind: type[Value], name: str = "") -> None:
        self._tables, self._name, self._decode = tables, name, msgspec.msgpack.Decoder(kind).decode
        self._saved = tables.saved if name else None
        self._buffer: dict[str, Any] = {}  # encoded, and empty for a key that was removed
        self.held = self._bytes = 0
        self._on_disk = ""
        self._loaded: set[int] = set()
        self._before: dict[str, bytes] = {}
        self.shrink: Callable[[bytes], bytes] = lambda value: value  # what is saved of a value
        tables.memory.holders.append(self)

    def get(self, key: str) -> Value | None:
        return self._decode(value) if (value := self._read(key)) else None

    def __getitem__(self, key: str) -> Value:
        if value := self._read(key):
            return self._decode(value)
        raise KeyError(key)

    def __contains__(self, key: str) -> bool:
        return bool(self._read(key))

    def __setitem__(self, key: str, value: Value | None) -> None:
        if self._saved and key not in self._before:
            self._before[key] = bytes(self._read(key))
        if value is None and not self._read(key):
            return
        self._buffer[key] = encoded = b"" if value is None else encode(value)
        self._bytes += len(key) + len(encoded)
        self._grow(len(encoded) + _ENTRY_BYTES)

    def __iter__(self) -> Iterator[str]:
        """Not of a saved table. It must not be written to meanwhile."""
        if not self._on_disk:
            return iter([key for key, value in self._buffer.items() if value])
        self.spill()
        query = f"SELECT key FROM {self._on_disk} WHERE length(value) ORDER BY rowid"
        return (key for (key,) in self._tables.database.execute(query))

    def under(self, prefix: str) -> Iterator[tuple[str, Value]]:
        """The rest of each key that starts so, in order, with its value. Not of a saved table."""
        self.spill()
        query = f"SELECT key, value FROM {self._on_disk} WHERE key >= ? AND key < ? AND length(value) ORDER BY key"
        rows = self._tables.database.execute(query, (prefix, prefix + "\U0010ffff"))
        return ((key[len(prefix) :], self._decode(value)) for key, value in rows)

    def changes(self) -> dict[str, Value | None]:
        """The saved value of each key that has another now."""
        changed = {key: value for key, value in self._before.items() if value != bytes(self._read(key))}
        return {key: self._decode(value) if value else None for key, value in changed.items()}

    def parts(self) -> Iterator[tuple[str, bytes]]:
        """The number of buckets seldom changes, so generations share most of them."""
        count = self._tables.buckets.setdefault(self._name, 1 << (self._bytes // BUCKET_BYTES).bit_length())
        changed = {self._bucket_of(key) for key in self.changes()}
        if self._saved and not changed:
            return
        for number, rows in itertools.groupby(self._rows(), lambda row: row[0] * count >> 32):
            if not self._saved or number in changed:
                bucket = {key: msgspec.Raw(self.shrink(bytes(value))) for _, key, value in rows if value}
                yield f"{self._name} {number}", encode(bucket)

    def _rows(self) -> Iterable[tuple[int, str, Any]]:
        if not self._on_disk:
            return sorted((_lot(key), key, value) for key, value in self._buffer.items())
        self.spill()
        return self._tables.database.execute(f"SELECT lot, key, value FROM {self._on_disk} ORDER BY lot, key")

    def _bucket_of(self, key: str) -> int:
        return _lot(key) * self._tables.buckets[self._name] >> 32

    def _read(self, key: str) -> Any:
        if self._saved and (number := self._bucket_of(key)) not in self._loaded:
            self._loaded.add(number)
            if (name := f"{self._name} {number}") in self._saved.contents:
                self._buffer |= (bucket := _decode_bucket(part := self._saved.part(name)))
                self._grow(len(part) + len(bucket) * _SAVED_ENTRY_BYTES)
        if (value := self._buffer.get(key)) is not None or not self._on_disk:
            return value or b""
        row = self._tables.database.execute(f"SELECT value FROM {self._on_disk} WHERE key = ?", (key,)).fetchone()
        return row[0] if row else b""

    def _grow(self, size: int) -> None:
        self.held += size
        self._tables.memory.take(size)

    def spill(self) -> None:
        self._on_disk = self._on_disk or self._tables.create("key TEXT PRIMARY KEY, lot INTEGER, value BLOB")
        statement = f"INSERT INTO {self._on_disk} VALUES (?, ?, ?) ON CONFLICT (key) DO UPDATE SET value = ?3"
        self._tables.database.executemany(statement, ((key, _lot(key), value) for key, value in self._buffer.items()))
        self._buffer, self.held = {}, 0


def _lot(key: str) -> int:
    return zlib.crc32(key.encode())
