"""Single requests that the engine refuses, or whose replies are lost. tests/faults has whole runs."""

import pytest
from msgspec.structs import replace

from catalog.engine import client, indices, reads
from catalog.engine.client import EngineDown, EngineError
from catalog.engine.health import cluster_problem
from catalog.index import building
from catalog.index.generations import generations_of, live_generation
from catalog.index.swap import rollback
from tests.faults.proxy import HangUp, json_reply, rejection
from tests.support.serving import entry, publish
from tests.support.web import page
from webui.serving.service import Service

pytestmark = pytest.mark.slow


def refusing(proxy, times, error):

    refused = []

    def meddle(seen):
        if seen.path == "/" or len(refused) == times:
            return proxy.forward(seen)
        refused.append(seen)
        return json_reply({"error": error}, 429)

    proxy.meddler = meddle


def test_a_busy_engine_is_asked_again_but_not_for_ever(proxy, monkeypatch):
    monkeypatch.setattr(client, "BUSY_PAUSES", (0, 0))
    refusing(proxy, 2, rejection())
    assert proxy.engine.request("GET", "/_cluster/health")["number_of_nodes"]
    refusing(proxy, 3, rejection())
    with pytest.raises(EngineDown, match="the queue is full"):
        proxy.engine.request("GET", "/_cluster/health")


def test_a_full_disk_is_not_waited_for(proxy):
    refusing(proxy, 1, {"type": "cluster_block_exception", "reason": "disk usage exceeded flood-stage watermark"})
    with pytest.raises(EngineDown, match="disk usage"):
        proxy.engine.request("GET", "/_cluster/health")


@pytest.mark.parametrize("kind", ["timeout_exception", "process_cluster_event_timeout_exception"])
def test_a_request_that_timed_out_with_429_may_have_been_carried_out_and_is_not_repeated(proxy, kind):
    refusing(proxy, 1, {"type": kind, "reason": "took too long"})
    with pytest.raises(EngineDown, match="took too long") as failure:
        proxy.engine.request("PUT", f"/{proxy.engine.prefix}-once")
    assert failure.value.status == 504


def test_a_visitor_does_not_wait_for_a_busy_engine(proxy, siteseek):
    siteseek.tables["engine"]["url"] = proxy.url
    siteseek.save()
    service = Service(siteseek.path)
    refusing(proxy, 1, rejection())
    with pytest.raises(EngineDown):
        service.engine(service.config).request("GET", "/_cluster/health")


def losing(proxy, method, path, *, arrives):
    def meddle(seen):
        if (seen.method, seen.path) != (method, path):
            return proxy.forward(seen)
        if arrives:
            proxy.forward(seen)
        raise HangUp

    proxy.meddler = meddle


def test_a_swap_without_a_reply_is_judged_by_the_alias(engine, proxy):
    first, second = (publish(engine, "main", [entry("https://a.example/", title)]) for title in ("One", "Two"))
    losing(proxy, "POST", "/_aliases", arrives=False)
    with pytest.raises(EngineDown):
        rollback(proxy.engine, "main")
    assert live_generation(engine, "main") == second
    losing(proxy, "POST", "/_aliases", arrives=True)
    assert rollback(proxy.engine, "main") == first == live_generation(engine, "main")


def test_a_scan_that_has_read_all_survives_a_failure_to_close_it(engine, proxy):
    generation = publish(engine, "main", [entry("https://a.example/", "One")])
    losing(proxy, "DELETE", "/_search/scroll", arrives=True)
    assert [page["title"] for _, page in reads.scan(proxy.engine, generation.index)] == ["One"]


def test_a_clone_does_not_inherit_the_block_of_a_full_disk(siteseek, engine, web):
    web["/"] = page("otters")
    siteseek.site(web)
    siteseek.crawl()
    live = live_generation(engine, "main")
    engine.request("PUT", f"/{live.index}/_settings", {"index.blocks.read_only_allow_delete": True})
    web["/"] = page("beavers")
    siteseek.crawl()
    (clone,) = (each for each in generations_of(engine, "main") if each.replaces)
    assert clone.complete and clone.deletions == 1


def test_only_a_block_that_is_in_force_is_a_problem_and_a_lifted_one_stops_no_clone(engine):
    live = publish(engine, "main", [entry("https://a.example/", "One")])
    engine.request("PUT", f"/{live.index}/_settings", {"index.blocks.write": None})
    building.clone(engine, live, clone := replace(live, index=f"{live.index}-clone"))
    assert building.close(engine, clone) == 1 and cluster_problem(engine) is None
    for block, words in (("read_only_allow_delete", "disk is nearly full"), ("read_only", "Someone has made")):
        engine.request("PUT", f"/{live.index}/_settings", {f"index.blocks.{block}": True})
        problem = cluster_problem(engine)
        engine.request("PUT", f"/{live.index}/_settings", {f"index.blocks.{block}": False})
        assert words in problem and cluster_problem(engine) is None


def test_an_index_that_no_node_takes_is_not_waited_for_as_if_it_were_filling(engine):
    body = {"settings": {"index.routing.allocation.require._name": "no such node"}}
    engine.request("PUT", f"/{engine.prefix}-homeless", body, params={"wait_for_active_shards": 0})
    with pytest.raises(EngineError, match="did not become available"):
        indices.wait_until_open(engine, f"{engine.prefix}-homeless", 1)
