import pytest

from catalog.engine import bulk, indices, reads
from catalog.engine.client import Engine, EngineDown, EngineError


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
