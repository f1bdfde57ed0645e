"""Write a new generation, from nothing or as a clone of the live one."""

import hashlib
import math
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import msgspec

import es_mappings
from catalog.engine import bulk, indices, reads
from catalog.engine.client import Engine
from catalog.fields.layout import Value
from catalog.index.documents import TEXTS, index_body, to_document, whole_text
from catalog.index.generations import Generation, describe
from catalog.index.page import Copy, Kind, Page
from catalog.index.rights.sight import RESTRICTED

RECORD = "record"  # the type of a document that was pushed
PAGES_IN_A_SHARD, MAX_SHARDS = 60_000, 8  # unless the owner sets their number
_SEALS = ("hash", "text_hash", "characters")


class Entry(msgspec.Struct, gc=False):
    """What publishing compares of a document. These are fields of every document."""

    url: str
    hash: str
    text_hash: str
    characters: int
    type: str


class Document(msgspec.Struct, gc=False):
    key: str
    entry: Entry
    source: bytes  # JSON


def digest(data: bytes) -> str:
    return hashlib.sha1(data, usedforsecurity=False).hexdigest()[:32]


def document_of(page: Page) -> Document:
    fields = to_document(page)
    fields |= {"copies": page.copies, "copy_keys": [copy.key for copy in page.copies]}
    return seal(page.key, fields)


def seal(key: str, fields: dict[str, Any]) -> Document:
    """Add the fields of Entry to a document, or make them anew."""
    for name in _SEALS:
        fields.pop(name, None)
    text = whole_text(fields)
    source = msgspec.json.encode(fields, order="sorted")
    entry = Entry(fields["url"], digest(source), digest(text.encode()), len(text), fields["type"])
    added = msgspec.json.encode({name: getattr(entry, name) for name in _SEALS})
    return Document(key, entry, b",".join((added[:-1], memoryview(source)[1:])))  # the two objects as one


def _body() -> dict[str, Any]:
    body = index_body()
    body["mappings"]["properties"] |= es_mappings.load("bookkeeping")
    return body


def layout(engine: Engine) -> str:
    """Only a generation with the same layout can be cloned."""
    return digest(msgspec.json.encode([_body(), engine.settings.shards or 1], order="sorted"))


def entries_of(engine: Engine, generation: Generation) -> Iterator[tuple[str, Entry]]:
    found = reads.scan(engine, generation.index, None, list(Entry.__struct_fields__), batch=2000)
    return ((key, msgspec.convert(source, Entry)) for key, source in found)


def texts_of(engine: Engine, generation: Generation, keys: list[str]) -> dict[str, str]:
    """The start of these pages' text. One may have ten million characters, so a few are read at a time."""
    batches = (
        reads.get_many(engine, generation.index, keys[n : n + 5], _source=",".join(TEXTS))
        for n in range(0, len(keys), 5)
    )
    return {key: text_of(source) for batch in batches for key, source in batch.items()}


def text_of(source: dict[str, Any]) -> str:
    return whole_text(source)[:200_000]


class Published(msgspec.Struct):
    """A live page, as `why` needs it."""

    url: str
    title: str
    text: str
    comments: str = ""
    kind: Kind = ""
    copies: list[Copy] = []
    fields: dict[str, Value] = {}
    unread_fields: list[str] = []
    audience: str = ""


def find_page(engine: Engine, generation: Generation, key: str) -> Published | None:
    """The page with this key, or the one that it was folded into."""
    query = {"bool": {"should": [{"ids": {"values": [key]}}, {"term": {"copy_keys": key}}]}}
    body = {"query": query, "size": 1, "_source": list(Published.__struct_fields__)}
    hits = reads.search(engine, [generation.index], body)["hits"]["hits"]
    return msgspec.convert(hits[0]["_source"], Published) if hits else None


def create(engine: Engine, generation: Generation, pages: int = 0) -> None:
    """For about this many pages. A search gives each shard a core of its own."""
    body = _body()
    body["settings"]["refresh_interval"] = "2s"  # or the last refresh has all to flush, on one core
    body["mappings"]["_meta"] = describe(generation)
    shards = engine.settings.shards or min(math.ceil(pages / PAGES_IN_A_SHARD), MAX_SHARDS)
    indices.create(engine, generation.index, body, shards=shards)


def clone(engine: Engine, source: Generation, generation: Generation) -> None:
    indices.block_writes(engine, source.index)  # a revision lifts that block, and so do owners after a full disk
    # A clone that inherits the block of a disk that was full can never start.
    blocks = dict.fromkeys(f"index.blocks.{name}" for name in ("write", "read_only", "read_only_allow_delete"))
    body = {"settings": blocks | indices.replication(engine)}
    engine.request("POST", f"/{source.index}/_clone/{generation.index}", body, timeout=600)
    indices.wait_until_open(engine, generation.index, 30)


def write(engine: Engine, generation: Generation, documents: Iterable[Document], removed: Iterable[str] = ()) -> int:
    """Returns how many documents were sent."""
    bulk.send_all(engine, generation.index, map(bulk.delete, removed))
    actions = (bulk.put(document.key, msgspec.Raw(document.source)) for document in documents)
    return bulk.send_all(engine, generation.index, actions)


def close(engine: Engine, generation: Generation) -> int:
    """Make it searchable, and closed to writes. Returns how many pages it holds."""
    with ThreadPoolExecutor(1) as thread:  # each of the two keeps one core busy
        refreshed = thread.submit(indices.refresh, engine, generation.index)
        engine.request("PUT", f"/{generation.index}/_settings", {"index.blocks.write": True, "refresh_interval": "-1"})
    refreshed.result()
    counted = reads.search(engine, [generation.index], {"size": 0, "track_total_hits": True})
    return int(counted["hits"]["total"]["value"])


def save(engine: Engine, generation: Generation) -> None:
    found = reads.search(engine, [generation.index], {"size": 0, "terminate_after": 1, "query": RESTRICTED})
    meta = describe(generation, restricted=bool(found["hits"]["total"]["value"]))
    engine.request("PUT", f"/{generation.index}/_mapping", {"_meta": meta})


def add_rights_fields(engine: Engine, generation: Generation) -> None:
    """An earlier release made none."""
    fields = {name: _body()["mappings"]["properties"][name] for name in ("audience", "narrowed")}
    engine.request("PUT", f"/{generation.index}/_mapping", {"properties": fields})
