"""The links around a list of results: its pages, its filters and its feed."""

import math
from dataclasses import dataclass

from catalog.fields.layout import key_of
from catalog.search.model import BUILT_IN_FACETS, WINDOW, Results, SearchRequest
from webui.visitor.fields import choice_label, orders_of
from webui.visitor.presenting import facet_label
from webui.visitor.templating import search_url

NEIGHBOURS = 2
IN_VIEW = 6  # values of a field
_LAST = ("type", "language", "year")


@dataclass(frozen=True)
class Choice:
    value: str
    count: int | None
    chosen: bool
    url: str  # turns it on, or off again
    label: str
    is_further: bool  # it is shown on request


def last_page(asked: SearchRequest, results: Results) -> int:
    return max(1, min(math.ceil(results.total / asked.size), WINDOW // asked.size))


def page_numbers(current: int, last: int) -> list[int | None]:
    """The first page and a run around the current one, with None for the gap between them."""
    end = min(last, max(current + NEIGHBOURS, 2 * NEIGHBOURS + 1))
    start = max(1, end - 2 * NEIGHBOURS)
    return [*([1, None] if start > 3 else range(1, start)), *range(start, end + 1)]


def filters(chosen: dict[str, list[str]], results: Results) -> dict[str, list[Choice]]:
    """The facets that offer a choice. A chosen value is always listed, so that it can be turned off."""
    fields, offered = {field.name: field for field in results.fields}, {}
    for facet in sorted(results.facets | chosen, key=lambda facet: facet in _LAST):
        active = {key_of(value): value for value in chosen.get(facet, [])}
        counts: dict[str, int | None] = {each.value: each.count for each in results.facets.get(facet, []) if each.value}
        if not active and len(counts) < 2:
            continue
        # A field's facet lists neither every keyword nor every range, so one that it lacks may still have pages.
        listed, is_own = set(map(key_of, counts)), facet not in BUILT_IN_FACETS
        counts |= {value: None if is_own else 0 for key, value in active.items() if key not in listed}
        offered[facet] = [
            Choice(
                value,
                count,
                is_chosen := key_of(value) in active,
                _toggled(chosen, facet, value),
                choice_label(value, fields[facet]) if facet in fields else facet_label(value, facet),
                is_own and not is_chosen and place >= IN_VIEW and len(counts) > IN_VIEW + 1,
            )
            for place, (value, count) in enumerate(counts.items())
        ]
    return offered


def orders(asked: SearchRequest, results: Results) -> dict[str, str]:
    """By the numbers and dates that the matches have, and by whatever field they are sorted by now."""
    return {
        sort: label
        for field in results.fields
        if (field.type != "keyword" and results.facets.get(field.name) != []) or asked.sort.lstrip("-") == field.name
        for sort, label in orders_of(field).items()
    }


def feed_url(results: Results) -> str:
    """Follows the results that are shown, whichever step of the search found them."""
    if results.mode == "corrected":
        return search_url("syndication.feed", sort="date", q=results.suggestion, as_typed=0)
    return search_url("syndication.feed", sort="date", as_typed=None if results.mode == "all" else 0)


def _toggled(chosen: dict[str, list[str]], facet: str, value: str) -> str:
    active = chosen.get(facet, [])
    others = [other for other in active if key_of(other) != key_of(value)]
    values = others if others != active else [*active, value]
    if facet in BUILT_IN_FACETS:
        return search_url("pages.search", **{facet: values})
    own = {name: listed for name, listed in (chosen | {facet: values}).items() if name not in BUILT_IN_FACETS}
    return search_url(field=[f"{name}:{each}" for name, listed in own.items() for each in listed])
