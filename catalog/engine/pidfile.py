"""A background process that can be found again.

The process itself holds a lock on its pid file. So a file left by a crash or a reboot is never believed,
and a signal never reaches a stranger that was given the same id.
"""

import contextlib
import fcntl
import os
import signal
import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

KILL_SECONDS = 10


class PidFile:
    def __init__(self, path: Path) -> None:
        self.path = path

    def spawn(self, args: Sequence[str], **options: Any) -> "subprocess.Popen[bytes]":
        """Start the process in a session of its own. The caller makes sure that no other holds the file."""
        self.path.unlink(missing_ok=True)
        self.path.touch(0o600)
        with self.path.open("rb") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            process = subprocess.Popen(
                args, stdin=subprocess.DEVNULL, pass_fds=[lock.fileno()], start_new_session=True, **options
            )
            self.path.write_text(f"{process.pid}\n")
        return process

    @contextlib.contextmanager
    def held(self) -> Iterator[None]:
        """Hold the file for this very process. Raises BlockingIOError if another does."""
        self.path.touch(0o600)
        with self.path.open("r+b", buffering=0) as file:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            file.truncate()
            file.write(b"%d\n" % os.getpid())
            yield

    def pid(self) -> int | None:
        """The id of the process, while it lives."""
        with contextlib.suppress(FileNotFoundError, NotADirectoryError, PermissionError), self.path.open("rb") as file:
            try:
                fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
            except BlockingIOError:
                return int(file.read() or 0) or None
        return None

    def stop(self, patience: float) -> bool:
        """End the process that `spawn` started, and its children. False if it was not running."""
        if pid := self.pid():
            end_group(pid, patience)
            _wait_while(lambda: self.pid() == pid, KILL_SECONDS)  # a process's last thread may outlive its first
        return bool(pid)


def end_group(group: int, patience: float) -> None:
    """Ask a process group to end, and kill what is left of it after `patience` seconds."""
    for number, seconds in ((signal.SIGTERM, patience), (signal.SIGKILL, KILL_SECONDS)):
        if _has_members(group):
            with contextlib.suppress(ProcessLookupError):
                os.killpg(group, number)
            _wait_while(lambda: _has_members(group), seconds)


def _has_members(group: int) -> bool:
    """Zombies do not count: in a container there may be nothing that collects them."""
    import psutil

    for pid in psutil.pids():
        with contextlib.suppress(OSError, psutil.Error):
            if os.getpgid(pid) == group and psutil.Process(pid).status() != psutil.STATUS_ZOMBIE:
                return True
    return False


def _wait_while(condition: Callable[[], bool], seconds: float) -> None:
    deadline = time.monotonic() + seconds
    while condition() and time.monotonic() < deadline:
        time.sleep(0.05)
