"""The vectors in the engine. One index holds three kinds of document.

A site's SHELF says how far its vectors are and lists its PIECES, each with the vectors of some hundred passages, which
a web process loads whole. Each PASSAGE is also kept by the hash of its text, so that no text is embedded twice.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping
from datetime import UTC, datetime, timedelta
from typing import Any

import msgspec

import es_mappings
from catalog.engine import bulk, indices, reads
from catalog.engine.client import Engine
from catalog.index.building import digest
from catalog.index.generations import Generation

KEEP_UNUSED = timedelta(days=90)  # for a rollback, or a page that comes back
MARKED = ("title", "text_hash")  # the fields of a document that `mark_of` reads
_PIECES_AT_ONCE = 20


class Shelf(msgspec.Struct, kw_only=True, frozen=True):
    site: str
    label: str  # of the choice of model
    model: str  # its fingerprint
    judge: str = "english"  # or "multilingual": the kind of model that picks answers from these pages
    limit: int  # of passages
    whole: bool  # or long pages are sampled
    follows: str = ""  # the `state_of` a generation. No piece holds a page that differs from that one's
    pages: int = 0  # that it has
    done: int = 0  # of these, with vectors
    passages: int = 0
    finished: bool = False  # with fewer pages done than it has, the site is past the limit
    version: str = ""  # changes with `pieces`
    pieces: list[str] = []


class Embedded(msgspec.Struct, array_like=True, gc=False):
    """A page."""

    key: str
    mark: str
    passages: list[tuple[int, int, str]]  # each one's start and end in the text, and its hash


class Piece(msgspec.Struct):
    site: str
    pages: list[Embedded]
    vectors: bytes = b""  # of all their passages in turn, with a signed byte for each dimension

    def by_page(self) -> Iterator[tuple[Embedded, list[bytes]]]:
        width = len(self.vectors) // sum(len(page.passages) for page in self.pages)
        rows = (self.vectors[start : start + width] for start in range(0, len(self.vectors), width))
        return ((page, [next(rows) for _ in page.passages]) for page in self.pages)


class _Passage(msgspec.Struct, omit_defaults=True):
    site: str
    vector: bytes
    unused_since: datetime | None = None


Rows = list[tuple[Embedded, list[bytes]]]  # pages, each with the vectors of its passages


def index_name(engine: Engine) -> str:
    return f"{engine.prefix}-vectors"


def ensure(engine: Engine) -> None:
    indices.ensure(engine, index_name(engine), es_mappings.load("vectors"))


def state_of(generation: Generation) -> str:
    return f"{generation.index}#{generation.revision}"


def mark_of(document: Mapping[str, Any]) -> str:
    """It changes when a page's passages do."""
    return digest(msgspec.json.encode([document[field] for field in MARKED]))[:16]


def shelves(engine: Engine, sites: Iterable[str], *, with_pieces: bool = False) -> dict[str, Shelf]:
    params: dict[str, Any] = {} if with_pieces else {"_source_excludes": "pieces"}
    found = reads.get_many(engine, index_name(engine), [f"shelf:{site}" for site in sites], missing_ok=True, **params)
    return {each["site"]: msgspec.convert(each, Shelf) for each in found.values()}


def pieces(engine: Engine, ids: list[str], *, with_vectors: bool = True) -> Iterator[tuple[str, Piece]]:
    """Those that are still there."""
    params: dict[str, Any] = {} if with_vectors else {"_source_excludes": "vectors"}
    for start in range(0, len(ids), _PIECES_AT_ONCE):
        found = reads.get_many(engine, index_name(engine), ids[start : start + _PIECES_AT_ONCE], **params)
        yield from ((name, msgspec.convert(each, Piece)) for name, each in found.items())


def known_vectors(engine: Engine, hashes: Collection[str]) -> dict[str, bytes]:
    found = reads.get_many(engine, index_name(engine), hashes)
    return {name: msgspec.convert(each, _Passage).vector for name, each in found.items()}


def keeping(site: str, rows: Rows, *, unused: bool = False) -> list[bytes]:
    """The writes that keep these passages for `known_vectors`."""
    since = datetime.now(UTC) if unused else None
    vectors = {name: vector for page, each in rows for (*_, name), vector in zip(page.passages, each, strict=True)}
    return [bulk.put(name, _Passage(site, vector, since)) for name, vector in vectors.items()]


def save(engine: Engine, shelf: Shelf, add: Rows, drop: Collection[str], others: list[bytes]) -> Shelf:
    """Add a piece to the shelf and drop some, in one request. Returns the shelf as it is then."""
    listed, writes = [name for name in shelf.pieces if name not in drop], []
    if add:
        piece = Piece(shelf.site, [page for page, _ in add], b"".join(vector for _, each in add for vector in each))
        listed.append(name := f"piece:{digest(msgspec.json.encode(piece))}")
        writes.append(bulk.put(name, piece))
    shelf = msgspec.structs.replace(shelf, pieces=listed, version=digest(" ".join(listed).encode()))
    writes += [bulk.put(f"shelf:{shelf.site}", shelf), *(bulk.delete(name) for name in drop if name not in listed)]
    bulk.send(engine, index_name(engine), others + writes)
    return shelf


def forget_unused(engine: Engine) -> None:
    _delete(engine, {"range": {"unused_since": {"lt": datetime.now(UTC) - KEEP_UNUSED}}})


def forget_vectors(engine: Engine, site: str) -> None:
    engine.request("POST", f"/{index_name(engine)}/_refresh", missing_ok=True, timeout=600)
    _delete(engine, {"term": {"site": site}})


def _delete(engine: Engine, query: dict[str, Any]) -> None:
    path, params = f"/{index_name(engine)}/_delete_by_query", {"conflicts": "proceed"}
    engine.request("POST", path, {"query": query}, params=params, timeout=600, missing_ok=True)
