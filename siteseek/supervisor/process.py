"""A server in a child process, and the signals that end the parent."""

import contextlib
import os
import signal
import socket
import subprocess
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path

from catalog.engine.pidfile import PidFile, end_group
from sites.errors import ConfigError, SiteseekError
from sites.locations import make_passable

START_SECONDS = 120
STOP_SECONDS = 15


class ServerProcess:
    """It has a process group of its own, so Ctrl-C reaches the parent alone, which stops things in order."""

    def __init__(
        self,
        name: str,
        args: Sequence[str],
        pidfile: Path,
        *,
        cwd: Path | None = None,
        env: Mapping[str, str] | None = None,
        on_output: Callable[[str], object],
    ) -> None:
        self.name, self._last_lines = name, deque[str](maxlen=3)
        self._process = PidFile(pidfile).spawn(
            args, cwd=cwd, env={**os.environ, **(env or {})}, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
        )
        self._relay = threading.Thread(target=self._read, args=(on_output,), daemon=True)
        self._relay.start()

    def wait_until_listening(self, host: str, port: int) -> None:
        deadline = time.monotonic() + START_SECONDS
        while not (failure := self.failure()) and time.monotonic() < deadline:
            with contextlib.suppress(OSError), socket.create_connection((host, port), 1):
                return
            time.sleep(0.05)
        raise SiteseekError(failure or f"{self.name} did not listen on port {port} within {START_SECONDS} seconds.")

    def failure(self) -> str | None:
        """How it ended; None while it runs."""
        if (status := self._process.poll()) is None:
            return None
        if status < 0:
            return f"{self.name} was killed by signal {-status}."
        self._relay.join(1)
        return "\n  ".join([f"{self.name} ended with status {status}.", *self._last_lines])

    def stop(self) -> None:
        """Its children end too, even if it has died and left them behind."""
        end_group(self._process.pid, STOP_SECONDS)
        self._process.wait()

    def _read(self, on_output: Callable[[str], object]) -> None:
        assert self._process.stdout
        with self._process.stdout as output:
            for raw in output:
                self._last_lines.append(line := raw.decode(errors="replace").rstrip())
                with contextlib.suppress(OSError):  # a full pipe would stall the server
                    on_output(line)


@contextlib.contextmanager
def own_folder(folder: Path, command: str) -> Iterator[None]:
    """Make the folder, and be the only process of this command that uses it."""
    pidfile = PidFile(folder / f"{command}.pid")
    with contextlib.ExitStack() as stack:
        try:
            make_passable(folder)
            stack.enter_context(pidfile.held())
        except BlockingIOError:
            other = f"`siteseek {command}` is running already (process {pidfile.pid()}, data in {folder})"
            raise SiteseekError(f"{other}. Use that one, or stop it first.") from None
        except OSError as error:
            raise ConfigError(f"engine.data: {folder} cannot be used: {error.strerror}. Choose another.") from None
        yield


@contextlib.contextmanager
def until_signalled() -> Iterator[None]:
    """Ctrl-C, SIGTERM or a closed terminal ends the block. A second signal cannot cut its clean-up short."""
    numbers = [signal.SIGINT, signal.SIGTERM]
    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # as under nohup
        numbers.append(signal.SIGHUP)

    def interrupt(*_: object) -> None:
        for number in numbers:
            signal.signal(number, lambda *_: None)
        raise KeyboardInterrupt

    for number in numbers:
        signal.signal(number, interrupt)
    with contextlib.suppress(KeyboardInterrupt):
        yield
