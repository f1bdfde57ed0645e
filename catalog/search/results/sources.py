"""The pages behind a search's hits. The same long pages are hit again and again, and are slow to fetch."""

import sys
from collections.abc import Hashable, Sequence
from typing import Any

from catalog.search.corpus import Corpus, Memo, Query

MAX_BYTES = 64 * 2**20
WITHOUT_SOURCE: Query = {"_source": False, "seq_no_primary_term": True}

Found = dict[str, Any]


def _bytes(value: Any) -> int:
    """Roughly."""
    if isinstance(value, dict):
        return 100 + sum(map(_bytes, value.values()))
    return 250 * len(value) if isinstance(value, list) else sys.getsizeof(value)


_SOURCES: Memo[dict[str, Any]] = Memo(MAX_BYTES, _bytes)


def with_sources(corpus: Corpus, found: list[Found], fields: Sequence[str]) -> list[Found]:
    """For hits of a search `WITHOUT_SOURCE`. That has just let this very version of each through the door.

    Callers share the sources, and must not change them. A page that has gone since is left out.
    """

    def version(hit: Found) -> Hashable:
        return corpus.engine.url, hit["_index"], hit["_id"], hit["_primary_term"], hit["_seq_no"], *fields

    sources = {(hit["_index"], hit["_id"]): _SOURCES.get(version(hit)) for hit in found}
    if missing := [place for place, source in sources.items() if source is None]:
        holders = corpus.only(name for name, view in corpus.generations.items() if view.index in dict(missing))
        keys = sorted({key for _, key in missing})
        body = {"query": {"ids": {"values": keys}}, "size": len(keys) * len(holders.indices), "track_total_hits": False}
        for hit in holders.ask(WITHOUT_SOURCE | body | {"_source": fields})["hits"]["hits"]:
            sources[hit["_index"], hit["_id"]] = _SOURCES.put(version(hit), hit["_source"])
    return [hit | {"_source": source} for hit in found if (source := sources[hit["_index"], hit["_id"]])]
