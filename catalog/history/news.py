"""The last good items of each news feed."""

import hashlib
from collections.abc import Collection
from datetime import datetime, time

import msgspec

from catalog.engine import bulk, indices, reads
from catalog.engine.client import Engine


class NewsItem(msgspec.Struct, kw_only=True):
    title: str  # plain text
    url: str  # http or https
    source: str = ""  # the feed's title
    date: datetime | None = None  # in the time zone that the feed gave

    @property
    def when(self) -> str:
        """In ISO 8601. Feeds write a day without a time as midnight, and that day is the same for every reader."""
        return "" if not self.date else (self.date.date() if self.date.time() == time.min else self.date).isoformat()

    def newest_first(self) -> float:
        """A sort key. Items without a date come last."""
        return -self.date.timestamp() if self.date else float("inf")


class Feed(msgspec.Struct):
    items: list[NewsItem] = []
    problem: str = ""  # of the latest fetch


def save_feed(engine: Engine, url: str, feed: Feed) -> None:
    """The URL may hold a key, so only its hash is kept."""
    indices.ensure(engine, _index(engine), {"mappings": {"dynamic": False}})
    bulk.send(engine, _index(engine), [bulk.put(_key(url), feed)])


def stored_feeds(engine: Engine, urls: Collection[str]) -> dict[str, Feed]:
    """Those that have been fetched."""
    found = reads.get_many(engine, _index(engine), list(map(_key, urls)), missing_ok=True)
    return {url: msgspec.convert(found[_key(url)], Feed) for url in urls if _key(url) in found}


def latest_news(engine: Engine, urls: Collection[str], count: int) -> list[NewsItem]:
    """Newest first. Several items of a feed may lead to one page, but a link in two feeds is one story."""
    items = [(item, url) for url, feed in stored_feeds(engine, urls).items() for item in feed.items]
    tellers: dict[str, str] = {}
    news: dict[tuple[str, str], NewsItem] = {}
    for item, url in sorted(items, key=lambda each: each[0].newest_first()):
        if tellers.setdefault(item.url, url) == url:
            news.setdefault((item.url, item.title), item)
    return list(news.values())[:count]


def _index(engine: Engine) -> str:
    return f"{engine.prefix}-news"


def _key(feed: str) -> str:
    return hashlib.sha256(feed.encode()).hexdigest()
