"""A loopback proxy in front of the engine. It springs a fault at an exact request, with no hook in the product."""

import json
import threading
from dataclasses import dataclass

import urllib3

from tests.support.engines import login_to_forward
from tests.support.web import Response, WebSite

JSON = {"Content-Type": "application/json"}
# About how many requests a run makes in each phase.
PHASES = {"crawling": 38, "building": 32, "swapping": 1, "tidying": 17}


class HangUp(Exception):
    """Raised in a fault, it closes the connection without a reply."""


@dataclass(frozen=True)
class Point:
    """A run's request with this number in this phase, or the phase's last if it has fewer."""

    phase: str
    number: int

    @classmethod
    def draw(cls, rng, *phases):
        """Any phase if none is named."""
        (phase,) = rng.choices(phases) if phases else rng.choices(list(PHASES), (3, 4, 1, 2))
        return cls(phase, rng.randrange(PHASES[phase]))


def _ends(phase, seen):
    match phase:
        case "crawling":
            return seen.method == "PUT" and b'"phase":"publishing"' in seen.body
        case "building":
            return seen.method == "PUT" and "/_mapping" in seen.path and b'"complete":true' in seen.body
        case "swapping":
            return seen.path.startswith("/_aliases")
    return seen.method == "DELETE" and "-leases/_doc/" in seen.path and ".live" not in seen.path


class EngineProxy:
    def __init__(self, engine_url):
        self._engine_url, self._pool = engine_url, urllib3.PoolManager(maxsize=16, retries=False)
        self._server, self._lock = WebSite(), threading.Lock()
        self._server.etags, self._server.fallback = False, self._answer
        self.url = self._server.url
        self.reset()

    def reset(self):
        self._server.seen.clear()
        self._point = self._fault = None
        self._phases, self._count = list(PHASES), 0
        self.meddler = None  # while it is set, it answers every request
        self.sprung_at = None
        self.sprung = threading.Event()  # once the fault has done its work
        self.mishaps = []  # what a fault raised by mistake

    def arm(self, point, fault):
        """`fault` is called once, with the request at that point, and returns the reply."""
        self._point, self._fault = point, fault

    def spring(self, where):
        """For a fault that no point of this proxy sets off."""
        self.sprung_at = where
        self.sprung.set()

    def forward(self, seen, body=None):
        headers = {"Content-Type": seen.headers["Content-Type"] or "application/json"}
        headers |= login_to_forward(seen, self._engine_url)
        try:
            reply = self._pool.request(
                seen.method, self._engine_url + seen.path, body=body or seen.body or None, headers=headers
            )
        except urllib3.exceptions.HTTPError:
            raise HangUp from None
        product = {name: value for name, value in reply.headers.items() if name.lower() == "x-elastic-product"}
        return Response(reply.data, reply.status, JSON | product)

    def history(self):
        return "\n".join(f"{seen.status or '---'} {seen.method} {seen.path[:110]}" for seen in self._server.seen[-60:])

    def close(self):
        self._server.close()

    def _answer(self, seen):
        due = self._is_due(seen)
        try:
            return (self._fault if due else self.meddler or self.forward)(seen)
        except HangUp:
            raise
        except BaseException as error:
            self.mishaps.append(error)
            raise
        finally:
            if due:
                self.sprung.set()

    def _is_due(self, seen):
        with self._lock:
            if not self._point or self.sprung_at or not self._phases:
                return False
            phase, ends = self._phases[0], _ends(self._phases[0], seen)
            counted = phase != "swapping" and self._count == self._point.number
            if phase == self._point.phase and (ends or counted):
                self.sprung_at = f"{seen.method} {seen.path}"
                return True
            self._count += 1
            if ends:
                self._phases, self._count = self._phases[1:], 0
            return False


def rejection():
    """What an engine says when its queues are full."""
    return {"type": "rejected_execution_exception", "reason": "rejected execution: the queue is full"}


def json_reply(value, status=200):
    return Response(json.dumps(value).encode(), status, JSON)
