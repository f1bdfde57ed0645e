"""A process of the extraction pool: how it starts, what limits it, and how it ends."""

import contextlib
import fcntl
import gc
import importlib
import logging
import multiprocessing
import os
import pickle
import resource
import signal
import sys
import threading
import time
import types
import warnings
from collections.abc import Iterator
from multiprocessing.context import SpawnContext, SpawnProcess
from typing import Any

from pipelines.extractors.base import ExtractionError, TooLarge, unreadable

PIPE_BYTES = 1 << 20
GC_THRESHOLD = 50_000  # a page is thousands of short-lived objects, and the default of 700 rescans them all the time
LAST_WORDS_SECONDS = 0.5

_launching = threading.Lock()


class Worker(SpawnProcess):
    """A fresh interpreter, since a fork of a process with threads may inherit a held lock."""

    _gone_at: float | None = None

    def start(self) -> None:
        # A spawned process imports the parent's main module, which may be all of Scrapy: show it an empty one.
        # It also inherits the signal mask, which keeps Ctrl-C away until it can ignore that itself.
        with _launching:
            main, sys.modules["__main__"] = sys.modules["__main__"], types.ModuleType("__main__")
            mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
            try:
                super().start()
            finally:
                signal.pthread_sigmask(signal.SIG_SETMASK, mask)
                sys.modules["__main__"] = main

    def is_alive(self) -> bool:
        """Pebble blames a death on the last task that it heard of, so give it time to read what the worker sent."""
        if super().is_alive():
            return True
        if self._gone_at is None:
            self._gone_at = time.monotonic() + LAST_WORDS_SECONDS
        return time.monotonic() < self._gone_at

    def terminate(self) -> None:
        """A reader that is stuck in native code obeys nothing milder. The programs that it started end with it."""
        self._gone_at = 0
        if self.pid is not None and self.exitcode is None:
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(self.pid, signal.SIGKILL)
            self.kill()


class Context(SpawnContext):
    Process = Worker

    def Pipe(self, duplex: bool = True) -> Any:
        """Room for many pages, so that workers go on while the crawler's thread holds the interpreter."""
        reader, writer = super().Pipe(duplex)
        if sys.platform == "linux":
            with contextlib.suppress(OSError):
                fcntl.fcntl(writer.fileno(), fcntl.F_SETPIPE_SZ, PIPE_BYTES)
        return reader, writer


def prepare(modules: tuple[str, ...]) -> None:
    os.setpgrp()  # not a session, which Linux may give a full share of the processor whatever its niceness
    end_with_parent()
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    # Standard output belongs to the command's JSON, and libraries complain at length about odd files.
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    logging.disable()
    warnings.simplefilter("ignore")
    for module in ("pipelines.extractors.html", *modules):
        # A module that cannot be imported fails the calls that need it, with the reason.
        with contextlib.suppress(Exception):
            importlib.import_module(module)
    gc.freeze()
    gc.set_threshold(GC_THRESHOLD)


def perform(call: bytes, megabytes: int) -> bytes:
    """Make one pickled call, and return its pickled result."""
    try:
        function, args = pickle.loads(call)
        with _memory_limit(megabytes):
            return pickle.dumps(function(*args), pickle.HIGHEST_PROTOCOL)
    except ExtractionError:
        raise
    except MemoryError:
        failure: ExtractionError = TooLarge(
            f"Reading it needs more than {megabytes} MB of memory. Raise extract_megabytes to read it."
        )
    except BaseException as error:  # A panic in a Rust library is no Exception.
        failure = unreadable(error)
    raise failure


@contextlib.contextmanager
def _memory_limit(megabytes: int) -> Iterator[None]:
    before, ceiling = resource.getrlimit(resource.RLIMIT_DATA)
    wanted = megabytes << 20
    with contextlib.suppress(ValueError):  # The system has a lower ceiling, or no such limit.
        resource.setrlimit(resource.RLIMIT_DATA, (wanted, ceiling))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_DATA, (before, ceiling))


def end_with_parent() -> None:
    """Kill this process group when the pipe from the parent closes, however the parent ended."""
    parent = multiprocessing.parent_process()
    assert parent is not None

    def watch() -> None:
        parent.join()
        os.killpg(0, signal.SIGKILL)

    threading.Thread(target=watch, daemon=True).start()
    if sys.platform == "linux":
        # Native code that holds the interpreter would keep that thread waiting. The kernel does not wait.
        fcntl.fcntl(parent.sentinel, fcntl.F_SETOWN, -os.getpid())
        fcntl.fcntl(parent.sentinel, fcntl.F_SETSIG, signal.SIGKILL)
        fcntl.fcntl(parent.sentinel, fcntl.F_SETFL, os.O_ASYNC)
