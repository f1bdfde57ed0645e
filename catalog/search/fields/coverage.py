"""For the owner: how many of a site's pages have each field, and pages to try a field on."""

import itertools
from collections import defaultdict
from urllib.parse import urlsplit

import msgspec

from catalog.fields.layout import path_of
from catalog.search.corpus import Corpus, Query
from sites.settings.fields import FieldSettings

DRAWN = 500


class Coverage(msgspec.Struct):
    pages: int
    unread: int  # pages with a text for it that gave no value
    unread_example: str  # a URL


def coverage(corpus: Corpus, site: FieldSettings) -> dict[str, Coverage]:
    aggs: Query = {}
    for name, field in site.fields.items():
        aggs[f"has {name}"] = {"filter": {"exists": {"field": path_of(field.type, name)}}}
        example = {"example": {"terms": {"field": "url", "size": 1}}}
        aggs[f"unread {name}"] = {"filter": {"term": {"unread_fields": name}}, "aggs": example}
    found = corpus.ask({"size": 0, "aggs": aggs})["aggregations"] if aggs else {}
    return {
        name: Coverage(
            found[f"has {name}"]["doc_count"],
            found[f"unread {name}"]["doc_count"],
            next((bucket["key"] for bucket in found[f"unread {name}"]["example"]["buckets"]), ""),
        )
        for name in site.fields
    }


def sample_urls(corpus: Corpus, count: int) -> list[str]:
    """Web pages, from each folder in turn, since a small folder may hold a kind of page of its own."""
    pages = {"bool": {"filter": {"term": {"type": "html"}}, "must_not": {"term": {"kind": "listing"}}}}
    query = {"function_score": {"query": pages, "random_score": {}, "boost_mode": "replace"}}
    folders = defaultdict(list)
    for hit in corpus.ask({"query": query, "size": DRAWN, "_source": ["url"]})["hits"]["hits"]:
        url = hit["_source"]["url"]
        folders[urlsplit(url).path.rstrip("/").rpartition("/")[0]].append(url)
    in_turn = itertools.zip_longest(*sorted(folders.values(), key=len, reverse=True))
    return list(filter(None, itertools.chain(*in_turn)))[:count]
