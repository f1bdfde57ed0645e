"""How the values of one facet are counted: what the engine is asked, and how its counts are read."""

import functools
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

from catalog.fields.layout import key_of, path_of
from catalog.search.corpus import Query
from catalog.search.model import FacetValue

MAX_KEYWORDS = 100
MAX_YEARS = 500

Counts = Mapping[Any, int]  # by the engine's key, in its order

_key_of = functools.lru_cache(8192)(key_of)  # every search counts much the same values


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
    spellings: dict[str, dict[str, int]] = defaultdict(dict)
    for name, count in counts:
        its = spellings[_key_of(name)]
        its[name] = its.get(name, 0) + count
    ranked = sorted([(-sum(its.values()), key, max(its, key=its.__getitem__)) for key, its in spellings.items()])
    return [FacetValue(name, -total) for total, _, name in ranked]
