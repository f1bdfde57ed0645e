"""Save changes to the file, beside an owner who may be saving it from an editor at the same moment."""

import contextlib
import fcntl
import os
import shutil
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from sites.config import MAX_BYTES, Config, InvalidConfig, parse_config, parse_toml, read_config_text
from sites.drafts import write_whole
from sites.editing.toml import Changes, edited
from sites.errors import ConfigError
from sites.following import followers, has_writer, is_being_written, mark_whole, stamp

NEW_FILE = """\
# Siteseek's configuration. `siteseek up` applies an edit as soon as it is saved.
# A site needs only `start`. Keys that are often added to a site's table:
#   deny = ["/archive/"]        regular expressions for URLs never to fetch
#   schedule = "0 3 * * *"      a cron line, an interval such as "6h", or "never"; daily when left out
# `siteseek check` finds mistakes, and docs/configuration.md lists every key.
"""
POLL_SECONDS, POLLS = 0.05, 40
ATTEMPTS = 10


class _Overtaken(Exception):
    """Another program has saved the file since it was read. Its version is the one in place."""


def edit_config(path: Path, changes: Changes | Callable[[dict[str, Any]], Changes]) -> Config:
    """Save the changes if the result is valid. Otherwise raise InvalidConfig and leave the file alone.

    A function is given the file's tables. If the file is saved by hand meanwhile, it is called again with the new ones.
    """
    target = Path(os.path.realpath(path))
    try:
        with _locked(target.parent):
            for _ in range(ATTEMPTS):
                seen = _wait_for_editor(path)
                try:
                    before = read_config_text(path) if seen else NEW_FILE
                    tables = parse_toml(before, path)
                    text = edited(before, changes(tables) if callable(changes) else changes) or NEW_FILE
                    if len(text.encode()) > MAX_BYTES:
                        limit = f"it would pass {MAX_BYTES >> 20} MB, the limit for a configuration"
                        raise InvalidConfig(path, [("", limit)])
                    config = parse_config(text, path)
                    if text != before:
                        _replace(target, text, seen)
                    return config
                except _Overtaken:
                    continue
                except (ConfigError, FileNotFoundError):  # some editors move the file away before they write it
                    if stamp(path) == seen:
                        raise
    except UnicodeEncodeError:
        raise InvalidConfig(path, [("", "the new value is not valid Unicode text")]) from None
    except OSError as error:
        raise ConfigError(f"{path} cannot be written: {error.strerror}. Check the file and its folder.") from None
    raise _busy(path)


def _wait_for_editor(path: Path) -> object:
    """Returns the file's stamp. A change to a file that is half there would make it pass for whole."""
    follower = followers.get(path)
    for _ in range(POLLS):
        seen = stamp(path)
        if not (is_being_written(path) or (follower and follower.is_waiting())):
            if follower and follower.refusal:
                raise follower.refusal.with_traceback(None)
            return seen
        time.sleep(POLL_SECONDS)
    raise _busy(path)


def _busy(path: Path) -> ConfigError:
    return ConfigError(f"Another program seems to be saving {path}. Nothing was changed; try again in a few seconds.")


def _replace(target: Path, text: str, seen: object) -> None:
    def put(content: bytes) -> None:
        write_whole(target, [content], 0o600 if seen else 0o666, owner_of=target if seen else None, before_rename=last)

    def last(draft: Path) -> None:
        if seen:
            shutil.copymode(target, draft)
        mark_whole(draft)
        if stamp(target) != seen:
            raise _Overtaken

    if not seen:
        put(text.encode())
        return
    with target.open("rb", buffering=0) as old:
        content = old.read()
        put(text.replace("\n", "\r\n" if b"\r\n" in content else "\n").encode())
        # An editor that opened the old file just before the rename goes on writing to it, though it has no name now.
        seen = stamp(target)
        for _ in range(POLLS):
            time.sleep(POLL_SECONDS)
            if not has_writer(old.fileno()):
                break
        old.seek(0)
        if (by_hand := old.read()) != content:
            put(by_hand)
            raise _Overtaken


@contextlib.contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """The lock is on the folder, since the file itself is replaced. That leaves no lock file behind."""
    folder.mkdir(parents=True, exist_ok=True)
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)
