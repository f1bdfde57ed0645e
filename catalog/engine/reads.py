"""Reads that answer from every shard, or raise.

When a node is lost, the engine turns to a replica only at the start of a search. One that is further on comes back with
some of its hits, and a scroll ends. Both are begun again here.
"""

import contextlib
import tempfile
import time
from collections.abc import Collection, Generator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import IO, Any

import msgspec

from catalog.engine.client import Engine, EngineError, describe_failure

Json = dict[str, Any]

RETRY_PAUSES = (0, 0.2)  # short, since a visitor may be waiting, and the replica is there already
SCAN_RESTARTS = 2
_PATH_LIMIT = 3000  # the engine reads a request line of 4,096 bytes
_IN_HEADER = {"request_cache"}
_KEEP = {"scroll": "10m"}


def search(engine: Engine, indices: Sequence[str], body: Json, *, timeout: float = 60, **params: Any) -> Json:
    for pause in RETRY_PAUSES:
        try:
            return _whole(_send(engine, indices, body, params, timeout))
        except EngineError as error:
            if error.status not in (500, 502, 503) and error.kind != "search_context_missing_exception":
                raise
        time.sleep(pause)
    return _whole(_send(engine, indices, body, params, timeout))


def in_one_thread(engine: Engine, body: Json) -> Json:
    """The same search, with one thread for each shard. Several would mix up the scores of a scripted similarity.

    The settings for that are not open on every hosted cluster. OpenSearch uses one thread under a limit, though it is
    never reached. Elasticsearch does for a count that lists empty buckets, and this one has no field to read.
    """
    if engine.is_opensearch:
        return {"terminate_after": 2**31 - 1} | body
    idle = {"terms": {"field": "no_such_field", "min_doc_count": 0}}
    return body | {"aggs": body.get("aggs", {}) | {"one_thread": idle}}


def search_if_present(engine: Engine, index: str, body: Json) -> Json | None:
    try:
        return search(engine, [index], body)
    except EngineError as error:
        if error.kind != "index_not_found_exception":
            raise
        return None


def _send(engine: Engine, indices: Sequence[str], body: Json, params: Json, timeout: float) -> Json:
    if len(names := ",".join(indices)) < _PATH_LIMIT:
        reply: Json = engine.request("POST", f"/{names}/_search", body, params=params, timeout=timeout)
    else:
        header = {"index": indices} | {name: params[name] for name in params.keys() & _IN_HEADER}
        lines = msgspec.json.Encoder().encode_lines([header, body])
        params = {name: params[name] for name in params.keys() - _IN_HEADER}
        (reply,) = engine.request("POST", "/_msearch", lines, params=params, timeout=timeout)["responses"]
    if "error" in reply:
        kind, reason = describe_failure(reply)
        raise EngineError(f"The engine refused a search ({kind}): {reason}", reply.get("status", 0), kind)
    return reply


def _whole(reply: Json) -> Json:
    shards = reply["_shards"]
    if reply["timed_out"] or shards["failed"] or shards["successful"] < shards["total"]:
        cause = describe_failure((shards.get("failures") or [{}])[0].get("reason", "a shard did not answer"))[1]
        message = f"The engine searched only part of the data: {cause}. Check its health and try again."
        raise EngineError(message, 504 if reply["timed_out"] else 503)
    return reply


def get_many(
    engine: Engine, index: str, ids: Collection[str], *, missing_ok: bool = False, **params: Any
) -> dict[str, Json]:
    """The source of each document that exists. With `missing_ok`, the index need not."""
    found = get_versioned(engine, index, ids, missing_ok=missing_ok, **params)
    return {key: source for key, (source, _) in found.items()}


def get_versioned(
    engine: Engine, index: str, ids: Collection[str], *, missing_ok: bool = False, **params: Any
) -> dict[str, tuple[Json, dict[str, int]]]:
    """As `get_many`, each with the parameters that let a write succeed only if the document is still the same."""
    found = engine.request("POST", f"/{index}/_mget", {"ids": list(ids)}, params=params)["docs"] if ids else []
    for kind, reason in (describe_failure(document) for document in found if "error" in document):
        if not (missing_ok and kind == "index_not_found_exception"):
            raise EngineError(f"{index} could not be read: {reason}", kind=kind)
    return {
        each["_id"]: (each["_source"], {"if_seq_no": each["_seq_no"], "if_primary_term": each["_primary_term"]})
        for each in found
        if each.get("found")
    }


def scan(
    engine: Engine, index: str, query: Json | None = None, source: Any = True, batch: int = 500
) -> Generator[tuple[str, Json], None, None]:
    """Stream (id, source) of every match, once each and in no order."""
    body = {"query": query or {"match_all": {}}, "size": batch, "sort": ["_doc"], "_source": source}
    with tempfile.SpooledTemporaryFile(1 << 18) as given:
        yield from _scan(engine, index, body, given)


def _scan(engine: Engine, index: str, body: Json, given: IO[bytes]) -> Generator[tuple[str, Json], None, None]:
    """`given` gets a line with each batch's ids. A replica has its own order, so a position would not do."""
    for restarts_left in range(SCAN_RESTARTS, -1, -1):
        given.seek(0)
        skipped = {key for line in given for key in msgspec.json.decode(line)}
        batches = _scroll(engine, search(engine, [index], body, timeout=300, **_KEEP))
        try:
            for hits in batches:
                given.write(msgspec.json.encode([hit["_id"] for hit in hits]) + b"\n")
                yield from ((hit["_id"], hit.get("_source", {})) for hit in hits if hit["_id"] not in skipped)
            return
        except EngineError:  # any kind: a scroll on a node that has left the cluster counts as a bad request
            if not restarts_left:
                raise
        finally:
            batches.close()


def _scroll(engine: Engine, reply: Json) -> Generator[list[Json], None, None]:
    try:
        with ThreadPoolExecutor(1) as ahead:  # the engine reads the next batch while the caller works on this one
            while hits := _whole(reply)["hits"]["hits"]:
                body = _KEEP | {"scroll_id": reply["_scroll_id"]}
                coming = ahead.submit(engine.request, "POST", "/_search/scroll", body, timeout=300)
                yield hits
                reply = coming.result()
    finally:
        with contextlib.suppress(EngineError):  # it expires, and this must not hide why the scan ended
            engine.request("DELETE", "/_search/scroll", {"scroll_id": reply["_scroll_id"]})
