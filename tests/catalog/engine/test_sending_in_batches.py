import threading

import pytest

from catalog.engine import bulk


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
