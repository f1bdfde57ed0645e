"""The ports on which this user's Siteseek processes listen right now, however they were chosen."""

import contextlib
from collections.abc import Iterator

from catalog.engine.pidfile import PidFile
from sites.locations import cache_folder, make_passable


@contextlib.contextmanager
def announce_port(port: int) -> Iterator[None]:
    """A user without a writable cache announces nothing, and its configured ports are still known."""
    path = cache_folder() / "ports" / str(port)
    with contextlib.ExitStack() as stack:
        with contextlib.suppress(OSError):
            make_passable(path.parent)
            stack.enter_context(PidFile(path).held())
            stack.callback(path.unlink, missing_ok=True)
        yield


def announced_ports() -> set[int]:
    return {int(path.name) for path in (cache_folder() / "ports").glob("[0-9]*") if PidFile(path).pid()}
