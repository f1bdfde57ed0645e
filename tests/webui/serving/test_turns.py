import queue
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
import urllib3

from sites.settings.web import WebSettings
from tests.support.serving import serving
from tests.support.web import file
from webui.identity.proxy import Client
from webui.serving.rate_limit import TooFast
from webui.serving.turns import Turns

LOCAL = "127.0.0.1"


class Requests:
    """Requests that run until they are ended."""

    def __init__(self, max_waiting=50, **web):
        self.turns, self.web = Turns(max_waiting), WebSettings(**web)
        self.begun, self.ends = queue.Queue(), {}

    def send(self, address, name, quick=False):
        """Returns once the request runs or waits."""
        end, before = self.ends.setdefault(name, threading.Event()), self._count()

        def answer():
            with self.turns.take(Client(address, address == LOCAL, False), self.web, quick=quick):
                self.begun.put(name)
                end.wait()

        threading.Thread(target=answer, daemon=True).start()
        while self._count() == before:
            time.sleep(0.001)

    def _count(self):
        with self.turns._lock:
            return len(self.turns._waiting) + self.turns._running.total()

    def next(self, count=1):
        return sorted(self.begun.get(timeout=30) for _ in range(count))

    def end(self, name):
        self.ends[name].set()
        return self.next()


def test_one_address_has_fewer_than_half_of_the_threads_and_its_other_requests_wait():
    requests = Requests(threads=8)
    for number in range(10):
        requests.send(f"2001:db8::{number}", f"a{number}")
    requests.send("192.0.2.2", "b")
    assert requests.next(4) == ["a0", "a1", "a2", "b"]
    assert [requests.end(f"a{number}") for number in range(7)] == [[f"a{number}"] for number in range(3, 10)]


def test_a_free_thread_goes_to_who_has_the_least_and_then_to_a_suggestion():
    requests = Requests(threads=2)
    for name in ("first", "second", "search"):
        requests.send(LOCAL, name)
    requests.send(LOCAL, "suggestion", quick=True)
    requests.send("192.0.2.2", "other")
    assert requests.next(2) == ["first", "second"]
    assert [requests.end(name) for name in ("first", "other", "second")] == [["other"], ["suggestion"], ["search"]]


def test_only_a_flood_is_refused():
    requests = Requests(max_waiting=2, threads=3)
    for number in range(3):
        requests.send("192.0.2.1", number)
    with pytest.raises(TooFast), requests.turns.take(Client("192.0.2.1", False, False), requests.web):
        pass
    with requests.turns.take(Client("192.0.2.2", False, False), requests.web):
        assert requests.next() == [0]


def test_the_server_answers_others_while_one_visitors_requests_hang(owner, web):
    arrived, released = threading.Semaphore(0), threading.Event()

    def hang(request):
        arrived.release()
        released.wait()
        return file("{}", "application/json")

    web["/"] = file('{"version": {"distribution": "opensearch", "number": "3.0.0"}}', "application/json")
    web.fallback = hang
    owner.tables["engine"]["url"] = web.url
    owner.save()
    http = urllib3.PoolManager(maxsize=21)
    with serving(owner) as process, ThreadPoolExecutor(20) as pool:

        def get(path, visitor):
            headers = {"X-Forwarded-For": visitor}
            return http.request("GET", process.url + path, headers=headers, retries=False, timeout=60).status

        try:
            hanging = [pool.submit(get, "/api/search?q=x", "192.0.2.1") for _ in range(20)]
            assert all(arrived.acquire(timeout=60) for _ in range(3))
            assert [get("/api/profile", "192.0.2.2") for _ in range(5)] == [200] * 5
            assert [each.result() for each in hanging if each.done()] == []
            assert sum(arrived.acquire(blocking=False) for _ in hanging) < 5  # the server's own chores hang too
        finally:
            released.set()
        assert 429 not in [each.result() for each in hanging]
        assert get("/api/profile", "192.0.2.1") == 200
