"""Numbers, times and messages as the admin pages show them. Templates have this module as `show`."""

import re
from datetime import UTC, datetime
from urllib.parse import unquote

from babel.dates import format_timedelta
from markupsafe import Markup, escape

from catalog.fields.layout import Value, as_text
from catalog.history.runs import Run

_FORCE = "(?:add|crawl with) --force"
_TONES = {
    "good": ("published", "live", "indexed"),
    "busy": ("queued", "running", "crawling", "publishing"),
    "warn": ("held", "locked", "too_large", "unreadable", "unpublished", "hidden"),
    "bad": ("failed", "error", "gone"),
}


def number(value: float) -> str:
    return f"{value:,.0f}"


def count(value: int, noun: str, plural: str = "") -> str:
    return f"{value:,} {noun if value == 1 else plural or noun + 's'}"


def share(part: int, whole: int) -> str:
    return f"{part / whole:.0%}" if whole else "–"


def duration(seconds: float) -> str:
    if seconds < 59.5:
        return f"{seconds:.1f} s" if seconds < 10 else f"{seconds:.0f} s"
    hours, minutes = divmod(round(seconds) // 60, 60)
    return f"{hours} h {minutes} min" if hours else f"{minutes} min {round(seconds) % 60} s"


def rate(run: Run) -> str:
    """URLs a second."""
    value = run.fetched / run.seconds if run.seconds else 0
    return f"{value:,.1f}" if 0 < value < 10 else number(value)


def moment(time: datetime) -> str:
    return f"{time.astimezone(UTC):%-d %b %Y, %H:%M:%S} UTC"


def ago(time: datetime) -> Markup:
    """Relative, so that it is right in any time zone."""
    gap = time - datetime.now(UTC)
    if abs(gap.total_seconds()) >= 60:
        text = format_timedelta(gap, add_direction=True, granularity="minute", threshold=1.0, locale="en")
    else:
        text = "just now" if gap.total_seconds() <= 0 else "within a minute"
    return Markup('<time datetime="{}" title="{}">{}</time>').format(time.isoformat(), moment(time), text)


def sentence(cause: str) -> str:
    """A cause from the configuration's checks, as a message of its own. A key at its start keeps its spelling."""
    starts_with_key = re.match(r"\S*[._:]", cause)
    return (cause if starts_with_key else cause[:1].upper() + cause[1:]).rstrip(".") + "."


def tone(state: str) -> str:
    return next((name for name, states in _TONES.items() if state in states), "plain")


def address(url: str) -> str:
    """Shorter and readable. An escape that stands for something invisible stays as it is."""
    readable = unquote(url)
    return re.sub(r"^https?://", "", readable if readable.isprintable() else url)


def breakable(text: str) -> Markup:
    """A narrow screen wraps it between the steps of a URL, and not within a word."""
    return Markup("<wbr>").join(re.split(r"(?<=[/?&])(?=[^/])", text))


def without_flags(message: str) -> str:
    """For a place that has a button of its own to overrule the guard."""
    return re.sub(rf" If \w+ is intended, {_FORCE}\.", "", message)


def prose(message: str) -> Markup:
    """A message with its `commands` set as code, and the button in place of the command's flag."""
    message = re.sub(_FORCE, "use “Force a crawl” on the site's overview", message)
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(message))))


def field(value: Value) -> str:
    return as_text(value)
