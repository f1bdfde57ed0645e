"""Records that are written while a crawl runs. The crawl may hold an older reply, and write it over them later.

So each has a second copy, which is put back when the crawl is over, unless the crawl asked for the page after it.
Both steps need the site's sole writer.
"""

import secrets
from collections.abc import Collection, Sequence

import msgspec

from catalog.engine import bulk, reads
from catalog.index.store import Record, Store, Sweeps

_KIND = "overruling"


class _Copy(msgspec.Struct):
    record: Record
    kind: str = _KIND


def write(store: Store, sweeps: Sweeps, records: Sequence[Record]) -> None:
    """They count as reached by the latest crawl. A failure says less than whatever a running crawl is told."""
    for record in records:
        record.sweep, record.refreshed = max(record.sweep, sweeps.latest), secrets.token_hex(8)
    if sweeps.open_since:
        records = [record for record in records if not record.failure]
        bulk.send_all(store.engine, store.index, (bulk.put(_id(each.key), _Copy(each)) for each in records))
    store.write_all(records)


def latest(store: Store, keys: Collection[str]) -> dict[str, Record]:
    """With their content."""
    found = reads.get_many(store.engine, store.index, [*keys, *map(_id, keys)], missing_ok=True)
    records = {key: msgspec.convert(found[key], Record) for key in keys if key in found}
    for key in keys:
        if _id(key) in found and _overrules(copy := msgspec.convert(found[_id(key)], _Copy).record, records.get(key)):
            records[key] = copy
    return records


def put_back(store: Store) -> None:
    store.refresh()
    for name, source in reads.scan(store.engine, store.index, {"term": {"kind": _KIND}}, batch=20):
        copy = msgspec.convert(source, _Copy).record
        if _overrules(copy, store.get_many([copy.key]).get(copy.key)):
            store.write([store.action(copy)])
        store.write([bulk.delete(name)])


def _overrules(copy: Record, stored: Record | None) -> bool:
    return not stored or stored.refreshed != copy.refreshed


def _id(key: str) -> str:
    return f"{_KIND}-{key}"
