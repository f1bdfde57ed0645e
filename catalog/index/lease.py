"""The lease: whatever changes a site holds it, so that two such jobs never overlap, on any machines."""

import contextlib
import itertools
import os
import secrets
import socket
import threading
import time
from pathlib import Path
from typing import Any, Self

import msgspec
import psutil

import es_mappings
from catalog.engine import indices
from catalog.engine.client import Engine, EngineError
from sites.errors import SiteseekError

SECONDS = 120.0


class SiteBusy(SiteseekError):
    """Another job holds the lease."""


class LeaseLost(SiteseekError):
    """The lease expired and another job took it. The holder must change nothing more."""


class Holder(msgspec.Struct):
    token: str
    purpose: str
    host: str
    namespace: int  # containers may share a host name, and cannot see each other's processes
    pid: int
    born: float
    expires: float
    crew: str = ""  # the id of a run whose other workers may take the lease over, so it outlives its process

    @classmethod
    def this_process(cls, purpose: str, seconds: float) -> Self:
        born = psutil.Process().create_time()
        return cls(secrets.token_hex(16), purpose, *_machine(), os.getpid(), born, time.time() + seconds)

    @property
    def is_gone(self) -> bool:
        if self.expires < time.time():
            return True
        if self.crew or (self.host, self.namespace) != _machine():
            return False
        try:
            process = psutil.Process(self.pid)
            return process.status() == psutil.STATUS_ZOMBIE or abs(process.create_time() - self.born) > 5
        except psutil.NoSuchProcess:
            return True


def _machine() -> tuple[str, int]:
    namespace = Path("/proc/self/ns/pid")
    return socket.gethostname(), namespace.stat().st_ino if namespace.exists() else 0


def _read(engine: Engine, site: str) -> tuple[Holder | None, dict[str, Any]]:
    """The holder, and the parameters that let a write succeed only if that is still so."""
    found = engine.request("GET", f"/{engine.prefix}-leases/_doc/{site}", missing_ok=True)
    if not found:
        return None, {"op_type": "create"}
    unchanged = {"if_seq_no": found["_seq_no"], "if_primary_term": found["_primary_term"]}
    return msgspec.convert(found["_source"], Holder), unchanged


def holder_of(engine: Engine, site: str) -> Holder | None:
    """The living holder of a site's lease."""
    holder, _ = _read(engine, site)
    return holder if holder and not holder.is_gone else None


class Lease:
    """A context manager. A thread renews it; `renew` proves, just before a change, that it is still held."""

    def __init__(
        self,
        engine: Engine,
        site: str,
        purpose: str,
        seconds: float = SECONDS,
        *,
        crew: str = "",
        inherited: bool = False,
        part: str = "",
        waits: bool = False,
    ) -> None:
        """An `inherited` lease is taken from another worker of the same `crew`, and from nobody else.

        One on a `part` of the site is apart from the site's own. One that `waits` does not raise SiteBusy.
        """
        self.purpose, self.part, self._waits = purpose, part, waits
        self._name = f"{site}.{part}" if part else site  # no site has a dot in its name
        self.inner: Lease | None = None  # a further lease, which `renew` proves too
        self.engine, self.site, self._seconds, self._inherited = engine, site, seconds, inherited
        self._path = f"/{engine.prefix}-leases/_doc/{self._name}"
        self._holder = Holder.this_process(purpose, seconds)
        self._holder.crew = crew
        self._lock, self._released = threading.Lock(), threading.Event()
        self.lost = False

    def __enter__(self) -> Self:
        indices.ensure(self.engine, f"{self.engine.prefix}-leases", es_mappings.load("leases"))
        if self._inherited:
            self._inherit()
        else:
            self._acquire_in_turn()
        threading.Thread(target=self._keep, daemon=True).start()
        return self

    def _acquire_in_turn(self) -> None:
        for pause in itertools.chain(itertools.repeat(0.03, 100), itertools.repeat(0.3)):
            try:
                return self._acquire()
            except SiteBusy:
                if not self._waits:
                    raise
            time.sleep(pause)
        return None

    def _acquire(self) -> None:
        holder, unchanged = _read(self.engine, self._name)
        if holder and not holder.is_gone:
            job = f"{holder.purpose} is running (process {holder.pid} on {holder.host})"
            raise SiteBusy(f"{self.site} is busy: its {job}. Wait until that ends.")
        if not self._write(unchanged):
            raise SiteBusy(f"{self.site} is busy: another job on it has just started. Wait until that ends.")

    def _inherit(self) -> None:
        while True:
            holder, unchanged = _read(self.engine, self._name)
            if not holder or holder.crew != self._holder.crew:
                raise LeaseLost("The run that this worker helped with has ended.")
            if self._write(unchanged):
                return

    def end_sharing(self) -> None:
        """From now on no worker can inherit it, and it ends with this process."""
        self._holder.crew, self._seconds = "", SECONDS
        self.renew()

    def abandon(self) -> None:
        """Stop renewing it, and leave it for the worker that inherits it."""
        self._released.set()

    def renew(self) -> None:
        self._renew()
        if self.inner:
            self.inner.renew()

    def _renew(self) -> None:
        with self._lock:
            holder, unchanged = _read(self.engine, self._name)
            if not holder or holder.token != self._holder.token or not self._write(unchanged):
                self.lost = True
                raise LeaseLost(f"This job stalled, and another took {self.site} over. It published nothing.")

    def __exit__(self, *_: object) -> None:
        self._released.set()
        with self._lock, contextlib.suppress(EngineError):  # a lease that cannot be released expires
            holder, unchanged = _read(self.engine, self._name)
            if holder and holder.token == self._holder.token:
                self.engine.request("DELETE", self._path, params=unchanged)

    def _write(self, unchanged: dict[str, Any]) -> bool:
        self._holder.expires = time.time() + self._seconds
        try:
            self.engine.request("PUT", self._path, self._holder, params=unchanged)
        except EngineError as error:
            if error.status != 409:
                raise
            # The engine repeats a write whose node was lost, and the replica may have it already.
            return _read(self.engine, self._name)[0] == self._holder
        return True

    def _keep(self) -> None:
        while not self._released.wait(self._seconds / 6) and not self.lost:
            with contextlib.suppress(EngineError, LeaseLost):
                self._renew()
