"""A mapping on disk, for what publishing keeps of every page between its passes."""

import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Self, TypeVar

import msgspec

Value = TypeVar("Value")


class Spool(Mapping[str, Value]):
    """It keeps the order in which keys were first set. Its file has no name, so it is gone however the process ends."""

    def __init__(self, kind: type[Value], items: Iterable[tuple[str, Value]] = ()) -> None:
        self._decode = msgspec.msgpack.Decoder(kind).decode
        self._database = sqlite3.connect("")
        self._execute = self._database.execute
        self._execute("PRAGMA journal_mode = OFF")
        self._execute("CREATE TABLE spool (key TEXT PRIMARY KEY, value BLOB)")
        for key, value in items:
            self[key] = value

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._database.close()

    def __setitem__(self, key: str, value: Value) -> None:
        row = (key, msgspec.msgpack.encode(value))
        self._execute("INSERT INTO spool VALUES (?, ?) ON CONFLICT (key) DO UPDATE SET value = excluded.value", row)

    def __getitem__(self, key: str) -> Value:
        if row := self._execute("SELECT value FROM spool WHERE key = ?", (key,)).fetchone():
            return self._decode(row[0])
        raise KeyError(key)

    def __contains__(self, key: Any) -> bool:
        return bool(self._execute("SELECT 1 FROM spool WHERE key = ?", (key,)).fetchone())

    def __iter__(self) -> Iterator[str]:
        return (key for (key,) in self._execute("SELECT key FROM spool ORDER BY rowid"))

    def values(self) -> Iterator[Value]:  # type: ignore[override]
        return (self._decode(value) for (value,) in self._execute("SELECT value FROM spool ORDER BY rowid"))

    def __len__(self) -> int:
        return int(self._execute("SELECT count(*) FROM spool").fetchone()[0])
