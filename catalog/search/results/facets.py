"""Counts by site, type, language, year and each field, and the visitor's choice among them."""

from collections.abc import Collection, Mapping
from typing import Any

from catalog.search.corpus import Query
from catalog.search.fields.counting import Counting, Counts, newest_first
from catalog.search.fields.schema import Schema
from catalog.search.model import BUILT_IN_FACETS, FacetValue
from catalog.search.results.translations import WORKS

MAX_VALUES = 500

_UNCHOSEN = "unchosen"


def _largest_first(counts: Counts) -> list[FacetValue]:
    return sorted((FacetValue(*each) for each in counts.items()), key=lambda value: -value.count)


_BUILT_IN = {
    name: Counting({"terms": {"field": name, "size": MAX_VALUES}}, newest_first if name == "year" else _largest_first)
    for name in BUILT_IN_FACETS
}


class Facets:
    """Raises BadSearch if a choice names no field, or no value of one."""

    def __init__(self, schema: Schema, chosen: Mapping[str, list[str]], sites: Collection[str]) -> None:
        self._countings = _BUILT_IN | schema.countings
        self._choices = {
            name: {"terms": {name: values}} if name in _BUILT_IN else schema.choice(name, values)
            for name, values in chosen.items()
            if values
        }
        # Each page has one type, so the count of a lone site costs the engine nothing.
        self._lone_site = next(iter(sites)) if len(sites) == 1 and not {"site", "type"} & set(self._choices) else ""

    def choice(self, besides: str = "") -> Query:
        return {"bool": {"filter": [query for name, query in self._choices.items() if name != besides]}}

    def request(self, *, by_work: bool) -> Query:
        """A facet's counts leave its own choice out, so they say what choosing another value would add.

        `by_work` counts a page and its translations as one.
        """
        works = {"aggs": WORKS} if by_work else {}
        counts = {_key(name): each.aggregation | works for name, each in self._countings.items() if each}
        if self._lone_site and not by_work:
            del counts[_key("site")]
        if not self._choices:
            return {"aggs": counts}
        aggs = {
            key: {"filter": self.choice(name), "aggs": {key: counts.pop(key)}}
            for name in self._choices
            if (key := _key(name)) in counts
        }
        if counts:
            aggs[_UNCHOSEN] = {"filter": self.choice(), "aggs": counts}
        return {"aggs": aggs, "post_filter": self.choice()}

    def none(self) -> dict[str, list[FacetValue]]:
        return {name: [] for name in self._countings}

    def read(self, aggregations: dict[str, Any]) -> dict[str, list[FacetValue]]:
        facets, found = self.none(), aggregations | aggregations.get(_UNCHOSEN, {})
        for name, counting in self._countings.items():
            if counting and (key := _key(name)) in found:
                buckets = found[key].get(key, found[key])["buckets"]
                counts = {
                    each["key"]: each["works"]["value"] if "works" in each else each["doc_count"] for each in buckets
                }
                facets[name] = counting.read(counts)
        if _key("site") not in found and (pages := sum(each.count for each in facets["type"])):
            facets["site"] = [FacetValue(self._lone_site, pages)]
        return facets


def _key(name: str) -> str:
    """A field may be named as another part of the reply is, such as `total`."""
    return f"by {name}"
