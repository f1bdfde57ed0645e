"""The connections to one share. Each serves one thread at a time, and no call on one can hang a crawl."""

import contextlib
import errno
import importlib
import logging
import ssl
import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from importlib.metadata import entry_points
from typing import TYPE_CHECKING, TypeVar, cast

from sites.errors import ConfigError, SiteseekError
from sites.settings.shares import BUILT_IN, ENTRY_POINT_GROUP, Location
from sites.site import Site

if TYPE_CHECKING:
    from fsspec import AbstractFileSystem

FAILURES_IN_A_ROW = 3  # then the start is listed again, to tell bad files from a share that is down

Result = TypeVar("Result")
Connection = tuple["AbstractFileSystem", str]  # with the path of the start in it
Connect = Callable[[Location, Site], Connection]

_ABOUT_ONE_FILE = {
    errno.ENOENT: "It does not exist.",
    errno.EACCES: "Access is denied. Check share.user and its rights.",
    errno.EBUSY: "Another program has locked it.",
    errno.ENOTDIR: "It is not a folder.",
}
_CODES: dict[type, int] = {
    FileNotFoundError: errno.ENOENT,
    PermissionError: errno.EACCES,
    NotADirectoryError: errno.ENOTDIR,
}
# Each logs every request, and for debugging a part of the login. A failure is in its file's record.
_TALKATIVE = ("smbprotocol", "smbclient", "spnego", "paramiko", "botocore", "aiobotocore", "s3fs", "httpx", "httpcore")


class ShareError(SiteseekError):
    """The message is the cause, as a sentence."""


class Connections:
    def __init__(self, location: Location, site: Site) -> None:
        self._location, self._site = location, site
        self._idle: list[Connection] = []
        self._failures, self._down = 0, ""

    def call(self, work: Callable[["AbstractFileSystem", str], Result]) -> Result:
        """Raises ShareError, at once if the share has gone down, or ConfigError for what the owner must set up."""
        if self._down:
            raise ShareError(self._down)
        try:
            result = self._call(work)
        except ConfigError:
            raise
        except Exception as error:
            if not _code(error):
                self._count_failure()
            raise ShareError(_cause(error)) from None
        self._failures = 0
        return result

    def close(self) -> None:
        idle, self._idle = self._idle, []
        for connection in idle:
            _close(connection)

    def _call(self, work: Callable[["AbstractFileSystem", str], Result]) -> Result:
        try:
            known = self._idle.pop()
        except IndexError:
            pass
        else:
            try:
                return self._use(known, work)
            except Exception as error:  # the server may have dropped a connection that was idle
                if _code(error) or isinstance(error, TimeoutError):
                    raise
        connect = _connector(self._location.scheme)
        return self._use(self._in_time(lambda: connect(self._location, self._site)), work)

    def _use(self, connection: Connection, work: Callable[["AbstractFileSystem", str], Result]) -> Result:
        try:
            result = self._in_time(lambda: work(*connection))
        except Exception as error:
            (self._idle.append if _code(error) else _close)(connection)
            raise
        self._idle.append(connection)
        return result

    def _count_failure(self) -> None:
        self._failures += 1
        if self._failures >= FAILURES_IN_A_ROW:
            try:
                self._call(lambda files, root: files.ls(root, detail=True))
            except Exception as error:
                self._down = f"The share is down. {_cause(error)}"
            self._failures = 0

    def _in_time(self, work: Callable[[], Result]) -> Result:
        future = _in_the_background(work)
        if not wait([future], self._site.timeout).done:
            raise TimeoutError(f"It did not answer within {self._site.timeout:g} seconds (timeout)")
        return future.result()


def _connector(scheme: str) -> Connect:
    for name in _TALKATIVE:
        logging.getLogger(name).setLevel(logging.CRITICAL)
    if entry := next(iter(entry_points(group=ENTRY_POINT_GROUP, name=scheme)), None):
        try:
            return cast(Connect, entry.load())
        except Exception as error:
            raise ConfigError(f"The source {entry.value} cannot be loaded: {error}. Mend its package.") from None
    try:
        return cast(Connect, importlib.import_module(f"{__package__}.{BUILT_IN[scheme]}").connect)
    except ImportError as error:
        raise ConfigError(f"{scheme}:// needs the extra `siteseek[{BUILT_IN[scheme]}]`. Install it: {error}.") from None


def _in_the_background(work: Callable[[], Result]) -> Future[Result]:
    """Unlike an executor's, a thread that hangs here does not keep the process alive."""
    future = Future[Result]()

    def run() -> None:
        try:
            future.set_result(work())
        except Exception as error:
            future.set_exception(error)

    threading.Thread(target=run, name="share", daemon=True).start()
    return future


def _close(connection: Connection) -> None:
    with contextlib.suppress(AttributeError):  # fsspec does not demand it
        _in_the_background(connection[0].close)


def _code(error: Exception) -> int:
    """Zero unless the share works, and objects to this file or folder."""
    code = _CODES.get(type(error)) or getattr(error, "errno", None) or 0
    return code if code in _ABOUT_ONE_FILE and not isinstance(error, ssl.SSLError) else 0  # which has its own numbers


def _cause(error: Exception) -> str:
    if code := _code(error):
        return _ABOUT_ONE_FILE[code]
    return (" ".join(str(error).split())[:400] or type(error).__name__).rstrip(".") + "."
