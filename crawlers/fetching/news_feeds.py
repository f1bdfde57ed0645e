"""Fetch the news feeds into the engine. This runs on a schedule, never in a visitor's request."""

import asyncio
import calendar
import contextlib
import io
import logging
import math
import re
import threading
import time
from collections.abc import Callable
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from importlib.metadata import version
from typing import Any
from urllib.parse import urlsplit

from selectolax.lexbor import LexborHTMLParser

from catalog.engine.client import Engine
from catalog.history.news import Feed, NewsItem, save_feed, stored_feeds
from sites.config import Config
from sites.errors import SiteseekError
from sites.settings.crawl import is_web

log = logging.getLogger(__name__)

MAX_BYTES = 8 * 1024 * 1024  # once unpacked
MAX_SECONDS = 20.0
KEPT_ITEMS = 20
MAX_TITLE = 300
MAX_URL = 4000
PARALLEL = 8
TICK_SECONDS = 5.0

_END = re.compile(rb"</(?:\w+:)?(?:rss|feed|rdf)\s*>", re.IGNORECASE)


class DeadFeed(SiteseekError):
    """The message completes "The news feed ..."."""


def refresh_news(engine: Engine, config: Config) -> None:
    """A feed that fails is logged and keeps its last items."""
    for url, feed in fetch_feeds(config.web.feeds).items():
        if feed.problem:
            log.warning("%s Its last items stay.", feed.problem)
            feed.items = stored_feeds(engine, [url]).get(url, feed).items
        save_feed(engine, url, feed)


def fetch_feeds(urls: list[str]) -> dict[str, Feed]:
    """Each has items or a problem."""
    return asyncio.run(_fetch_all(urls)) if urls else {}


def keep_news_fresh(config: Callable[[], Config], engine: Callable[[Config], Engine], stop: threading.Event) -> None:
    """Refresh at once, then every `web.news_minutes`, and whenever the feeds change. Returns when `stop` is set."""
    last, fetched = -math.inf, None
    while not stop.is_set():
        now = config()
        wanted, pause = (now.web.feeds, now.engine), TICK_SECONDS
        if now.web.feeds and (wanted != fetched or time.monotonic() - last >= now.web.news_minutes * 60):
            try:
                refresh_news(engine(now), now)
                last, fetched = time.monotonic(), wanted
            except Exception as error:  # the schedule outlives any one failure
                log.error("The news was not refreshed. %s", error, exc_info=not isinstance(error, SiteseekError))
                pause = 12 * TICK_SECONDS
        stop.wait(pause)


def read_feed(body: bytes, url: str, content_type: str) -> list[NewsItem]:
    import feedparser

    # Given bytes, feedparser would first try them as the name of a file.
    headers = {"content-location": url, "content-type": content_type}
    try:
        parsed = feedparser.parse(io.BytesIO(body), response_headers=headers)
    except (ValueError, OverflowError, RecursionError):
        raise DeadFeed("cannot be parsed") from None
    # feedparser makes the best of a feed with mistakes, and so of one whose server died halfway.
    if parsed.get("version") and parsed.bozo and not _END.search(body.replace(b"\0", b"")):
        raise DeadFeed("stops before its end")
    source = _title(parsed.feed)
    items = [
        NewsItem(title=title, url=link, source=source, date=_date(entry))
        for entry in parsed.entries
        if is_web(link := entry.get("link", "").strip()) and len(link) <= MAX_URL and (title := _title(entry))
    ]
    if not items:
        raise DeadFeed("has no items with a title and a link" if parsed.get("version") else "is neither RSS nor Atom")
    return sorted(items, key=NewsItem.newest_first)[:KEPT_ITEMS]


async def _fetch_all(feeds: list[str]) -> dict[str, Feed]:
    import aiohttp  # slow to load, and most installations have no feed

    turns = asyncio.Semaphore(PARALLEL)

    async def fetch(feed: str) -> Feed:
        try:
            async with turns, asyncio.timeout(MAX_SECONDS), session.get(feed) as reply:
                if reply.status != 200:
                    raise DeadFeed(f"answered {reply.status}")
                body = bytearray()
                async for chunk in reply.content.iter_chunked(1 << 16):
                    body += chunk
                    if len(body) > MAX_BYTES:
                        raise DeadFeed(f"is larger than {MAX_BYTES >> 20} MB")
            return Feed(read_feed(bytes(body), str(reply.url), reply.headers.get("Content-Type", "")))
        except DeadFeed as error:
            cause = str(error)
        except TimeoutError:
            cause = f"took longer than {MAX_SECONDS:g} seconds"
        except (aiohttp.ClientError, ValueError) as error:
            cause = f"cannot be fetched ({type(error).__name__})"
        # The query is left out, since private feeds carry their key there.
        return Feed(problem=f"The news feed {urlsplit(feed)._replace(query='').geturl()} {cause}.")

    headers = {"User-Agent": f"Siteseek/{version('siteseek')}"}
    async with aiohttp.ClientSession(headers=headers, trust_env=True) as session:
        return dict(zip(feeds, await asyncio.gather(*map(fetch, feeds)), strict=True))


def _title(element: Any) -> str:
    text = element.get("title", "")
    if "html" in element.get("title_detail", {}).get("type", ""):
        text = LexborHTMLParser(text).text()
    return " ".join(text.split())[:MAX_TITLE]


def _date(entry: Any) -> datetime | None:
    """feedparser reads every notation, but forgets the time zone."""
    for name in ("published", "updated"):
        if (parts := dict(entry).get(f"{name}_parsed")) and 1970 < parts[0] < 9999:
            moment = datetime.fromtimestamp(calendar.timegm(parts), UTC)
            for read in (datetime.fromisoformat, parsedate_to_datetime):
                with contextlib.suppress(ValueError, OverflowError):
                    return moment.astimezone(read(entry[name]).tzinfo or UTC)
            return moment
    return None
