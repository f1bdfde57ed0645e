"""Publishing and searching on a cluster of two data nodes, one of which is killed."""

import itertools
import json
import subprocess
import threading

import pytest

from catalog.engine import bulk, indices, reads
from catalog.index.generations import generations_of, live_generation
from tests.conftest import scratch_engine
from tests.support.cluster import two_nodes
from tests.support.installation import Installation
from tests.support.supervised import PATIENCE_SECONDS, eventually
from webui import create_app

pytestmark = pytest.mark.slow

PAGES = 300


def write_edition(folder, word):
    for number in range(PAGES):
        (folder / f"{number}.html").write_text(f"<title>{word} {number}</title><p>quokka {word} item{number}")


def test_searches_and_a_publish_go_on_when_a_node_is_lost(tmp_path):
    (site := tmp_path / "site").mkdir()
    with two_nodes() as (url, second), scratch_engine(url) as engine:
        siteseek = Installation(tmp_path, engine)
        siteseek.tables["engine"] |= {"shards": 2, "replicas": 1}
        siteseek.tables |= {"web": {"rate_limit": 0}, "insight": {"query_log": False}}
        siteseek.site([str(site)], base_url="https://example.org/")
        write_edition(site, "spring")
        assert siteseek.crawl()["state"] == "published"
        eventually(lambda: engine.request("GET", "/_cluster/health")["status"] == "green")
        shards = engine.request("GET", f"/_cat/shards/{live_generation(engine, 'main').index}?format=json")
        assert sorted((each["shard"], each["node"]) for each in shards) == [
            ("0", "first"), ("0", "second"), ("1", "first"), ("1", "second"),
        ]  # fmt: skip

        # The replica comes after the scan has begun, so that the scan is on the node that will be lost.
        numbers = f"{engine.prefix}-numbers"
        placed = {"number_of_replicas": 0, "routing.allocation.include._name": "second"}
        engine.request("PUT", f"/{numbers}", {"settings": placed})
        bulk.send(engine, numbers, [bulk.put(str(number), {"n": number}) for number in range(50)])
        indices.refresh(engine, numbers)
        scan = reads.scan(engine, numbers, batch=5)
        scanned = list(itertools.islice(scan, 12))
        engine.request(
            "PUT", f"/{numbers}/_settings", {"number_of_replicas": 1, "routing.allocation.include._name": None}
        )
        eventually(lambda: engine.request("GET", "/_cluster/health")["status"] == "green")

        seen, done, client = [], threading.Event(), create_app(siteseek.path).test_client()

        def search():
            reply = client.get("/api/search?q=quokka&size=50")
            editions = {hit["title"].split()[0] for hit in reply.json.get("hits", ())}
            seen.append((reply.status_code, reply.json.get("total"), *editions))

        def keep_searching():
            while not done.is_set():
                search()

        def draft_is_on_both_nodes():
            drafts = generations_of(engine, "main")
            return len(drafts) == 2 and engine.request("GET", "/_cluster/health")["status"] == "green"

        write_edition(site, "summer")
        search()
        (searcher := threading.Thread(target=keep_searching)).start()
        try:
            command = siteseek.spawn("crawl", "--json", stdout=subprocess.PIPE)
            eventually(draft_is_on_both_nodes)
            second.kill()
            (report,) = json.loads(command.communicate(timeout=PATIENCE_SECONDS)[0])
            assert report["state"] == "published", report
            search()

            (site / "0.html").write_text("<title>summer again</title><p>quokka wombat")
            assert siteseek.crawl()["written"] == 1, "a clone works on the node that is left"
        finally:
            done.set()
            searcher.join()
        assert engine.request("GET", "/_cluster/health")["number_of_nodes"] == 1
        assert set(seen) == {(200, PAGES, "spring"), (200, PAGES, "summer")}
        assert sorted(source["n"] for _, source in [*scanned, *scan]) == list(range(50))
        assert siteseek.find("wombat") == ["https://example.org/0.html"]
