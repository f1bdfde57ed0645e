"""How the values of one facet are counted: what the engine is asked, and how its counts are read."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

from catalog.fields.layout import key_of, path_of
from catalog.search.corpus import Query
from catalog.search.model import FacetValue

MAX_KEYWORDS = 100
MAX_YEARS = 500

Counts = Mapping[Any, int]  # by the engine's key, in its order


class Counting(NamedTuple):
    aggregation: Query
    read: Callable[[Counts], list[FacetValue]]


def of_keywords(name: str) -> Counting:
    terms = {"field": path_of("keyword", name), "size": MAX_KEYWORDS}
    return Counting({"terms": terms}, lambda counts: by_name(counts.items()))


def of_years(name: str) -> Counting:
    return Counting({"terms": {"field": path_of("year", name), "size": MAX_YEARS}}, newest_first)


def newest_first(counts: Counts) -> list[FacetValue]:
    return [FacetValue(year, counts[year]) for year in sorted(counts, reverse=True)]


def by_name(counts: Iterable[tuple[str, int]]) -> list[FacetValue]:
    """The largest first. Acme and ACME are one value, in the spelling that most pages have."""
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    for name, count in counts:
        spellings[key_of(name)][name] += count
    ranked = sorted(spellings.items(), key=lambda item: (-item[1].total(), item[0]))
    return [FacetValue(each.most_common(1)[0][0], each.total()) for _, each in ranked]
