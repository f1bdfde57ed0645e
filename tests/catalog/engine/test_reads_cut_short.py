"""The replies that a cluster gives to requests under way on a node that dies, each at an exact request."""

import itertools
import json

import pytest

from catalog.engine import bulk, indices, reads
from catalog.engine.client import EngineError
from catalog.history.news import latest_news
from catalog.history.runs import get_runs, recent_runs
from catalog.index import building
from catalog.index.lease import Lease, holder_of
from tests.faults.proxy import HangUp, json_reply, rejection
from tests.support.serving import entry, publish
from webui import create_app

pytestmark = pytest.mark.slow

DISCONNECTED = {"type": "node_disconnected_exception", "reason": "[second] disconnected"}
COUNT = 30


@pytest.fixture
def numbers(engine):
    index = f"{engine.prefix}-numbers"
    bulk.send(engine, index, [bulk.put(str(number), {"n": number}) for number in range(COUNT)])
    indices.refresh(engine, index)
    return index


def without_a_shard(proxy, seen):
    reply = json.loads(proxy.forward(seen).body)
    reply["_shards"] = {"total": 2, "successful": 1, "failed": 1, "failures": [{"reason": DISCONNECTED}]}
    reply["hits"] = {"total": {"value": 0}, "hits": []}
    return json_reply(reply)


def failing(status, error):
    return lambda proxy, seen: json_reply({"error": {"root_cause": [error]}}, status)


def hanging_up(proxy, seen):
    raise HangUp


def spoil(proxy, ending, turns, fault):
    """Of the POST requests whose path ends so, those at these turns get the fault. Returns the list of them all."""
    asked = []

    def meddle(seen):
        if seen.method == "POST" and seen.path.partition("?")[0].endswith(ending):
            asked.append(seen)
            if len(asked) - 1 in turns:
                return fault(proxy, seen)
        return proxy.forward(seen)

    proxy.meddler = meddle
    return asked


LOSSES = {
    "one shard": without_a_shard,
    "every shard": failing(500, DISCONNECTED),
    "no copy yet": failing(503, {"type": "no_shard_available_action_exception"}),
    "node restarted": failing(404, {"type": "search_context_missing_exception"}),
}
SCROLL_LOSSES = LOSSES | {
    "node has left": failing(400, {"type": "illegal_argument_exception", "reason": "scroll_id references node [x]"}),
    "no reply": hanging_up,
}


@pytest.mark.parametrize("loss", LOSSES)
def test_a_search_is_begun_again_but_not_for_ever(proxy, numbers, loss):
    spoil(proxy, "/_search", range(2), LOSSES[loss])
    assert reads.search_if_present(proxy.engine, numbers, {})["hits"]["total"]["value"] == COUNT
    spoil(proxy, "/_search", range(3), LOSSES[loss])
    with pytest.raises(EngineError):
        reads.search_if_present(proxy.engine, numbers, {})


@pytest.mark.parametrize("fault", [failing(429, rejection()), failing(400, {"type": "parsing_exception"})])
def test_a_search_that_is_refused_is_not_repeated(proxy, numbers, fault):
    proxy.engine.patient = False
    asked = spoil(proxy, "/_search", range(1), fault)
    with pytest.raises(EngineError):
        reads.search(proxy.engine, [numbers], {})
    assert len(asked) == 1


def test_a_visitor_gets_every_hit_whichever_request_is_cut_short(proxy, siteseek):
    siteseek.site(["https://a.example/"])
    publish(siteseek.engine, "main", [entry(f"https://a.example/{name}", f"Otter {name}") for name in "abc"])
    siteseek.tables["engine"]["url"] = proxy.url
    siteseek.tables["insight"] = {"query_log": False}
    siteseek.save()
    spoil(proxy, "/_search", range(0, 100, 2), without_a_shard)
    reply = create_app(siteseek.path).test_client().get("/api/search?q=otter")
    assert (reply.status_code, reply.json["total"], len(reply.json["hits"])) == (200, 3, 3)


def test_a_generation_is_not_counted_short(proxy, engine):
    generation = publish(engine, "main", [entry("https://a.example/", "One")])
    asked = spoil(proxy, "/_search", range(1), without_a_shard)
    assert (building.close(proxy.engine, generation), len(asked)) == (1, 2)


@pytest.mark.parametrize("loss", SCROLL_LOSSES)
def test_a_scan_that_is_begun_again_gives_each_document_once(proxy, numbers, loss):
    spoil(proxy, "/_search/scroll", {2, 3}, SCROLL_LOSSES[loss])
    assert sorted(source["n"] for _, source in reads.scan(proxy.engine, numbers, batch=4)) == list(range(COUNT))


def test_a_scan_goes_on_in_a_copy_with_another_order(proxy, engine, numbers):
    spoil(proxy, "/_search/scroll", {2}, LOSSES["every shard"])
    scan = reads.scan(proxy.engine, numbers, batch=4)
    begun = list(itertools.islice(scan, 5))
    bulk.send(engine, numbers, [bulk.put(key, source) for key, source in begun])  # which moves them to the end
    indices.refresh(engine, numbers)
    assert sorted(source["n"] for _, source in [*begun, *scan]) == list(range(COUNT))


def test_a_scan_that_keeps_failing_raises(proxy, numbers):
    spoil(proxy, "/_search/scroll", range(3), without_a_shard)
    with pytest.raises(EngineError, match="only part"):
        list(reads.scan(proxy.engine, numbers, batch=4))


def test_an_index_that_cannot_be_read_does_not_pass_for_an_empty_one(engine):
    assert get_runs(engine, ["one"]) == recent_runs(engine) == latest_news(engine, ["https://a.example/"], 5) == []
    with pytest.raises(EngineError, match="no such index"):
        reads.get_many(engine, f"{engine.prefix}-runs", ["one"])
    nowhere = {"settings": {"routing.allocation.require._name": "no such node"}}
    engine.request("PUT", f"/{engine.prefix}-runs", nowhere, params={"wait_for_active_shards": 0})
    with pytest.raises(EngineError, match="could not be read"):
        get_runs(engine, ["one"])


def test_a_lease_whose_write_the_engine_repeats_is_held(proxy, engine):
    def twice(seen):
        if seen.method == "PUT" and "/_doc/" in seen.path:
            proxy.forward(seen)
        return proxy.forward(seen)

    proxy.meddler = twice
    with Lease(proxy.engine, "main", "crawl") as lease:
        lease.renew()
        assert holder_of(engine, "main").purpose == "crawl"
