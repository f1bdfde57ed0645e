"""What a visitor asks of a field, as in brand:acme and price:10..100. Reading it is a pure function."""

from collections.abc import Callable
from datetime import date, timedelta
from typing import Any

import msgspec
import regex

from catalog.fields.layout import MAX_KEYWORD, key_of, path_of
from catalog.fields.numbers import read_whole
from sites.settings.fields import FieldType

ANY = "*"
MAX_STARS = 2

_COMPARISON = regex.compile(r"([<>]=?)\s*(.+)")
_RANGE = regex.compile(r"(.*?)\s*\.\.(<?)\s*(.*)|(\P{L}*\d\p{Sc}?)\s*[–-]()\s*(\p{Sc}?\d.*)")
_DAY = regex.compile(r"([0-9]{4})(?:[-/]([0-9]{1,2})(?:[-/]([0-9]{1,2})(?:T[0-9:+Z-]+)?)?)?")

Bound = tuple[str, float | str]


class Among(msgspec.Struct, frozen=True):
    path: str
    values: tuple[str, ...]


class Like(msgspec.Struct, frozen=True):
    path: str
    pieces: tuple[str, ...]  # with anything between them


class Within(msgspec.Struct, frozen=True):
    path: str
    bounds: tuple[Bound, ...]  # none: any value will do


Condition = Among | Like | Within
Reader = Callable[[str], Condition | None]  # gives None for a text that is no value of the field
Span = Callable[[str], dict[str, Bound] | None]  # the bound that a value sets after each sign


def read_condition(name: str, kind: FieldType, text: str, *, stars: bool = True) -> Condition | None:
    """Without `stars`, as for a facet's value, a * in a keyword is just that."""
    if kind != "keyword":
        bounds = () if text == ANY else _bounds(text, _number if kind == "number" else _days)
        return None if bounds is None else Within(path_of(kind, name), bounds)
    key, path = key_of(text[: MAX_KEYWORD + MAX_STARS]), path_of("key", name)
    if not stars or not 0 < key.count(ANY) <= MAX_STARS:
        return Among(path, (key,))
    return Like(path, tuple(key.split(ANY))) if key.strip(ANY) else Within(path, ())


def to_query(condition: Condition) -> dict[str, Any]:
    match condition:
        case Among(path, values):
            return {"terms": {path: values}}
        case Like(path, pieces):
            literal = (regex.sub(r"[?\\]", r"\\\g<0>", piece) for piece in pieces)
            return {"wildcard": {path: {"value": ANY.join(literal)}}}
        case Within(path, bounds):
            return {"range": {path: dict(bounds)}} if bounds else {"exists": {"field": path}}


def _bounds(text: str, span: Span) -> tuple[Bound, ...] | None:
    if span(text):
        signs = [(">=", text), ("<=", text)]
    elif match := _COMPARISON.fullmatch(text):
        signs = [(match[1], match[2])]
    elif match := _RANGE.fullmatch(text):
        low, is_open, high = (group for group in match.groups() if group is not None)
        signs = [(sign, end) for sign, end in ((">=", low), (is_open or "<=", high)) if end]
    else:
        return None
    bounds = tuple(found[sign] for sign, end in signs if (found := span(end)))
    return bounds if len(bounds) == len(signs) > 0 else None


def _number(text: str) -> dict[str, Bound] | None:
    if ".." in text or regex.search(r"\d\p{Sc}?\s*[–-]\s*\p{Sc}?\d", text) or (number := read_whole(text)) is None:
        return None
    return {sign: (name, number) for sign, name in ((">=", "gte"), (">", "gt"), ("<=", "lte"), ("<", "lt"))}


def _days(text: str) -> dict[str, Bound] | None:
    """A year or a month stands for all of its days."""
    if not (match := _DAY.fullmatch(date.today().isoformat() if text.lower() == "today" else text)):
        return None
    try:
        first = date(*(int(number or 1) for number in match.groups()))
        later = first + timedelta(1 if match[3] else 31 if match[2] else 366)
    except (ValueError, OverflowError):
        return None
    start, end = first.isoformat(), (later if match[3] else later.replace(day=1)).isoformat()
    return {">=": ("gte", start), ">": ("gte", end), "<=": ("lt", end), "<": ("lt", start)}
