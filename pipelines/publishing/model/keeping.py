"""Save a site model for a generation, and load it again.

What grows with the site, the pages' facts and their titles, is cut into buckets by key. Making a few pages reads a few.
"""

import functools
import itertools
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, TypeVar

import msgspec

from catalog.engine.client import Engine
from catalog.index.generations import Generation
from catalog.index.models import StoredModel, save_model
from catalog.index.store import Store
from pipelines.publishing.model.kinds.versions import Versions
from pipelines.publishing.model.site_model import Facts, SiteModel
from pipelines.publishing.model.template import Layout, Template

# Raise it when a saved model would be misread. That one then counts as none, and the next publish makes another.
FORMAT = 2
# The most that a bucket holds on average.
PAGES_IN_A_BUCKET = 256
TITLES_IN_A_BUCKET = 4096

_LAYOUT = f"layout {FORMAT}"
_NAMING = "versions and stock titles"
Key = TypeVar("Key", str, int)
Value = TypeVar("Value")


def save(engine: Engine, model: SiteModel) -> str:
    """Returns the id for `Generation.model`."""
    parts = itertools.chain(
        [(_LAYOUT, msgspec.msgpack.encode(model.template.layout))],
        [(_NAMING, msgspec.msgpack.encode((model.versions, sorted(model.stock_titles))))],
        _buckets("titles", dict.fromkeys(model.template.titles), TITLES_IN_A_BUCKET),
        _buckets("pages", model.pages, PAGES_IN_A_BUCKET),
    )
    return save_model(Store(engine, model.site), parts)


def load(engine: Engine, generation: Generation) -> SiteModel | None:
    """None for an imported generation, and for one that an earlier release made."""
    stored = StoredModel.of(Store(engine, generation.site), generation)
    if not stored or _LAYOUT not in stored.contents:
        return None
    layout = msgspec.msgpack.decode(stored.part(_LAYOUT), type=Layout)
    titles, pages = _Table(stored, "titles", dict[int, None]), _Table(stored, "pages", dict[str, Facts])
    versions, stock_titles = msgspec.msgpack.decode(stored.part(_NAMING), type=tuple[Versions, frozenset[int]])
    return SiteModel(generation.site, Template(layout, titles), pages, versions, stock_titles)


def _bucket_of(key: str | int, count: int) -> int:
    """Both kinds of key are hashes, of at least 64 bits."""
    return (int(key[:16], 16) if isinstance(key, str) else key) * count >> 64


def _buckets(name: str, table: Mapping[Key, Any], size: int) -> Iterable[tuple[str, bytes]]:
    count = 1 << (len(table) // size).bit_length()  # it seldom changes, so most buckets stay as they were
    keys: list[list[Key]] = [[] for _ in range(count)]
    for key in sorted(table):
        keys[_bucket_of(key, count)].append(key)
    for number, bucket in enumerate(keys):
        yield f"{name} {number}", msgspec.msgpack.encode({key: table[key] for key in bucket})


class _Table(Mapping[Key, Value]):
    def __init__(self, stored: StoredModel, name: str, kind: type[dict[Key, Value]]) -> None:
        self._count = sum(part.startswith(f"{name} ") for part in stored.contents)

        @functools.lru_cache(64)
        def bucket(number: int) -> dict[Key, Value]:
            return msgspec.msgpack.decode(stored.part(f"{name} {number}"), type=kind)

        self._bucket: Callable[[int], dict[Key, Value]] = bucket

    def __getitem__(self, key: Key) -> Value:
        return self._bucket(_bucket_of(key, self._count))[key]

    def __iter__(self) -> Iterator[Key]:
        return (key for number in range(self._count) for key in self._bucket(number))

    def __len__(self) -> int:
        return sum(1 for _ in self)
