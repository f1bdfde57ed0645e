"""What a reply's headers say."""

import contextlib
import functools
import re
import time
from datetime import UTC, datetime
from email.message import EmailMessage
from email.utils import parsedate_to_datetime

from scrapy.http import Response

from crawlers.frontier.visits import header
from pipelines.extractors.base import Source
from sites.urls.links import absolute

_CANONICAL = re.compile(r"<([^<>]*)>[^,<]*?\brel\s*=\s*\"?canonical\b", re.IGNORECASE)
_ALTERNATE = re.compile(r"<([^<>]*)>[^,<]*?\bhreflang\s*=\s*\"?([a-z][a-z\d-]{1,30})", re.IGNORECASE)


def source_of(response: Response) -> Source:
    file_name = ""
    if disposition := header(response, "Content-Disposition"):
        message = EmailMessage()
        with contextlib.suppress(Exception):  # this parser fails in many ways, and the file can do without a name
            message["Content-Disposition"] = " ".join(disposition[:2000].split())
            file_name = message.get_filename() or ""
    return Source(response.url, response.body, header(response, "Content-Type"), file_name, header(response, "Refresh"))


def all_values(response: Response, name: str) -> list[str]:
    return [value.decode("utf-8", "replace") for value in response.headers.getlist(name)]


def canonical(response: Response) -> str:
    match = _CANONICAL.search(", ".join(all_values(response, "Link")))
    return (match and absolute(response.url, match[1])) or ""


def alternates(response: Response) -> dict[str, str]:
    named = _ALTERNATE.findall(", ".join(all_values(response, "Link")))
    return {tag.lower(): url for address, tag in named if (url := absolute(response.url, address))}


def redirect_target(response: Response) -> str | None:
    location = response.headers.get("Location")
    return absolute(response.url, location) if location else None


def validator(response: Response, name: str) -> str:
    """Empty unless it can be sent back."""
    return value if (value := header(response, name)).isprintable() else ""


def last_modified(response: Response) -> datetime | None:
    """None if it is the time of the reply: that is no date of the page, and misses a change in the same second."""
    modified, sent = _date(header(response, "Last-Modified")), _date(header(response, "Date"))
    return modified if modified and modified.year >= 1971 and (not sent or modified < sent) else None


def retry_after(response: Response) -> float:
    value = header(response, "Retry-After")
    if value.isascii() and value.isdigit():
        return float(value[:12])
    until, sent = _date(value), _date(header(response, "Date"))
    return max(until.timestamp() - (sent.timestamp() if sent else time.time()), 0) if until else 0


@functools.lru_cache(64)
def _date(text: str) -> datetime | None:
    try:
        date = parsedate_to_datetime(text)
        return date.astimezone(UTC) if date.tzinfo else date.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        return None
