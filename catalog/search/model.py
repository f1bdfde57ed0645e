"""What a search is asked, and what it answers."""

from typing import Literal

import msgspec

from sites.errors import SiteseekError

MAX_SIZE = 50
WINDOW = 10_000  # the engine pages no further, and counts exactly up to here

Mode = Literal["all", "corrected", "any", "meaning", "similar"]
Sort = Literal["relevance", "date"]
Facet = Literal["site", "type", "language", "year"]


class BadSearch(SiteseekError):
    """A request past a stated limit, such as a page beyond the engine's window. The message is for the visitor."""

    def __init__(self, message: str, parameter: str = "") -> None:
        super().__init__(message)
        self.parameter = parameter  # the one at fault, as the API names it


class SearchRequest(msgspec.Struct, kw_only=True, frozen=True):
    query: str
    page: int = 1
    size: int = 10
    sort: Sort = "relevance"
    chosen: dict[Facet, list[str]] = {}  # a hit has one of the chosen values of each facet
    as_typed: bool = False  # no fallback
    explain: bool = False
    languages: tuple[str, ...] = ()  # the visitor's, the first preferred, as tags in small letters: pt-br, en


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
    facets: dict[Facet, list[FacetValue]] = {}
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
