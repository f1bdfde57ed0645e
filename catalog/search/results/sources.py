"""The pages behind a search's hits. The same long pages are hit again and again, and are slow to fetch."""

import sys
from collections.abc import Hashable, Sequence
from typing import Any

from catalog.search.corpus import Corpus, Memo, Query
from catalog.search.scoring.matching import either

MAX_BYTES = 64 * 2**20
MAX_FETCHED = 2500  # each of fifty hits, in each of their sites
# The engine unpacks a whole page to tell its id, which takes a third of a search. These tell it apart without.
_VERSIONED: Query = {"seq_no_primary_term": True, "docvalue_fields": ["url"]}
WITHOUT_SOURCE: Query = _VERSIONED | {"stored_fields": "_none_"}

Found = dict[str, Any]


def _bytes(value: Any) -> int:
    """Roughly."""
    if isinstance(value, dict):
        return 100 + sum(map(_bytes, value.values()))
    return 250 * len(value) if isinstance(value, list) else sys.getsizeof(value)


_PAGES: Memo[Found] = Memo(MAX_BYTES, _bytes)


def with_sources(corpus: Corpus, found: list[Found], fields: Sequence[str]) -> list[Found]:
    """And ids, for hits of a search `WITHOUT_SOURCE`. That has just let this version of each through the door.

    Callers share the sources, and must not change them. A page that has changed since comes as it is now, and one
    that has gone is left out.
    """

    def version(hit: Found) -> Hashable:
        return corpus.engine.url, _place(hit), hit["_primary_term"], hit["_seq_no"], *fields

    pages = {version(hit): _PAGES.get(version(hit)) for hit in found}
    if missing := [hit for hit in found if not pages[version(hit)]]:
        for hit in _fetched(corpus, missing, fields):
            pages[version(hit)] = pages[_place(hit)] = whole = {"_id": hit["_id"], "_source": hit["_source"]}
            if _url(hit):
                _PAGES.put(version(hit), whole)
    return [hit | page for hit in found if (page := pages[version(hit)] or pages.get(_place(hit)))]


def _fetched(corpus: Corpus, hits: list[Found], fields: Sequence[str]) -> list[Found]:
    indices = {hit["_index"] for hit in hits}
    holders = corpus.only(name for name, view in corpus.generations.items() if view.index in indices)
    wanted: list[Query] = [{"terms": {"url": list(filter(None, map(_url, hits)))}}]
    if numbers := [hit["_seq_no"] for hit in hits if not _url(hit)]:
        wanted.append({"bool": {"filter": {"terms": {"_seq_no": numbers}}, "must_not": {"exists": {"field": "url"}}}})
    body = _VERSIONED | {"query": either(wanted), "size": MAX_FETCHED, "track_total_hits": False, "_source": fields}
    fetched: list[Found] = holders.ask(body)["hits"]["hits"]
    return fetched


def _place(hit: Found) -> Hashable:
    return hit["_index"], _url(hit) or hit["_seq_no"]


def _url(hit: Found) -> str:
    """Empty if it is too long for the engine to index."""
    return str(hit.get("fields", {}).get("url", [""])[0])
