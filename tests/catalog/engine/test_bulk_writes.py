import threading

import pytest

from catalog.engine import bulk, indices, reads
from catalog.engine.client import Engine, EngineDown, EngineError
from tests.support.web import Response


@pytest.fixture
def index(engine):
    name = f"{engine.prefix}-numbers"
    indices.create(engine, name, {"mappings": {"properties": {"n": {"type": "integer"}}}})
    return name


class Overloaded(Engine):
    """Refuses the first bulk request whole, and then all but one item of each."""

    def __init__(self, engine):
        super().__init__(engine.url, engine.settings)
        self.bodies = []

    def request(self, method, path, body=None, **options):
        self.bodies.append(body)
        if len(self.bodies) == 1:
            raise EngineDown("busy", 429)
        lines = body.splitlines(keepends=True)
        reply = super().request(method, path, b"".join(lines[:2]), **options)
        refused = {"index": {"_id": "?", "status": 429, "error": {"type": "rejected", "reason": "the queue is full"}}}
        return {"items": reply["items"] + [refused] * (len(lines) // 2 - 1)}


def stored(engine, index):
    indices.refresh(engine, index)
    return sorted(source["n"] for _, source in reads.scan(engine, index, batch=7))


def test_items_refused_for_a_passing_cause_are_sent_again(engine, index):
    bulk.send(Overloaded(engine), index, [bulk.put(str(n), {"n": n}) for n in range(3)])
    assert stored(engine, index) == [0, 1, 2]


def test_retries_end_in_an_error(engine, index, monkeypatch):
    monkeypatch.setattr(bulk, "RETRY_PAUSES", (0, 0))
    with pytest.raises(EngineError, match="the queue is full"):
        bulk.send(Overloaded(engine), index, [bulk.put(str(n), {"n": n}) for n in range(3)])


def test_one_bad_item_is_an_error_that_names_it(engine, index):
    with pytest.raises(EngineError, match="refused document odd"):
        bulk.send_all(engine, index, [bulk.put("1", {"n": 1}), bulk.put("odd", {"n": "many"})])


def test_requests_are_bounded_by_bytes(engine, index, monkeypatch):
    sizes, send = [], bulk.send
    monkeypatch.setattr(bulk, "BATCH_BYTES", 200)
    monkeypatch.setattr(bulk, "send", lambda *args: sizes.append(len(b"".join(args[2]))) or send(*args))
    assert bulk.send_all(engine, index, (bulk.put(str(n), {"n": n}) for n in range(40))) == 40
    assert max(sizes) <= 200 and stored(engine, index) == list(range(40))


@pytest.mark.parametrize(
    "refusal",
    [
        Response(b"", 413),
        Response(b"<h1>Too large</h1>", 413, {"Content-Type": "text/html"}),
        Response(b'{"Message": "Request size exceeded 200 bytes"}', 413, {"Content-Type": "application/json"}),
    ],
)
def test_a_batch_that_is_too_large_is_split_in_order_and_a_page_that_is_is_named(engine, index, proxy, refusal):
    proxy.meddler = lambda seen: refusal if len(seen.body) > 200 else proxy.forward(seen)
    bulk.send(proxy.engine, index, [bulk.put(str(n % 10), {"n": n}) for n in range(20)])
    assert stored(engine, index) == list(range(10, 20))
    with pytest.raises(EngineError, match=r"https://a\.example/big.*413"):
        bulk.send(
            proxy.engine, index, [bulk.delete("1"), bulk.put("2", {"url": "https://a.example/big", "t": "x" * 200})]
        )


def test_no_batch_is_tried_above_the_usual_cap(engine, index, proxy, monkeypatch):
    sizes = []
    monkeypatch.setattr(bulk, "REQUEST_BYTES", 200)
    proxy.meddler = lambda seen: sizes.append(len(seen.body)) or proxy.forward(seen)
    bulk.send(proxy.engine, index, [bulk.put(str(n), {"n": n}) for n in range(20)])
    assert max(sizes) <= 200 and stored(engine, index) == list(range(20))


def test_batches_that_wait_are_not_sent_once_the_sender_has_failed(monkeypatch):
    sent, under_way, go_on = [], threading.Event(), threading.Event()

    def send(engine, index, actions):
        under_way.set()
        go_on.wait(30)
        sent.extend(actions)

    def actions():
        yield from (b"%d" % number for number in range(bulk.WAITING_BATCHES))
        under_way.wait(30)
        raise KeyError

    class Threads(bulk.ThreadPoolExecutor):
        def shutdown(self, wait=True, **options):
            super().shutdown(False, **options)
            go_on.set()
            super().shutdown(wait)

    monkeypatch.setattr(bulk, "send", send)
    monkeypatch.setattr(bulk, "BATCH_BYTES", 1)
    monkeypatch.setattr(bulk, "ThreadPoolExecutor", Threads)
    with pytest.raises(KeyError):
        bulk.send_all(None, "index", actions(), parallel=1)
    assert sent == [b"0"]
