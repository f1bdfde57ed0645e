"""Start, find and stop the local engine of one data folder."""

import contextlib
import re
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Callable

from filelock import FileLock

from catalog.engine.client import EngineDown
from catalog.engine.local import account, options, software
from catalog.engine.local.login import LoggedIn, Login
from catalog.engine.pidfile import PidFile
from sites.errors import SiteseekError
from sites.locations import make_passable
from sites.settings.engine import EngineSettings

START_SECONDS = 300
STOP_SECONDS = 30

# The log also has the errors of single requests, which say nothing of why the engine ended.
_FATAL = re.compile(r"ERROR (?:Bootstrap|OpenSearchUncaughtExceptionHandler) .*\n(.*)")
_ANY_ERROR = re.compile(r"^(?!\s|WARNING)(.*(?:Exception|Error|ERROR|insufficient).*(?:\n\S.*)?)", re.MULTILINE)


def _to_standard_error(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


class LocalEngine:
    def __init__(self, settings: EngineSettings) -> None:
        self.settings = settings
        self.folder = settings.data / "engine"
        self.log = self.folder / "logs" / "engine.log"
        self.password_file = self.folder / "password"
        self._console = self.folder / "console.log"  # what Java says before the log is open
        self._ready = self.folder / "ready"  # there once the running engine has opened its indices
        self._last_port = self.folder / "port"
        self._pidfile = PidFile(self.folder / "pid")
        self._launched: subprocess.Popen[bytes] | None = None

    def pid(self) -> int | None:
        return self._pidfile.pid()

    def url(self) -> str | None:
        """Without the login. None unless it runs, demands that login and is ready."""
        port = self._port() if self.pid() and self._ready.exists() and self.login() else None
        return f"http://127.0.0.1:{port}" if port else None

    def login(self) -> Login | None:
        """None if the engine was last started without the one in the folder, as earlier releases started it."""
        login = Login.read(self.password_file)
        return login if login and options.demands(self.folder, login) else None

    def lacks_login(self) -> bool:
        return bool(self.pid()) and not self.login()

    def ports(self) -> set[int]:
        return {port} if self.pid() and (port := self._port()) else set()

    def start(self, say: Callable[[str], None] = _to_standard_error) -> str:
        """Install and start the engine unless it runs, and return its URL once it is ready."""
        if url := self.url():
            return url
        try:
            make_passable(self.folder)
            account.check_owner(self.folder)
            with FileLock(self.folder / "start.lock", mode=0o600):
                if not self.pid() or self.lacks_login():
                    self._launch(say)
                return self._wait_until_ready()
        except OSError as error:
            raise SiteseekError(
                f"The local engine cannot start: {error}. Mend that, or choose other folders with engine.data "
                "(the indices) and SITESEEK_CACHE (the programs)."
            ) from None
        except BaseException:
            self.stop_if_launched()
            raise

    def stop(self) -> bool:
        """False if it was not running."""
        stopped = self._pidfile.stop(STOP_SECONDS)
        if self._launched:
            self._launched.poll()
        return stopped

    def stop_if_launched(self) -> None:
        """Stop the engine only if this very object started it."""
        if self._launched and self._launched.poll() is None:
            self.stop()

    def last_words(self) -> str:
        """Why the engine ended, as far as it said, and where to read more."""
        for log, pattern in ((self.log, _FATAL), (self._console, _ANY_ERROR)):
            with contextlib.suppress(OSError):
                if cause := pattern.search(log.read_text(errors="replace")):
                    return f"It said: {' '.join(cause[1].split())[:500]}\nSee {log}."
        return f"It gave no cause; it may have been stopped, or killed for lack of memory. See {self.log}."

    def _launch(self, say: Callable[[str], None]) -> None:
        account.check_reach(self.folder, "engine.data")
        programs = software.installed(self.settings.mirror, say)
        account.check_reach(programs, "SITESEEK_CACHE")
        home = software.home_with_login(programs)
        if self.pid():
            say("Stopping the local engine, which runs without this data folder's login. Its indices stay.")
            self.stop()
        say(f"Starting the local engine, with its data in {self.settings.data}")
        self._prepare_folders()
        with self._console.open("wb") as console:
            self._launched = self._pidfile.spawn(
                options.command(programs, home, self.folder, self.settings.heap),
                cwd=self.folder / "logs",
                env={"LC_ALL": "C.UTF-8"},  # none of the owner's secrets, and no JAVA_TOOL_OPTIONS
                stdout=console,
                stderr=console,
                **account.process_options(),
            )

    def _prepare_folders(self) -> None:
        for stale in (self._ready, *self.log.parent.glob("*.ports")):
            stale.unlink(missing_ok=True)
        with contextlib.suppress(FileNotFoundError):  # so that an old failure is not given as the cause of a new one
            self.log.replace(self.log.with_suffix(".previous.log"))
        for name in ("config", "tmp"):
            shutil.rmtree(self.folder / name, ignore_errors=True)
        folders = [self.folder / name for name in ("config", "tmp", "indices", "logs")]
        for folder in folders:
            folder.mkdir(0o700, exist_ok=True)
        options.write_config(self.folder, self._port_to_take(), Login.read_or_make(self.password_file))
        for folder in folders:
            account.hand_over(folder)

    def _port_to_take(self) -> int:
        """The one that it had before, so that running crawls find it again. If that is taken, 0 for any."""
        try:
            with socket.create_server(("127.0.0.1", port := int(self._last_port.read_text()))):
                return port
        except (OSError, ValueError):
            return 0

    def _wait_until_ready(self) -> str:
        deadline = time.monotonic() + START_SECONDS
        while time.monotonic() < deadline:
            if not self.pid():
                raise SiteseekError(
                    f"The local engine ended while it started. {self.last_words()}\n"
                    f"Check the free memory against engine.heap ({self.settings.heap}) and the disk, and start again."
                )
            if (port := self._port()) and self._has_opened_indices(url := f"http://127.0.0.1:{port}"):
                self._last_port.write_text(str(port))
                self._ready.touch()
                return url
            time.sleep(0.1)
        raise SiteseekError(f"The local engine was not ready after {START_SECONDS} seconds. See {self.log}.")

    def _has_opened_indices(self, url: str) -> bool:
        """Also true when one is damaged and will never open: the others must still be served."""
        engine = LoggedIn(url, self.login(), self.settings)
        try:
            blocks = engine.request("GET", "/_cluster/state/blocks", timeout=10)["blocks"].get("global", {})
            health = engine.request("GET", "/_cluster/health", timeout=10)
        except EngineDown:
            return False
        busy = ("initializing_shards", "number_of_in_flight_fetch", "number_of_pending_tasks")
        recovered = not any(block["retryable"] for block in blocks.values())
        return recovered and (health["status"] != "red" or not any(health[count] for count in busy))

    def _port(self) -> int | None:
        try:
            return int((self.log.parent / "http.ports").read_text().split()[0].rpartition(":")[2])
        except FileNotFoundError:
            return None
