"""Dates in meta tags and JSON-LD."""

import contextlib
import json
import re
from collections.abc import Iterator
from datetime import date, datetime
from email.utils import parsedate_to_datetime
from typing import Any, NamedTuple

from pipelines.extractors.html.dates.cues import Role, agreed
from pipelines.extractors.written_dates import find_date

_NAMES = {
    Role.CHANGED: (
        "article:modified_time", "og:updated_time", "datemodified", "dcterms.modified", "dc.date.modified",
        "last-modified", "revised",
    ),
    Role.PUBLISHED: (
        "article:published_time", "datepublished", "date", "dc.date", "dcterms.date", "dcterms.issued",
        "dc.date.issued", "dcterms.created", "dc.date.created", "datecreated", "pubdate", "citation_publication_date",
        "citation_date",
    ),
}  # fmt: skip
_LINKED = {Role.CHANGED: ("dateModified",), Role.PUBLISHED: ("datePublished", "datePosted", "dateCreated")}
_LINKED_DATE = re.compile(r'"(date(?:Modified|Published|Posted|Created))"\s*:\s*"([^"]{4,60})"')
_OTHER_THING = re.compile(r"Comment|Answer|Event|WebSite|Organization|Person|ImageObject")
# Publishing systems write year 1 or 9999 where they have no date.
_YEARS = range(1000, 3000)


class Day(NamedTuple):
    date: date
    text: str  # ISO 8601, with the time if one was given


def declared_dates(meta: dict[str, str], linked_data: list[str]) -> dict[Role, str]:
    things = [thing for script in linked_data if '"date' in script for thing in _things(script)]
    # The page and its article may differ by a day. Several articles are a list.
    articles = [thing for thing in things if not str(thing.get("@type")).endswith("Page")]
    found: dict[Role, str] = {}
    for group in (things, articles):
        days = [(role, _first(thing, names)) for thing in group for role, names in _LINKED.items()]
        found |= agreed([(role, day) for role, day in days if day])
    return found | {role: day for role, names in _NAMES.items() if (day := _first(meta, names))}


def _first(values: dict[str, Any], names: tuple[str, ...]) -> str:
    days = (read_date(str(values[name])[:100], "") for name in names if name in values)
    return next((day.text for day in days if day), "")


def _things(script: str) -> Iterator[dict[str, Any]]:
    """What the page is or is about, without the comments, reviews and lists nested in that."""
    try:
        pending = [json.loads(script, strict=False)]
    except (ValueError, RecursionError):
        # Pages often hold JSON-LD that is not quite JSON.
        pending = [{name: value.replace("\\/", "/") for name, value in reversed(_LINKED_DATE.findall(script))}]
    while pending:
        if isinstance(thing := pending.pop(), list):
            pending += reversed(thing)
        elif isinstance(thing, dict) and not _OTHER_THING.search(str(thing.get("@type"))):
            yield thing
            pending += (thing.get("mainEntity"), thing.get("@graph"))


def read_date(value: str, language: str) -> Day | None:
    return next(
        (Day(_day(found), found.isoformat()) for found in _readings(value, language) if found.year in _YEARS), None
    )


def _day(moment: date) -> date:
    return moment.date() if isinstance(moment, datetime) else moment


def _readings(value: str, language: str) -> Iterator[date]:
    with contextlib.suppress(ValueError):
        yield date.fromisoformat(value) if len(value) <= 10 else datetime.fromisoformat(value).replace(microsecond=0)
    if value.endswith(("GMT", "UTC")) or value[3:4] == "," or value[-5:-4] in ("+", "-"):
        with contextlib.suppress(ValueError, OverflowError):
            yield parsedate_to_datetime(value)
    if found := find_date(value, language):
        yield found
