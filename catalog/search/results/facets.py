"""Counts by site, type, language and year, and the visitor's choice among them."""

from collections.abc import Mapping
from typing import Any, get_args

from catalog.search.corpus import Query
from catalog.search.model import Facet, FacetValue

MAX_VALUES = 500

Chosen = Mapping[Facet, list[str]]


def choice(chosen: Chosen, besides: Facet | None = None) -> Query:
    terms = [{"terms": {facet: values}} for facet, values in chosen.items() if values and facet != besides]
    return {"bool": {"filter": terms}}


def request(chosen: Chosen) -> Query:
    """A facet's counts leave its own choice out, so they say what choosing another value would add."""
    counts: Query = {facet: {"terms": {"field": facet, "size": MAX_VALUES}} for facet in get_args(Facet)}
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
        facets[facet] = [FacetValue(bucket["key"], bucket["doc_count"]) for bucket in buckets]
    facets["year"].sort(key=lambda year: year.value, reverse=True)
    return facets
