"""Follow a redirect through the records."""

from collections.abc import Callable
from typing import NamedTuple

from catalog.index.store import Record


class Chain(NamedTuple):
    urls: list[str]  # the first is the one that redirects
    end: Record | None  # None if the last URL was never fetched
    loops: bool = False


def follow(record: Record, find: Callable[[str], Record | None]) -> Chain:
    urls, keys = [record.url], set()
    end: Record | None = record
    while end and end.outcome == "redirect":
        if end.key in keys:
            return Chain(urls, None, loops=True)
        keys.add(end.key)
        urls.append(end.target)
        end = find(end.target)
    return Chain(urls, end)
