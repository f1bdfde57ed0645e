"""From a record as it was given to what the store keeps. Each ValueError is a sentence about the record."""

import difflib
import re
from typing import Any, NamedTuple

from w3lib.url import safe_url_string

from catalog.content import pack
from catalog.index.building import RECORD
from catalog.index.pushed import Pushed
from pipelines.extractors import metadata
from pipelines.extractors.blocks import Outline, clean
from pipelines.fields.dates import Ambiguous, order_of, read_field_date
from pipelines.fields.records import given_fields
from sites.audience import audience_of, check_roles, roles_in
from sites.site import Site
from sites.urls.links import absolute
from sites.urls.scope import place_of

KEYS = ("url", "title", "text", "date", "language", "roles", "fields")
MAX_URL, MAX_TEXT = 8000, 1_000_000  # characters


class Given(NamedTuple):
    place: str  # where the sender finds it: "put[3]", "line 4"
    record: Any  # as JSON has it
    is_deleted: bool = False
    day_first: bool | None = None  # as the other dates of its file show


def checked(given: Given, site: Site, locale: str = "") -> Pushed:
    """`locale` says how its dates and numbers are written, in place of its language."""
    if not isinstance(record := given.record, dict):
        raise ValueError('It should be an object, such as {"url": "https://example.org/1", "text": "..."}.')
    url = record_url(_text(record, "url"))
    if given.is_deleted:
        return Pushed(url)
    for key in (key for key in record if key not in KEYS):
        meant = difflib.get_close_matches(key.lower(), KEYS, 1, 0.75)
        advice = f'Did you mean "{meant[0]}"?' if meant else 'Your own values go in "fields".'
        raise ValueError(f"{_quoted(key)} is no key of a record. {advice}")
    if len(text := _text(record, "text")) > MAX_TEXT:
        raise ValueError(f"Its text has {len(text):,} characters, and the limit is {MAX_TEXT:,}.")
    (outline := Outline()).add_paragraphs(text)
    if not outline.blocks:
        raise ValueError('It has no "text".')
    content, tag = outline.content(RECORD), _text(record, "language").strip()
    content.title = clean(_text(record, "title")[: metadata.TITLE_CHARACTERS])
    content.language, content.locale = metadata.language(tag), locale or tag
    if tag and not content.language:
        raise ValueError(f"Its language {_quoted(tag)} should be a code, such as de or en-GB.")
    content.date = _date(_text(record, "date"), content.locale, None if locale else given.day_first)
    if not isinstance(fields := {} if record.get("fields") is None else record["fields"], dict):
        raise ValueError('Its "fields" should be an object, such as {"status": "open"}.')
    content.fields = given_fields(site, fields, content.locale)
    return Pushed(url, pack(content), audience_of([_roles(record.get("roles"))]))


def record_url(text: str) -> str:
    """As results link to it. Unlike a page's, it keeps its anchor."""
    if not (text := text.strip()):
        raise ValueError('It has no "url".')
    url = absolute("", text) if len(text) <= MAX_URL and text.isprintable() else ""
    if url and (anchor := text.partition("#")[2]):
        url = url.partition("#")[0] + safe_url_string(f"#{anchor}")
    if len(url or text) > MAX_URL:
        raise ValueError(f"Its URL is longer than {MAX_URL:,} characters.")
    if not url or not place_of(url) or not re.match(r"(?i)https?://", text):
        raise ValueError(f"{_quoted(text)} is no URL that starts with https:// or http://.")
    return url


def _text(record: dict[str, Any], key: str) -> str:
    value = record.get(key)
    if isinstance(value, bool | list | dict):
        raise ValueError(f'Its "{key}" should be a text.')
    return "" if value is None else str(value)


def _date(text: str, locale: str, day_first: bool | None) -> str:
    if not text.strip():
        return ""
    try:
        order = order_of(locale) if day_first is None else day_first
        date = read_field_date(text, metadata.language(locale), lambda: order)
    except Ambiguous:
        advice = "Write it as year-month-day, or push the file with --locale en-GB or en-US."
        raise ValueError(f"In its date {_quoted(text)} the day or the month may come first. {advice}") from None
    if not date:
        raise ValueError(f"{_quoted(text)} is no date. Write it as year-month-day.")
    return metadata.date(date)


def _roles(given: Any) -> list[str]:
    roles = [] if given is None else given
    if isinstance(given, str):
        roles = roles_in(given) or [""] * bool(given.strip())
    if not isinstance(roles, list) or not all(isinstance(role, str) and role.isprintable() for role in roles):
        raise ValueError('Its "roles" should be a list of names, such as ["hr", "board"].')
    try:
        return check_roles(roles)
    except ValueError as error:
        raise ValueError(f"Its roles cannot be used: {error}.") from None


def _quoted(text: str) -> str:
    return f'"{clean(text[:80])}{"…" * (len(text) > 80)}"'
