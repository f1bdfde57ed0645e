"""Reads a field's date. Unlike a page's own date, it may be a month or a year, or have a year of two digits."""

import contextlib
import functools
import re
from collections.abc import Callable
from datetime import UTC, date, datetime

from catalog.fields.numbers import known_locale
from pipelines.extractors.written_dates import month_of

MAX_TEXT = 200
YEARS_AHEAD = 20  # a year of two digits that would lie further ahead is of the last century

_TIMESTAMP = re.compile(r"(\d{9,10})(?:\.\d+|\d{3})?")
_TIME = re.compile(r"(?<![\d:+-])([01]?\d|2[0-3]):([0-5]\d)(?::([0-5]\d))? ?(?:([ap])\.?m\b)?", re.IGNORECASE)
_IN_FIGURES = re.compile(r"(?<![\d./-])(\d\d?)([-/.])(\d\d?)\2(\d{4}|\d\d)(?![\d/]|[.-]\d(?!\d?[./]))")
_SHORT_YEAR = re.compile(r"(?<!\d)(\d\d?[- ][^\W\d]{3,}\.?[- ])'?(\d\d)(?![\d:])(?!.*\d{4})")
_DAYS = re.compile(r"(?<![\d./:-])(\d\d?)(?:\.|st|nd|rd|th)? ?(?:[-–—&]|to|bis|au|al) ?\d\d?(?:\.|st|nd|rd|th)?(?= \w)")
_MONTH = re.compile(r"(?<![\d./-])(?:(\d{4}) ?[-/.年년] ?(\d\d?)|(\d\d?)[-/.](\d{4}))(?![-/.]?\d)")
_NAMED_MONTH = re.compile(r"([^\W\d]+)\.?,?[ -](?:de |of )?(\d{4})(?!\d)")
_YEAR = re.compile(r"(?:[^\d]* |)([12]\d{3})[^\d]*")


class Ambiguous(ValueError):
    """01/02/2024, where nothing says which is the day."""


def read_field_date(text: str, language: str, day_first: Callable[[], bool | None]) -> str | None:
    """ISO 8601, as exact as it was written. Of several days, the first."""
    from pipelines.extractors.html.dates.declared import read_date  # it loads all of the reader of HTML

    text = text.strip()[:MAX_TEXT]
    if stamp := _TIMESTAMP.fullmatch(text):
        return datetime.fromtimestamp(int(stamp[1]), UTC).isoformat()
    text = _IN_FIGURES.sub(lambda found: _in_order(found, day_first), text, 1)
    text = _SHORT_YEAR.sub(lambda found: f"{found[1]}{_year(found[2])}", _DAYS.sub(r"\1", text))
    if day := read_date(text, language):
        return day.text if "T" in day.text else day.text + _time(text)
    if found := _MONTH.search(text):
        year, month = int(found[1] or found[4]), int(found[2] or found[3])
        if 1 <= month <= 12 and 1000 <= year < 3000:
            return f"{year}-{month:02}"
    if len(re.findall(r"\d+", text)) > 1:
        return None
    if (found := _NAMED_MONTH.search(text)) and (month := month_of(found[1], language)) and found[2][0] in "12":
        return f"{found[2]}-{month:02}"
    return found[1] if (found := _YEAR.fullmatch(text)) else None


def order_shown_by(text: str) -> bool | None:
    """Whether the day comes first in those dates of a text that can be read one way only."""
    pairs = [(int(found[1]), int(found[3])) for found in _IN_FIGURES.finditer(text) if found[2] != "."]
    orders = {first > 12 for first, second in pairs if min(first, second) <= 12 < max(first, second) <= 31}
    return orders.pop() if len(orders) == 1 else None


@functools.lru_cache(maxsize=256)
def order_of(locale: str) -> bool | None:
    """Whether the day comes first there. English without a region is written both ways."""
    from babel import Locale

    if (name := known_locale(locale)) in ("", "en"):
        return None
    return {"d": True, "M": False}.get(Locale.parse(name).date_formats["short"].pattern[0])


def _in_order(found: re.Match[str], day_first: Callable[[], bool | None]) -> str:
    first, second = int(found[1]), int(found[3])
    if max(first, second) > 12 or first == second:
        is_day = first > 12
    elif (order := found[2] == "." or day_first()) is None:
        raise Ambiguous
    else:
        is_day = order
    day, month = (first, second) if is_day else (second, first)
    with contextlib.suppress(ValueError):
        return date(_year(found[4]), month, day).isoformat()
    return found[0]


def _year(figures: str) -> int:
    if len(figures) == 4:
        return int(figures)
    year = 2000 + int(figures)
    return year - 100 * (year > date.today().year + YEARS_AHEAD)


def _time(text: str) -> str:
    if not (found := _TIME.search(text)):
        return ""
    hour = int(found[1]) % 12 + 12 * (found[4].lower() == "p") if found[4] and int(found[1]) <= 12 else int(found[1])
    return f"T{hour:02}:{found[2]}:{found[3] or '00'}"
