"""What a sitemap or a feed says that it did not say at the look before."""

from dataclasses import dataclass
from datetime import UTC, datetime

from catalog.history.watched import Entries
from catalog.index.store import Record

MAX_CHANGES = 500  # of one kind in one listing. More are a new deployment or a broken file, and left to the crawl
RESTLESS_AFTER = 2  # changes in a row


@dataclass
class Changes:
    entries: Entries  # for the next look
    new: list[str]
    changed: list[str]
    dropped: list[str]


def compare(before: Entries, stamps: dict[str, str]) -> Changes:
    """Many generators stamp a page with the present time. A stamp that keeps changing counts again once it rests."""
    moved = [url for url, stamp in stamps.items() if stamp and stamp != before.stamps.get(url, stamp)]
    streaks = {url: before.streaks.get(url, 0) + 1 for url in believable(moved)}
    changed = [url for url, streak in streaks.items() if streak <= RESTLESS_AFTER]
    changed += [url for url, streak in before.streaks.items() if streak > RESTLESS_AFTER and url not in streaks]
    new = [url for url in stamps if url not in before.stamps]
    dropped = believable([url for url in before.stamps if url not in stamps])
    return Changes(Entries(before.site, stamps, streaks), new, changed, dropped)


def believable(urls: list[str]) -> list[str]:
    return urls if len(urls) <= MAX_CHANGES else []


def is_later(stamp: str, record: Record) -> bool:
    """Whether the page changed after it was fetched, by the date that starts its stamp."""
    if not (text := stamp.partition(" ")[0]) or not record.checked:
        return False
    date = datetime.fromisoformat(text)
    return date.replace(tzinfo=date.tzinfo or UTC) > record.checked
