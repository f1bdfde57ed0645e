"""Counts by site, type, language and year, and the visitor's choice among them."""

from collections.abc import Mapping
from typing import Any, get_args

from catalog.search.corpus import Query
from catalog.search.model import Facet, FacetValue
from catalog.search.results.translations import WORKS

MAX_VALUES = 500

Chosen = Mapping[Facet, list[str]]


def choice(chosen: Chosen, besides: Facet | None = None) -> Query:
    terms = [{"terms": {facet: values}} for facet, values in chosen.items() if values and facet != besides]
    return {"bool": {"filter": terms}}


def request(chosen: Chosen, *, by_work: bool) -> Query:
    """A facet's counts leave its own choice out, so they say what choosing another value would add.

    `by_work` counts a page and its translations as one.
    """
    counts: Query = {facet: {"terms": {"field": facet, "size": MAX_VALUES}} for facet in get_args(Facet)}
    if by_work:
        counts = {facet: count | {"aggs": WORKS} for facet, count in counts.items()}
    if not any(chosen.values()):
        return {"aggs": counts}
    aggs = {facet: {"filter": choice(chosen, facet), "aggs": {facet: counts[facet]}} for facet in get_args(Facet)}
    return {"aggs": aggs, "post_filter": choice(chosen)}


def none() -> dict[Facet, list[FacetValue]]:
    return {facet: [] for facet in get_args(Facet)}


def read(aggregations: dict[str, Any]) -> dict[Facet, list[FacetValue]]:
    facets: dict[Facet, list[FacetValue]] = {}
    for facet in get_args(Facet):
        buckets = aggregations[facet].get(facet, aggregations[facet])["buckets"]
        values = [
            FacetValue(each["key"], each["works"]["value"] if "works" in each else each["doc_count"])
            for each in buckets
        ]
        facets[facet] = sorted(values, key=lambda value: -value.count)
    facets["year"].sort(key=lambda year: year.value, reverse=True)
    return facets
