"""The facet of a number: its few values, or else ranges with round ends that suit the matches."""

import functools
import math
from collections.abc import Iterable, Sequence
from decimal import Decimal
from itertools import count, pairwise
from typing import Any, NamedTuple

from catalog.fields.layout import path_of
from catalog.fields.numbers import written
from catalog.search.corpus import Corpus, Memo
from catalog.search.fields.counting import Counting, Counts
from catalog.search.model import FacetValue

FEW = 10  # values, which are listed one by one
MAX_BANDS = 20  # that the engine counts
MAX_RANGES = 6  # that those are joined into
WIDE = 20  # times the least value. Past it, the ends are 1, 2, 5, 10 and so on


class Spread(NamedTuple):
    """Of one field, over the pages that the visitor may see."""

    values: frozenset[float]  # the least, the greatest, and all others if they are few
    currencies: frozenset[str]

    @property
    def currency(self) -> str:
        return min(self.currencies) if len(self.currencies) == 1 else ""


_SPREADS: Memo[dict[str, Spread]] = Memo(10_000)


def spreads(corpus: Corpus, site: str, names: tuple[str, ...]) -> dict[str, Spread]:
    key = corpus.generations[site].stamp, names
    return _SPREADS.get(key) or _SPREADS.put(key, _survey(corpus.only([site]), names))


def joined(each: Sequence[Spread]) -> Spread:
    return Spread(*(frozenset().union(*sets) for sets in zip(*each, strict=True)))


def counting(name: str, spread: Spread) -> Counting:
    path = path_of("number", name)
    if len(spread.values) <= FEW:
        return Counting({"terms": {"field": path, "size": FEW}}, _listed)
    ends = _ends(min(spread.values), max(spread.values))
    bands = [{"key": str(place), "from": low, "to": high} for place, (low, high) in enumerate(pairwise(ends))]
    return Counting({"range": {"field": path, "ranges": bands}}, functools.partial(_ranges, ends))


def _survey(corpus: Corpus, names: Iterable[str]) -> dict[str, Spread]:
    aggs: dict[str, Any] = {}
    for name in names:
        path = path_of("number", name)
        aggs[f"least {name}"] = {"terms": {"field": path, "size": FEW + 1, "order": {"_key": "asc"}}}
        aggs[f"most {name}"] = {"terms": {"field": path, "size": 1, "order": {"_key": "desc"}}}
        aggs[f"currency {name}"] = {"terms": {"field": path_of("currency", name), "size": 2}}
    found = corpus.ask({"size": 0, "aggs": aggs})["aggregations"]

    def keys(aggregation: str) -> frozenset[Any]:
        return frozenset(bucket["key"] for bucket in found[aggregation]["buckets"])

    return {name: Spread(keys(f"least {name}") | keys(f"most {name}"), keys(f"currency {name}")) for name in names}


def _listed(counts: Counts) -> list[FacetValue]:
    return [FacetValue(written(number), counts[number]) for number in sorted(counts)]


@functools.lru_cache(maxsize=1024)
def _ends(least: float, most: float) -> tuple[float, ...]:
    """From at most the least to above the greatest."""
    if least >= 0 and most > WIDE * least:
        rising = _round_numbers(least or most / 10**5)
        ends = [0.0, next(rising)]
        while ends[-1] <= most:
            ends.append(float(next(rising)))
        return (0.0, *map(float, ends[1:][-MAX_BANDS:]))
    step = next(each for each in _round_numbers((most - least) / MAX_BANDS) if each * MAX_BANDS > most - least)
    first, last = (math.floor(Decimal(repr(end)) / step) for end in (least, most))
    return tuple(float(place * step) for place in range(first, last + 2))


def _round_numbers(near: float) -> Any:
    return (Decimal(digit).scaleb(power) for power in count(Decimal(near).adjusted()) for digit in (1, 2, 5))


def _ranges(ends: Sequence[float], counts: Counts) -> list[FacetValue]:
    """The neighbours with the fewest matches are joined first."""
    ranges = [(*ends[int(place) : int(place) + 2], found) for place, found in counts.items() if found]
    while len(ranges) > MAX_RANGES:
        at = min(range(len(ranges) - 1), key=lambda at: ranges[at][2] + ranges[at + 1][2])
        (low, _, first), (_, high, second) = ranges[at : at + 2]
        ranges[at : at + 2] = [(low, high, first + second)]
    return [FacetValue(f"{written(low)}..<{written(high)}", int(found)) for low, high, found in ranges]
