"""Change a few documents of the live generation in place. Each such change is its next revision.

A revision is first written to the store, whole. Whoever next becomes the site's sole writer completes one that was cut
off, so no generation is cloned or left half revised. Each write names the document that it replaces, so one that is
repeated, or arrives late, changes nothing.
"""

import contextlib
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any, NamedTuple

import msgspec

from catalog.engine import bulk, indices, reads
from catalog.engine.client import Engine
from catalog.index import building
from catalog.index.building import Document, Entry
from catalog.index.generations import Generation, generation_named, revision_alias
from catalog.index.lease import Lease
from catalog.index.models import ModelLost, StoredModel, save_model
from catalog.index.store import Store

LIVE = "live"
_LOG = "revision"


class Present(NamedTuple):
    """A document of the live generation."""

    entry: Entry
    unchanged: dict[str, int]  # lets a write succeed only while it is still there


class _Log(msgspec.Struct):
    generation: Generation
    actions: str  # the id under which they are stored, as the parts of a model are
    kind: str = _LOG


@contextlib.contextmanager
def sole_writer(lease: Lease) -> Iterator[Lease]:
    """Wait until no other process revises, clones or swaps the live generation, and keep it so. It may be nested.

    `lease` is any of the site's leases. A crawl holds this one only while it publishes.
    """
    if lease.inner or lease.part == LIVE:
        yield lease
        return
    with writing(lease.engine, lease.site, lease.purpose) as lease.inner:
        try:
            yield lease
        finally:
            lease.inner = None


@contextlib.contextmanager
def writing(engine: Engine, site: str, purpose: str) -> Iterator[Lease]:
    """As `sole_writer`, for a job that holds no other lease."""
    with Lease(engine, site, purpose, part=LIVE, waits=True) as lease:
        if (log := _read_log(engine, site)[0]) and _is_unfinished(engine, log.generation):
            _carry_out(engine, log.generation, _logged_actions(engine, log))
        yield lease


def present(engine: Engine, live: Generation, keys: Collection[str]) -> dict[str, Present]:
    found = reads.get_versioned(engine, live.index, keys, _source=",".join(Entry.__struct_fields__))
    return {key: Present(msgspec.convert(source, Entry), unchanged) for key, (source, unchanged) in found.items()}


def revise(
    lease: Lease, revised: Generation, old: Mapping[str, Present], documents: Iterable[Document], removed: Iterable[str]
) -> None:
    """`revised` describes the live generation afterwards. `old` has the documents that are replaced or removed."""
    engine, store = lease.engine, Store(lease.engine, lease.site)
    actions = [bulk.delete(key, old[key].unchanged) for key in removed]
    for key, marked in _marked(revised, documents):
        actions.append(bulk.put(key, marked, old[key].unchanged) if key in old else bulk.create(key, marked))
    log = _Log(revised, save_model(store, [(_LOG, msgspec.msgpack.encode(actions))], onto={}))
    _, unchanged = _read_log(engine, lease.site)
    lease.renew()
    engine.request("PUT", f"/{store.index}/_doc/{_LOG}", log, params=unchanged)
    _carry_out(engine, revised, actions)


def amend(engine: Engine, revised: Generation, documents: Iterable[Document]) -> None:
    """As `revise`, for any generation, and for a change that is sound when half done. It needs the sole writer."""
    _carry_out(engine, revised, (bulk.put(key, marked) for key, marked in _marked(revised, documents)))


def _marked(revised: Generation, documents: Iterable[Document]) -> Iterator[tuple[str, msgspec.Raw]]:
    return ((each.key, msgspec.Raw(b'{"revision":%d,%s' % (revised.revision, each.source[1:]))) for each in documents)


def _read_log(engine: Engine, site: str) -> tuple[_Log | None, dict[str, Any]]:
    if found := reads.get_versioned(engine, Store(engine, site).index, [_LOG], missing_ok=True):
        return msgspec.convert(found[_LOG][0], _Log), found[_LOG][1]
    return None, {"op_type": "create"}


def _logged_actions(engine: Engine, log: _Log) -> list[bytes]:
    """They are deleted once they have been carried out."""
    with contextlib.suppress(ModelLost):
        if stored := StoredModel.named(Store(engine, log.generation.site), log.actions):
            return msgspec.msgpack.decode(stored.part(_LOG), type=list[bytes])
    return []


def _is_unfinished(engine: Engine, revised: Generation) -> bool:
    if not (found := generation_named(engine, revised.index)):
        return False
    return found.revision < revised.revision or revision_alias(engine, revised) not in _marks(engine, revised)


def _marks(engine: Engine, generation: Generation) -> list[str]:
    aliases = engine.request("GET", f"/{generation.index}/_alias")[generation.index]["aliases"]
    return [name for name in aliases if name.startswith(revision_alias(engine, generation).rpartition(".")[0])]


def _carry_out(engine: Engine, revised: Generation, actions: Iterable[bytes]) -> None:
    """Searches see all of the documents at once. Caches learn of them last, from the name of an alias."""
    index = revised.index
    engine.request("PUT", f"/{index}/_settings", {"index.blocks.write": False})
    bulk.send_all(engine, index, actions)
    indices.refresh(engine, index)
    building.save(engine, revised)
    mark = revision_alias(engine, revised)
    moves: list[dict[str, Any]] = [
        {"remove": {"index": index, "alias": name}} for name in _marks(engine, revised) if name != mark
    ]
    moves.append({"add": {"index": index, "alias": mark, "is_write_index": False, "filter": {"match_none": {}}}})
    engine.request("POST", "/_aliases", {"actions": moves})
