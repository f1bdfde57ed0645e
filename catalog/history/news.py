"""The last good items of each news feed."""

import hashlib
from collections.abc import Collection
from datetime import datetime

import msgspec

from catalog.engine import bulk, indices, reads
from catalog.engine.client import Engine


class NewsItem(msgspec.Struct, kw_only=True):
    title: str  # plain text
    url: str  # http or https
    source: str = ""  # the feed's title
    date: datetime | None = None

    def newest_first(self) -> float:
        """A sort key. Items without a date come last."""
        return -self.date.timestamp() if self.date else float("inf")


def save_feed(engine: Engine, feed: str, items: list[NewsItem]) -> None:
    """The feed's URL may hold a key, so only its hash is kept."""
    indices.ensure(engine, _index(engine), {"mappings": {"dynamic": False}})
    bulk.send(engine, _index(engine), [bulk.put(_key(feed), {"items": items})])


def latest_news(engine: Engine, feeds: Collection[str], count: int) -> list[NewsItem]:
    """Newest first, each link once."""
    stored = reads.get_many(engine, _index(engine), list(map(_key, feeds)), missing_ok=True).values()
    items = {item.url: item for feed in stored for item in msgspec.convert(feed["items"], list[NewsItem])}
    return sorted(items.values(), key=NewsItem.newest_first)[:count]


def _index(engine: Engine) -> str:
    return f"{engine.prefix}-news"


def _key(feed: str) -> str:
    return hashlib.sha256(feed.encode()).hexdigest()
