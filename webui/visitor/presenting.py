"""Template filters that turn a result's fields into what a visitor reads. Crawled text stays text in each."""

import html
import re
from collections.abc import Callable
from datetime import date
from typing import Any
from urllib.parse import unquote, urlsplit

from babel.dates import format_date
from flask_babel import format_decimal, get_locale, gettext
from markupsafe import Markup, escape

from catalog.search.model import Hit

MAX_CRUMBS = 4
_MARK = re.compile(r"(</?mark>)")
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def safe_link(url: str) -> str:
    """The URL, or nothing if following it could run code."""
    return url if url[:8].lower().startswith(("http://", "https://", "file:", "smb://", "sftp://")) else ""


def marked(snippet: str) -> Markup:
    """A snippet is escaped already. Escaping it afresh keeps a fault elsewhere from becoming markup here."""
    parts = _MARK.split(snippet)
    return Markup("".join(part if _MARK.fullmatch(part) else escape(html.unescape(part)) for part in parts))


def breadcrumbs(url: str) -> list[str]:
    """The host, then the steps of the path; the middle of a long path is left out."""
    try:
        parts = urlsplit(url)
    except ValueError:
        return [url]
    steps = [unquote(step) for step in parts.path.split("/") if step]
    if parts.query:
        steps[-1:] = ["".join(steps[-1:]) + "?" + unquote(parts.query)]
    if len(steps) > MAX_CRUMBS:
        steps[1 : 2 - MAX_CRUMBS] = ["…"]
    return [crumb for crumb in (parts.netloc.rpartition("@")[2].removeprefix("www."), *steps) if crumb]


def place(hit: Hit) -> str:
    """A name for the spot in the page that the hit's link leads to; nothing if it leads to the top."""
    if hit.link == hit.url:
        return ""
    if page := re.search(r"#page=(\d+)$", hit.link):
        return str(gettext("Page %(number)s", number=page[1]))
    repeats_title = hit.title.startswith(hit.section)
    return str(gettext("Go to the passage")) if repeats_title else hit.section


def day(moment: str | None) -> str:
    try:
        return format_date(date.fromisoformat((moment or "")[:10]), "medium", get_locale())
    except ValueError:
        return ""


def file_size(size: int) -> str:
    if size < 999_500:
        return f"{max(1, round(size / 1000))}\u00a0kB"
    return f"{format_decimal(size / 1_000_000, '#,##0.#')}\u00a0MB"


def facet_label(value: str, facet: str) -> str:
    if facet == "type":
        return str(gettext("Web page")) if value == "html" else value.upper()
    if facet == "language":
        name: str = get_locale().languages.get(value, value)
        return name[:1].upper() + name[1:]
    return value


def xml_text(text: str) -> str:
    """Without the characters that XML has no way to write."""
    return _NOT_XML.sub("", text)


FILTERS: dict[str, Callable[..., Any]] = {
    function.__name__: function
    for function in (safe_link, marked, breadcrumbs, place, day, file_size, facet_label, xml_text)
}
