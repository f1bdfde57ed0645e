"""Bulk requests in which no item is lost in silence."""

import time
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

import msgspec

from catalog.engine.client import Engine, EngineDown, EngineError, describe_failure

BATCH_BYTES = 2 * 1024 * 1024
REQUEST_BYTES = 10 * 1024 * 1024  # what the smaller hosted clusters take
WAITING_BATCHES = 4  # beside those under way, so that the engine has work while the sender does something else
RETRY_PAUSES = (0.1, 0.4, 1, 2, 4, 8, 15)
_RETRY_STATUSES = (429, 500, 502, 503, 504)


def put(key: str, document: Any, unchanged: dict[str, int] | None = None) -> bytes:
    """With `unchanged`, from `reads.get_versioned`, it is passed over if the document has been written since."""
    return _lines({"index": {"_id": key, **(unchanged or {})}}, document)


def create(key: str, document: Any) -> bytes:
    """It is passed over if there is such a document."""
    return _lines({"create": {"_id": key}}, document)


def update(key: str, fields: Any) -> bytes:
    return _lines({"update": {"_id": key, "retry_on_conflict": 3}}, {"doc": fields})


def delete(key: str, unchanged: dict[str, int] | None = None) -> bytes:
    return _lines({"delete": {"_id": key, **(unchanged or {})}})


def _lines(*values: Any) -> bytes:
    return _ENCODER.encode_lines(values)


_ENCODER = msgspec.json.Encoder()


def send(engine: Engine, index: str, actions: list[bytes]) -> None:
    """Apply every action or raise. A batch that is too large for the engine goes in halves."""
    if len(actions) < 2 or sum(map(len, actions)) <= REQUEST_BYTES:
        try:
            return _send_whole(engine, index, actions)
        except EngineError as error:
            if error.status != 413:
                raise
        if len(actions) < 2:
            raise _too_large(index, actions[0])
    send(engine, index, actions[: len(actions) // 2])
    return send(engine, index, actions[len(actions) // 2 :])


def _too_large(index: str, action: bytes) -> EngineError:
    header, *document = map(msgspec.json.decode, action.splitlines())
    name = (document and document[0].get("url")) or next(iter(header.values()))["_id"]
    return EngineError(
        f"{index} refused {name}: {len(action):,} bytes are more than the engine takes in one request (413). "
        "Raise http.max_content_length, or the limit of a proxy before it, or leave that page out with deny.",
        413,
    )


def _send_whole(engine: Engine, index: str, actions: list[bytes]) -> None:
    """Each action may be repeated safely, so what failed for a passing cause is sent again."""
    for pause in (*RETRY_PAUSES, None):
        try:
            actions, cause = _attempt(engine, index, actions)
        except EngineDown as error:
            cause = error
        if not actions:
            return
        if pause is None:
            raise cause
        time.sleep(pause)


def _attempt(engine: Engine, index: str, actions: list[bytes]) -> tuple[list[bytes], EngineError]:
    params = {"filter_path": "items.*._id,items.*.status,items.*.error"}
    items = engine.request("POST", f"/{index}/_bulk", b"".join(actions), params=params, timeout=300)["items"]
    again, cause = [], EngineError("")
    for action, item in zip(actions, items, strict=True):
        ((operation, result),) = item.items()
        if "error" in result and (result["status"] != 409 or operation == "update"):
            kind, reason = describe_failure(result)
            cause = EngineError(f"{index} refused document {result['_id']} ({kind}): {reason}", result["status"], kind)
            if result["status"] not in _RETRY_STATUSES:
                raise cause
            again.append(action)
    return again, cause


def send_all(engine: Engine, index: str, actions: Iterable[bytes], parallel: int = 2) -> int:
    """Stream actions on distinct ids, making the next batch while earlier ones are indexed. Returns their number."""
    count = 0
    sending: deque[Future[None]] = deque()
    threads = ThreadPoolExecutor(parallel)
    try:
        for batch in _batches(actions):
            if len(sending) >= parallel + WAITING_BATCHES:
                sending.popleft().result()
            sending.append(threads.submit(send, engine, index, batch))
            count += len(batch)
        for future in sending:
            future.result()
    finally:
        threads.shutdown(cancel_futures=True)
    return count


def _batches(actions: Iterable[bytes]) -> Iterator[list[bytes]]:
    batch: list[bytes] = []
    size = 0
    for action in actions:
        if batch and size + len(action) > BATCH_BYTES:
            yield batch
            batch, size = [], 0
        batch.append(action)
        size += len(action)
    if batch:
        yield batch
