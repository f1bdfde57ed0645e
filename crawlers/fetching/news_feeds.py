"""Fetch the news feeds into the engine. This runs on a schedule, never in a visitor's request."""

import asyncio
import calendar
import io
import logging
import math
import threading
import time
from collections.abc import Callable
from datetime import UTC, datetime
from importlib.metadata import version
from typing import Any
from urllib.parse import urlsplit

from selectolax.lexbor import LexborHTMLParser

from catalog.engine.client import Engine
from catalog.history.news import NewsItem, save_feed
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


class DeadFeed(SiteseekError):
    """The message completes "The news feed ..."."""


def refresh_news(engine: Engine, config: Config) -> None:
    """A feed that fails is logged and keeps its last items."""
    for feed, items in asyncio.run(_fetch_all(config.web.feeds)).items():
        if items:
            save_feed(engine, feed, items)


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
    source = _title(parsed.feed)
    items = [
        NewsItem(title=title, url=link, source=source, date=_date(entry))
        for entry in parsed.entries
        if is_web(link := entry.get("link", "").strip()) and len(link) <= MAX_URL and (title := _title(entry))
    ]
    if not items:
        raise DeadFeed("has no items with a title and a link" if parsed.get("version") else "is neither RSS nor Atom")
    return sorted(items, key=NewsItem.newest_first)[:KEPT_ITEMS]


async def _fetch_all(feeds: list[str]) -> dict[str, list[NewsItem]]:
    import aiohttp  # slow to load, and most installations have no feed

    turns = asyncio.Semaphore(PARALLEL)

    async def fetch(feed: str) -> list[NewsItem]:
        try:
            async with turns, asyncio.timeout(MAX_SECONDS), session.get(feed) as reply:
                if reply.status != 200:
                    raise DeadFeed(f"answered {reply.status}")
                body = bytearray()
                async for chunk in reply.content.iter_chunked(1 << 16):
                    body += chunk
                    if len(body) > MAX_BYTES:
                        raise DeadFeed(f"is larger than {MAX_BYTES >> 20} MB")
            return read_feed(bytes(body), str(reply.url), reply.headers.get("Content-Type", ""))
        except DeadFeed as error:
            cause = str(error)
        except TimeoutError:
            cause = f"took longer than {MAX_SECONDS:g} seconds"
        except (aiohttp.ClientError, ValueError) as error:
            cause = f"cannot be fetched ({type(error).__name__})"
        # The query is left out, since private feeds carry their key there.
        log.warning("The news feed %s %s. Its last items stay.", urlsplit(feed)._replace(query="").geturl(), cause)
        return []

    headers = {"User-Agent": f"Siteseek/{version('siteseek')}"}
    async with aiohttp.ClientSession(headers=headers, trust_env=True) as session:
        return dict(zip(feeds, await asyncio.gather(*map(fetch, feeds)), strict=True))


def _title(element: Any) -> str:
    text = element.get("title", "")
    if "html" in element.get("title_detail", {}).get("type", ""):
        text = LexborHTMLParser(text).text()
    return " ".join(text.split())[:MAX_TITLE]


def _date(entry: Any) -> datetime | None:
    parts = entry.get("published_parsed") or dict(entry).get("updated_parsed")
    return datetime.fromtimestamp(calendar.timegm(parts), UTC) if parts and 1970 < parts[0] < 9999 else None
