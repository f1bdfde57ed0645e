"""Extraction in worker processes, so that a file that hangs or crashes its reader costs that file alone."""

import asyncio
import pickle
import signal
from collections.abc import Callable
from concurrent.futures import BrokenExecutor
from multiprocessing.util import Finalize
from typing import Any, TypeVar

from pebble import ProcessExpired, ProcessPool

from pipelines.extractors.base import ExtractionError
from pipelines.reading import pool_worker
from sites.site import Site

Result = TypeVar("Result")

ATTEMPTS = 3
CHECK_SECONDS = 1


class ExtractionPool:
    """Serves any number of sites from one event loop. Calls wait their turn, and waiting is not timed."""

    def __init__(self, workers: int) -> None:
        self._workers = workers
        self._modules: tuple[str, ...] = ()
        self._pool: ProcessPool | None = None
        self._closed = False
        # A process waits for its children as it exits, and a multiprocessing child does so without running atexit.
        Finalize(None, self.close, exitpriority=100)

    def start(self, *modules: str) -> None:
        """Launch the workers and return at once. They import the HTML extractor and these modules meanwhile."""
        self._modules = modules
        self._running_pool()

    async def run(self, function: Callable[..., Result], *args: Any, site: Site) -> Result:
        """Call a top-level function in a worker, within the site's limits. Every failure is an ExtractionError."""
        # Pebble loses a task that it cannot unpickle, so it only ever sees bytes.
        call = pickle.dumps((function, args), pickle.HIGHEST_PROTOCOL)
        try:
            result: Result = pickle.loads(await self._send(call, site))
        except TimeoutError:
            raise ExtractionError(
                f"Reading it took longer than {site.extract_seconds:g} seconds. Raise extract_seconds to read it."
            ) from None
        except ProcessExpired as error:
            raise ExtractionError(
                f"Its reader crashed ({_ending(error.exitcode)}). The file is damaged, "
                f"or needs more than the {site.extract_megabytes} MB that extract_megabytes allows."
            ) from None
        return result

    def close(self) -> None:
        """End the workers now. Calls that have not returned raise RuntimeError."""
        self._closed = True
        self._discard_pool()

    async def _send(self, call: bytes, site: Site) -> bytes:
        # Pebble gives up when a worker dies between two tasks: it fails some of those that wait, and forgets the
        # rest. No file is to blame for that, so they go to a new pool.
        for _ in range(ATTEMPTS):
            pool = self._running_pool()
            try:
                future = pool.schedule(pool_worker.perform, (call, site.extract_megabytes), {}, site.extract_seconds)
            except RuntimeError:
                continue
            task = asyncio.wrap_future(future)
            try:
                while not task.done() and pool.active:
                    await asyncio.wait([task], timeout=CHECK_SECONDS)
                if task.done() and not isinstance(task.exception(), BrokenExecutor):
                    return task.result()
            finally:
                task.cancel()
        raise ExtractionError("The processes that read files keep ending. Check the machine's memory, and the log.")

    def _running_pool(self) -> ProcessPool:
        if self._closed:
            raise RuntimeError("The extraction pool is closed.")
        # Asking whether a new pool is active launches its workers.
        while self._pool is None or not self._pool.active:
            self._discard_pool()
            context: Any = pool_worker.Context()
            self._pool = ProcessPool(self._workers, 0, pool_worker.prepare, (self._modules,), context)
        return self._pool

    def _discard_pool(self) -> None:
        if self._pool is not None:
            pool, self._pool = self._pool, None
            pool.stop()  # type: ignore[no-untyped-call]
            pool.join()


def _ending(exit_code: int) -> str:
    return (signal.strsignal(-exit_code) or "").lower() if exit_code < 0 else f"exit status {exit_code}"
