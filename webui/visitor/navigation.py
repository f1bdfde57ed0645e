"""The links around a list of results: its pages, its filters and its feed."""

import math
from dataclasses import dataclass

from catalog.search.model import WINDOW, Facet, Results, SearchRequest
from webui.visitor.templating import search_url

NEIGHBOURS = 2


@dataclass(frozen=True)
class Choice:
    value: str
    count: int
    chosen: bool
    url: str  # turns it on, or off again


def last_page(asked: SearchRequest, results: Results) -> int:
    return max(1, min(math.ceil(results.total / asked.size), WINDOW // asked.size))


def page_numbers(current: int, last: int) -> list[int | None]:
    """The first page and a run around the current one, with None for the gap between them."""
    end = min(last, max(current + NEIGHBOURS, 2 * NEIGHBOURS + 1))
    start = max(1, end - 2 * NEIGHBOURS)
    return [*([1, None] if start > 3 else range(1, start)), *range(start, end + 1)]


def filters(chosen: dict[Facet, list[str]], results: Results) -> dict[Facet, list[Choice]]:
    """The facets that offer a choice. A chosen value is always listed, so that it can be turned off."""
    offered = {}
    for facet in results.facets | chosen:
        active = chosen.get(facet, [])
        counts = {entry.value: entry.count for entry in results.facets.get(facet, []) if entry.value}
        counts |= {value: 0 for value in active if value not in counts}
        if active or len(counts) > 1:
            offered[facet] = [
                Choice(value, count, value in active, _toggled(facet, active, value)) for value, count in counts.items()
            ]
    return offered


def feed_url(results: Results) -> str:
    """Follows the results that are shown, whichever step of the search found them."""
    if results.mode == "corrected":
        return search_url("syndication.feed", sort="date", q=results.suggestion, as_typed=0)
    return search_url("syndication.feed", sort="date", as_typed=None if results.mode == "all" else 0)


def _toggled(facet: str, active: list[str], value: str) -> str:
    values = [other for other in active if other != value] if value in active else [*active, value]
    return search_url("pages.search", **{facet: values})
