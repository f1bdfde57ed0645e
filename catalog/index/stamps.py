"""Find the records that differ from those that a generation was made of, without reading the others.

Each record has a stamp, which is a digest of what publishing reads of it, and lies in one of a fixed number of lots.
The engine adds up the stamps of each lot. No writer has to say what it changed, so kills and rollbacks need no care.
"""

import hashlib
import zlib
from collections.abc import Collection, Iterator
from typing import TYPE_CHECKING, Any

import msgspec

from catalog.engine import reads

if TYPE_CHECKING:
    from catalog.index.store import Record, Store

LOTS = 1024
UNSTAMPED = -1  # the lot of the records that an earlier release wrote
_BITS = 36  # the engine's sums are exact up to 53

# How and when a record was fetched. A change to these alone alters no document.
_UNPUBLISHED = (
    "detail failure status doubt doubted notice sweep depth parent checked succeeded refreshed failing_since etag "
    "last_modified body_hash fingerprint rendered is_closed size link_keys barren content lot stamp"
)
_PASSED_OVER = frozenset(_UNPUBLISHED.split())


def lot_of(key: str) -> int:
    return zlib.crc32(key.encode()) % LOTS


def stamp(record: "Record") -> None:
    """A stamp is never below 2."""
    fields = [getattr(record, name) for name in record.__struct_fields__ if name not in _PASSED_OVER]
    content = b"" if record.content_hash else record.content or b""
    digest = hashlib.sha1(msgspec.msgpack.encode(fields) + content, usedforsecurity=False).digest()
    record.lot, record.stamp = lot_of(record.key), int.from_bytes(digest[:8]) % 2**_BITS + 2


def sums(store: "Store", since: int) -> dict[int, int]:
    """By lot, of the records that crawl number `since` or a later one reached."""
    terms = {"field": "lot", "size": LOTS + 1, "missing": UNSTAMPED}
    lots = {"terms": terms, "aggs": {"total": {"sum": {"field": "stamp"}}}}
    reply = reads.search(store.engine, [store.index], {"size": 0, "query": _query(since), "aggs": {"lots": lots}})
    return {each["key"]: int(each["total"]["value"]) for each in reply["aggregations"]["lots"]["buckets"]}


def within(store: "Store", since: int, lots: Collection[int]) -> Iterator[int]:
    composite: dict[str, Any] = {"size": 10_000, "sources": [{"stamp": {"terms": {"field": "stamp"}}}]}
    body = {"size": 0, "query": _query(since, lot=lots), "aggs": {"stamps": {"composite": composite}}}
    while True:
        found = reads.search(store.engine, [store.index], body)["aggregations"]["stamps"]
        yield from (bucket["key"]["stamp"] for bucket in found["buckets"])
        if len(found["buckets"]) < composite["size"]:
            return
        composite["after"] = found["after_key"]


def records_with(store: "Store", since: int, stamps: Collection[int]) -> Iterator["Record"]:
    """With their content."""
    return store.matching(_query(since, stamp=stamps), content=True) if stamps else iter(())


def _query(since: int, **values: Collection[int]) -> dict[str, Any]:
    filters = [{"range": {"sweep": {"gte": since}}}, *({"terms": {name: list(each)}} for name, each in values.items())]
    return {"bool": {"filter": filters, "must_not": {"term": {"kind": "robots"}}}}
