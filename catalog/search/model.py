"""What a search is asked, and what it answers."""

from collections.abc import Iterable
from typing import Literal

import msgspec

from sites.errors import SiteseekError
from sites.settings.fields import FieldType

MAX_SIZE = 50
WINDOW = 10_000  # the engine pages no further, and counts exactly up to here

Mode = Literal["all", "corrected", "any", "meaning", "similar"]
Shown = str | list[str] | float  # a field's value in a hit. A keyword is a list only where a page has several
BUILT_IN_FACETS = ("site", "type", "language", "year")


class BadSearch(SiteseekError):
    """A request past a stated limit, such as a page beyond the engine's window. The message is for the visitor."""

    def __init__(self, message: str, parameter: str = "") -> None:
        super().__init__(message)
        self.parameter = parameter  # the one at fault, as the API names it


class SearchRequest(msgspec.Struct, kw_only=True, frozen=True):
    query: str
    page: int = 1
    size: int = 10
    sort: str = "relevance"  # or "date", or a field's name, with "-" before it for the greatest first
    chosen: dict[str, list[str]] = {}  # a hit has one of the chosen values of each facet or field
    as_typed: bool = False  # no fallback
    explain: bool = False
    languages: tuple[str, ...] = ()  # the visitor's, the first preferred, as tags in small letters: pt-br, en


def chosen_fields(given: Iterable[str]) -> dict[str, list[str]]:
    """For SearchRequest.chosen, from texts such as brand:Acme. One without a value counts as left out."""
    chosen: dict[str, list[str]] = {}
    for name, colon, value in (text.partition(":") for text in given):
        if not colon or (name := name.strip().lower()) in BUILT_IN_FACETS:
            raise BadSearch("field must be the name of a field, a colon and a value, such as brand:Acme.", "field")
        if value.strip():
            chosen.setdefault(name, []).append(value.strip())
    return chosen


class Hit(msgspec.Struct, kw_only=True):
    url: str
    link: str  # the URL with the fragment of the best passage
    site: str
    type: str
    title: str  # plain text
    snippet: str  # escaped HTML with <mark> only
    section: str = ""  # the heading that `link` leads to, as plain text
    language: str = ""
    date: str | None = None
    size: int = 0
    score: float = 0
    pinned: bool = False
    fields: dict[str, Shown] = {}
    explanation: list[str] | None = None
    passage: str = ""  # where meaning had a say: the stretch of the page that is closest, as plain text


class Quotation(msgspec.Struct, kw_only=True, frozen=True):
    """The sentences of a page that answer a question."""

    text: str  # plain, and word for word
    url: str
    link: str
    title: str


class FacetValue(msgspec.Struct):
    value: str
    count: int


class FieldInfo(msgspec.Struct):
    """One of the owner's fields, as a front end needs to know it."""

    name: str
    type: FieldType
    label: str
    unit: str = ""
    is_money: bool = False  # the unit is a currency
    has_facet: bool = True
    shown: bool = True


class Reading(msgspec.Struct):
    """How words after - or NOT were read: pages with them were left out, or they were searched for as text."""

    kind: Literal["excluded", "text"]
    words: list[str]
    other_query: str  # the query that reads them the other way


class Results(msgspec.Struct, kw_only=True):
    total: int
    mode: Mode = "all"
    suggestion: str | None = None
    answer: Quotation | None = None
    hits: list[Hit] = []
    facets: dict[str, list[FacetValue]] = {}
    fields: list[FieldInfo] = []
    seconds: float = 0
    notice: str | None = None  # for the visitor, when part of the query was past a limit and was left out
    readings: list[Reading] = []
    provisional: bool = False  # meaning had to give way or lacked vectors, so the same search may soon do better


class Suggestion(msgspec.Struct):
    text: str
    url: str | None = None
    page: str | None = None  # the title of the page, where `text` is a heading in it


class PageText(msgspec.Struct, kw_only=True):
    url: str
    site: str
    type: str
    title: str
    text: str  # a line for each block
    language: str = ""
    date: str | None = None
