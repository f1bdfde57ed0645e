"""What a share says of the things in a folder. fsspec's file systems agree only on the name, the type and the size."""

import contextlib
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime, timedelta
from typing import Any, NamedTuple

# A file may change again within the same tick of a coarse clock.
SETTLED_AFTER = timedelta(seconds=2)

_TIMES = ("mtime", "modified", "LastModified", "last_modified", "updated")
_VERSIONS = ("etag", "ETag", "CRC")


class Item(NamedTuple):
    type: str  # "file", "directory", "link", or anything else
    size: int
    modified: datetime | None
    validator: str  # empty if a change cannot be told
    inode: int  # or 0


def items_of(listing: Iterable[Mapping[str, Any]], folder: str) -> dict[str, Item]:
    """By name, in order. An object store may list a marker for the folder itself, which is left out."""
    prefix, items = folder.strip("/"), {}
    for info in listing:
        if (path := info["name"].strip("/")) == prefix:
            if info["type"] == "file" and not info["name"].endswith("/"):
                raise NotADirectoryError
            continue
        name = path.rpartition("/")[2]
        if name not in items or info["type"] == "directory":  # a store may have both "a" and "a/b"
            items[name] = _item(info)
    return dict(sorted(items.items()))


def _item(info: Mapping[str, Any]) -> Item:
    size, modified = int(info.get("size") or 0), _moment(next(filter(None, map(info.get, _TIMES)), None))
    version = next(filter(None, map(info.get, _VERSIONS)), "")
    can_tell = version or (modified and abs(datetime.now(UTC) - modified) > SETTLED_AFTER)
    validator = f"{size} {modified and modified.timestamp()} {version}" if can_tell else ""
    return Item(info["type"], size, modified, validator, info.get("inode", 0))


def _moment(time: object) -> datetime | None:
    with contextlib.suppress(ValueError, OverflowError, OSError):
        if isinstance(time, int | float):
            return datetime.fromtimestamp(time, UTC)
        if isinstance(time := datetime.fromisoformat(time) if isinstance(time, str) else time, datetime):
            return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)
    return None
