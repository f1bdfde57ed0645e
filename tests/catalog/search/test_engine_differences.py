"""Where an engine that the tests do not run on, or one on a larger machine, would answer otherwise."""

import pytest

from catalog.engine import bulk, indices, reads
from catalog.index.documents import to_document
from catalog.search.query.parser import MAX_NESTING
from tests.support.searching import BASE, Library, page

ELASTICSEARCH_DEPTH = 30  # indices.query.bool.max_nested_depth
COMPOUND = ("bool", "dis_max", "function_score", "constant_score")


def levels_above_a_leaf(body):
    if isinstance(body, list):
        return max(map(levels_above_a_leaf, body), default=0)
    if not isinstance(body, dict):
        return 0
    return max(((key in COMPOUND) + levels_above_a_leaf(value) for key, value in body.items()), default=0)


@pytest.mark.parametrize("term", ["os.path.getUserName", '"école red"', "site:example.org/a"])
def test_the_deepest_query_is_within_what_elasticsearch_reads(engine, monkeypatch, term):
    library = Library(engine, one=[page("a", "red otter")], two=[page("b", "red otter", language="fr")])
    depths, send = [], engine.request

    def record(method, path, body=None, **options):
        depths.append(levels_above_a_leaf(body) + 1)
        return send(method, path, body, **options)

    monkeypatch.setattr(engine, "request", record)
    query = f"x OR -{term} y OR {term}"
    for _ in range(MAX_NESTING):
        query = f"red otter OR -({query})"
    settings = {"synonyms": [["os.path.getUserName", "login name"]], "pins": {"red": BASE + "a"}, "boosts": {"/b": 2}}
    assert library.search(query, by_site={"one": settings}, explain=True).total == 2
    assert 3 * MAX_NESTING < max(depths) <= ELASTICSEARCH_DEPTH


def test_the_count_that_keeps_elasticsearch_to_one_thread_changes_no_result(engine, monkeypatch):
    index = Library(engine, one=[page("a", "red otter"), page("b", "otter")]).generations["one"].index
    body = {"query": {"match": {"text": "otter"}}, "aggs": {"types": {"terms": {"field": "type"}}}}
    plain = reads.search(engine, [index], body)
    monkeypatch.setattr(engine, "version", ("elasticsearch", "9.0.0"))
    guarded = reads.search(engine, [index], reads.in_one_thread(engine, body))
    assert guarded["aggregations"].pop("one_thread")["buckets"] == []
    assert (guarded["hits"], guarded["aggregations"]) == (plain["hits"], plain["aggregations"])


def test_opensearch_scores_a_shard_in_one_thread_however_many_cores_it_has(engine):
    if not engine.is_opensearch:
        pytest.skip("Elasticsearch has no such setting for one index.")
    library = Library(engine, one=[page("a", "red otter")])
    index = library.generations["one"].index
    bulk.send(engine, index, [bulk.put("b", to_document(page("b", "otter")) | {"site": "one"})])
    indices.refresh(engine, index)
    many_cores = {"search.concurrent_segment_search.mode": "all", "search.concurrent.max_slice_count": 4}
    engine.request("PUT", f"/{index}/_settings", {"index": many_cores})

    def shared_between_threads():
        return engine.request("GET", f"/{index}/_stats/search")["_all"]["total"]["search"]["concurrent_query_total"]

    library.search("otter", as_typed=True)  # its first counts need no scores, and are kept
    before = shared_between_threads()
    assert library.search("otter", as_typed=True).total == 2
    assert shared_between_threads() == before
    engine.request("POST", f"/{index}/_search", {"query": {"match": {"text": "otter"}}})
    assert shared_between_threads() > before
