"""Pushed records, which have no page to crawl. They lie in the site's store, where no crawl reaches them.

Pushes are numbered. A record bears the number of the push that last put or deleted it, and a generation that of the
last push that it shows, so whatever a kill or a rollback has left out is found again.
"""

import contextlib
from collections.abc import Collection, Iterable, Iterator
from typing import Any

import msgspec

from catalog.engine import bulk, reads
from catalog.index.building import digest
from catalog.index.lease import Lease
from catalog.index.store import Store
from sites.audience import OPEN, Audience

_KIND, _COUNTER = "pushed", "pushes"


class Pushed(msgspec.Struct, gc=False):
    url: str
    content: bytes = b""  # packed Content. Empty for a record that is deleted
    audience: Audience = OPEN

    @property
    def key(self) -> str:
        """Its id in a generation. No rule for pages applies: an anchor or a parameter alone may tell it apart."""
        return digest(f"record {self.url}".encode(errors="replace"))


def latest(store: Store) -> int:
    """The number of the last push that was stored whole."""
    found = reads.get_many(store.engine, store.index, [_COUNTER], missing_ok=True)
    return int(found[_COUNTER]["number"]) if found else 0


@contextlib.contextmanager
def pushing(store: Store, site: str) -> Iterator[Lease]:
    """Wait for the site's other pushes to be stored. Neither a crawl nor a publish holds this up."""
    with Lease(store.engine, site, "push", part="records", waits=True) as lease:
        store.ensure()
        yield lease


def write(lease: Lease, records: Iterable[Pushed]) -> None:
    """As the next push. No two may have the same URL. A write that arrives after a later push changes nothing."""
    store = Store(lease.engine, lease.site)
    number = latest(store) + 1
    unless_later: dict[str, Any] = {"version": number, "version_type": "external_gte"}

    def action(record: Pushed) -> bytes:
        state = {"kind": _KIND, "push": number, "outcome": "indexed" if record.content else "gone"}
        return bulk.put(_id(record), state | msgspec.structs.asdict(record), unless_later)

    bulk.send_all(store.engine, store.index, map(action, records))
    lease.renew()
    store.write([bulk.put(_COUNTER, {"kind": _COUNTER, "number": number}, unless_later)])


def states(store: Store, records: Collection[Pushed]) -> dict[str, bool]:
    """By URL, whether each is there or was deleted. Those that the store never had are left out."""
    ids = list(map(_id, records))
    found = reads.get_many(store.engine, store.index, ids, missing_ok=True, _source="url,outcome")
    return {each["url"]: each["outcome"] == "indexed" for each in found.values()}


def after(store: Store, number: int) -> Iterator[Pushed]:
    """What later pushes have put or deleted."""
    return _matching(store, {"range": {"push": {"gt": number}}})


def present(store: Store, *, content: bool = True) -> Iterator[Pushed]:
    return _matching(store, {"term": {"outcome": "indexed"}}, source=content or ["url"])


def forget_deleted(store: Store, up_to: int) -> None:
    """Once every generation shows that push."""
    query = _query({"term": {"outcome": "gone"}}, {"range": {"push": {"lte": up_to}}})
    path = f"/{store.index}/_delete_by_query"
    store.engine.request("POST", path, {"query": query}, params={"conflicts": "proceed"}, timeout=600)


def _matching(store: Store, query: dict[str, Any], source: Any = True) -> Iterator[Pushed]:
    store.refresh()
    found = reads.scan(store.engine, store.index, _query(query), source, batch=200)
    return (msgspec.convert(each, Pushed) for _, each in found)


def _query(*filters: dict[str, Any]) -> dict[str, Any]:
    return {"bool": {"filter": [{"term": {"kind": _KIND}}, *filters]}}


def _id(record: Pushed) -> str:
    return f"{_KIND}-{record.key}"
