"""The interface of a source."""

from collections.abc import Iterable
from typing import NamedTuple, Protocol

from catalog.index.store import Record
from pipelines.reading.fetched import Reply


class Entry(NamedTuple):
    url: str
    validator: str = ""  # if it equals the stored record's `etag`, nothing is fetched


class Source(Protocol):
    def entries(self) -> Iterable[Entry]:
        """What is there. It may block. Raises SiteseekError if the source cannot be listed at all."""

    async def fetch(self, url: str, known: Record | None = None) -> Reply:
        """It may answer 304 if `known` still stands. Raises Refusal for what it cannot give."""

    def close(self) -> None:
        """Nothing more is asked of it. It does not block."""
        return
