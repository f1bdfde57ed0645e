"""Where a generation's site model is kept: as named parts, in the site's store, which no visitor's request reads.

The bytes of a part are stored in pieces whose ids are their digests, and so is the list of a model's parts. Generations
therefore share what they have in common, and nothing that one of them relies on is ever overwritten.
"""

from collections.abc import Iterable, Iterator
from typing import Self

import msgspec
import zstandard

from catalog.engine import bulk, reads
from catalog.engine.client import EngineError
from catalog.index.building import digest
from catalog.index.generations import Generation
from catalog.index.lease import Lease
from catalog.index.store import Store
from sites.errors import SiteseekError

PIECE_BYTES = 1 << 20

_Contents = dict[str, list[str]]  # the ids of each part's pieces


class ModelLost(SiteseekError):
    """A piece is missing."""


class _Piece(msgspec.Struct):
    content: bytes
    kind: str = "model"


class StoredModel:
    """Each part is fetched when it is asked for."""

    def __init__(self, store: Store, contents: _Contents) -> None:
        self._store, self.contents = store, contents

    @classmethod
    def of(cls, store: Store, generation: Generation) -> Self | None:
        return cls.named(store, generation.model)

    @classmethod
    def named(cls, store: Store, name: str) -> Self | None:
        if not (found := reads.get_many(store.engine, store.index, [name] if name else [], missing_ok=True)):
            return None
        return cls(store, msgspec.msgpack.decode(msgspec.convert(found[name], _Piece).content))

    def part(self, name: str) -> bytes:
        ids = self.contents[name]
        found = reads.get_many(self._store.engine, self._store.index, ids)
        if not found.keys() >= set(ids):
            raise ModelLost("A newer publish has deleted this site model. Try again.")
        return zstandard.decompress(b"".join(msgspec.convert(found[each], _Piece).content for each in ids))


def save_model(store: Store, parts: Iterable[tuple[str, bytes]], onto: _Contents | None = None) -> str:
    """Returns the id for `Generation.model`. Equal parts give the same id, and are not sent again.

    `onto` has the contents of a stored model, whose other parts stay.
    """
    contents = dict(onto or {})
    present = _ids(store) if onto is None else set()

    def missing_pieces() -> Iterator[bytes]:
        for name, part in parts:
            packed = zstandard.compress(part, 1)
            pieces = [packed[start : start + PIECE_BYTES] for start in range(0, len(packed), PIECE_BYTES)]
            contents[name] = list(map(_id, pieces))
            yield from (bulk.put(_id(piece), _Piece(piece)) for piece in pieces if _id(piece) not in present)
        if _id(listing := msgspec.msgpack.encode(contents)) not in present:
            yield bulk.put(_id(listing), _Piece(listing))

    bulk.send_all(store.engine, store.index, missing_pieces())
    return _id(msgspec.msgpack.encode(contents))


def forget_models(lease: Lease, keep: Iterable[Generation]) -> None:
    """Delete every piece that these generations do not need, those that a killed run left included."""
    store = Store(lease.engine, lease.site)
    unneeded = _ids(store)
    for generation in keep:
        if model := StoredModel.of(store, generation):
            unneeded.difference_update([generation.model], *model.contents.values())
    if unneeded:
        lease.renew()
        bulk.send_all(store.engine, store.index, map(bulk.delete, unneeded))


def _id(piece: bytes) -> str:
    return f"model-{digest(piece)}"


def _ids(store: Store) -> set[str]:
    try:
        store.refresh()
    except EngineError as error:
        if error.kind != "index_not_found_exception":  # an imported site has no store
            raise
        return set()
    return {key for key, _ in reads.scan(store.engine, store.index, {"term": {"kind": "model"}}, False, batch=5000)}
