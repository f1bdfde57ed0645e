"""A step of learning that runs in a process of its own, on a core that would idle."""

import contextlib
import os
import tempfile
from collections.abc import Callable, Iterator
from multiprocessing.connection import Connection
from typing import Any

from pipelines.reading.pool_worker import Context, prepare
from sites.errors import SiteseekError

# It is called with the items that were given and the arguments of `begin`.
Step = Callable[..., Iterator[Any]]


class Apart:
    """`give` it items, let it `begin`, and `take` what it yields. Only `take` waits for it."""

    def __init__(self, step: Step) -> None:
        with tempfile.TemporaryFile() as file:  # it has no name, so it is gone however the processes end
            self._items = Connection(os.dup(file.fileno()))
        self._pipe, theirs = Context().Pipe()
        self._process = Context().Process(target=_run, args=(step, self._items, theirs))
        self._process.start()
        theirs.close()

    def give(self, item: object) -> None:
        self._items.send(item)

    def begin(self, *arguments: object) -> None:
        os.lseek(self._items.fileno(), 0, os.SEEK_SET)
        self._items.close()
        with _alive():
            self._pipe.send(arguments)

    def take(self) -> Any:
        """What the step raises is raised here."""
        with _alive():
            found = self._pipe.recv()
        if isinstance(found, Exception):
            raise found
        return found

    def close(self) -> None:
        self._process.terminate()
        self._process.join()
        self._items.close()
        self._pipe.close()


@contextlib.contextmanager
def _alive() -> Iterator[None]:
    try:
        yield
    except (EOFError, OSError):
        raise SiteseekError("A process that helps to publish was killed. Check the machine's memory.") from None


def _run(step: Step, items: Connection, pipe: Connection) -> None:
    def given() -> Iterator[Any]:
        with contextlib.suppress(EOFError):
            while True:
                yield items.recv()

    prepare(())
    try:
        for found in step(given(), *pipe.recv()):
            pipe.send(found)
    except Exception as error:
        pipe.send(error)
