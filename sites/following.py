"""Follow siteseek.toml while a process runs, and keep the last good version while it is wrong or not all there."""

import contextlib
import fcntl
import os
import signal
import sys
import threading
import time
import weakref
from collections.abc import Callable
from pathlib import Path

from sites.config import Config, parse_config, read_config_text
from sites.errors import ConfigError

SAVE_SECONDS = 10.0  # the longest that another program is expected to take over a save

followers: weakref.WeakValueDictionary[Path, "Follower"] = weakref.WeakValueDictionary()  # of this process


class Follower:
    """Shared by threads. `report` hears of each refused version once. `check` may refuse one with a ConfigError."""

    def __init__(
        self, config: Config, report: Callable[[str], object], check: Callable[[Config], object] = bool
    ) -> None:
        self._config, self._report, self._check, self._path = config, report, check, config.path
        self._text, self._good_texts = "", set[int]()
        self._seen: object = None
        self._since, self._is_judged = 0.0, False
        self._lock = threading.Lock()
        self.refusal: ConfigError | None = None
        followers[self._path] = self
        self.current()

    def current(self) -> Config:
        if not self._is_judged or stamp(self._path) != self._seen:
            with self._lock:
                if (now := stamp(self._path)) != self._seen:
                    self._is_judged, self._seen, self._since = False, now, time.monotonic()
                self._is_judged = self._is_judged or self._judge()
        return self._config

    def is_waiting(self) -> bool:
        """Whether the file looks as if a save were under way."""
        self.current()
        return not self._is_judged

    def _judge(self) -> bool:
        """False if it is too soon to tell."""
        is_fresh = time.monotonic() - self._since < SAVE_SECONDS
        if is_fresh and (not self._seen or is_being_written(self._path)):
            return False
        try:
            text = read_config_text(self._path).rstrip()
            is_whole = bool(text) and (hash(text) in self._good_texts or _is_marked_whole(self._path))
            is_cut = not is_whole and text != self._text and self._text.startswith(text)
            if (is_cut and is_fresh) or stamp(self._path) != self._seen:
                return False
            config = parse_config(text, self._path)
            if not is_whole:
                self._refuse_a_remnant(config)
            self._check(config)
        except ConfigError as error:
            self.refusal = error
            self._report(f"{error}\nThe last good configuration stays in use.")
        else:
            self._config, self._text, self.refusal = config, text, None
            self._good_texts.add(hash(text))
        return True

    def _refuse_a_remnant(self, config: Config) -> None:
        """However long it stays, what is left of a file must not start an empty engine in place of the real one."""
        if self._config.model_fields_set and not config.model_fields_set:
            raise ConfigError(f"{self._path} has no settings. Write it again, or restart Siteseek to go without.")
        lost = {"url", "data"} & self._config.engine.model_fields_set - config.engine.model_fields_set
        if lost and not config.engine.url:
            step = "Put it back, or restart Siteseek to move to a local engine that has none of the present indices."
            raise ConfigError(f"{self._path} has lost engine.{max(lost)}. {step}")


def stamp(path: Path) -> tuple[int, int, int] | None:
    """Changes with every save. None if there is no file."""
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_ino, status.st_ctime_ns, status.st_size


def mark_whole(draft: Path) -> None:
    """Tell followers in other processes that nothing is missing from it, by dating it before its last change."""
    os.utime(draft, (earlier := time.time() - 2, earlier))


def _is_marked_whole(path: Path) -> bool:
    """A write sets both times at once, so this is never true of a file that is half written."""
    with contextlib.suppress(OSError):
        return (status := path.stat()).st_ctime - status.st_mtime > 1
    return False


def is_being_written(path: Path) -> bool:
    with contextlib.suppress(OSError), path.open("rb") as file:
        return abs(time.time() - path.stat().st_mtime) < SAVE_SECONDS and has_writer(file.fileno())
    return False


def has_writer(descriptor: int) -> bool:
    """Linux refuses a read lease on a file that is open for writing. Only the file's owner and root may ask."""
    if sys.platform == "linux":
        try:
            fcntl.fcntl(descriptor, fcntl.F_SETSIG, signal.SIGURG)  # ignored; SIGIO, the default, would be fatal
            fcntl.fcntl(descriptor, fcntl.F_SETLEASE, fcntl.F_RDLCK)
            fcntl.fcntl(descriptor, fcntl.F_SETLEASE, fcntl.F_UNLCK)
        except OSError as error:
            return isinstance(error, BlockingIOError)
    return False
