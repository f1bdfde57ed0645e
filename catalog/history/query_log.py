"""The query log: an entry for each search and each click. No entry says who it was, or ties it to another."""

import secrets
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta

import msgspec

import es_mappings
from catalog.engine import bulk, indices
from catalog.engine.client import Engine

MAX_QUERY = 200


def _this_minute() -> datetime:
    """A finer time would let an entry be matched to a line in a proxy's log."""
    return datetime.now(UTC).replace(second=0, microsecond=0)


class Entry(msgspec.Struct, kw_only=True, tag_field="kind"):
    time: datetime = msgspec.field(default_factory=_this_minute)
    query: str  # as `logged_form` gives it
    profile: str
    sites: tuple[str, ...] = ()  # those that the request named


class Search(Entry, tag="search", kw_only=True):
    source: str  # "page" or "api"
    found: bool  # false if there were no results, or only those of some of the words or of similar words
    total: int
    mode: str
    milliseconds: int


class Click(Entry, tag="click", kw_only=True):
    url: str
    rank: int


def logged_form(query: str) -> str:
    """One line in small letters, so that equal queries count as one. Operators keep the capitals that they need."""
    visible = "".join(character if character.isprintable() else " " for character in query[: 10 * MAX_QUERY])
    words = (word if word in ("OR", "AND", "NOT") else word.lower() for word in visible.split())
    return " ".join(words)[:MAX_QUERY].rstrip()


def log_index(engine: Engine) -> str:
    return f"{engine.prefix}-queries"


def append(engine: Engine, entries: Iterable[Entry]) -> None:
    indices.ensure(engine, log_index(engine), es_mappings.load("queries"))
    bulk.send(engine, log_index(engine), [bulk.put(secrets.token_hex(12), entry) for entry in entries])


def expire(engine: Engine, keep_days: int) -> None:
    body = {"query": {"range": {"time": {"lt": datetime.now(UTC) - timedelta(days=keep_days)}}}}
    params = {"conflicts": "proceed", "refresh": True}
    engine.request("POST", f"/{log_index(engine)}/_delete_by_query", body, params=params, timeout=600, missing_ok=True)


def erase(engine: Engine) -> None:
    indices.delete(engine, log_index(engine))
