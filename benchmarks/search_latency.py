"""Search and suggestion times beside a plain highlighted query: python -m benchmarks.search_latency FOLDER [QUERIES]

The folder's HTML files are crawled into SITESEEK_TEST_ENGINE. QUERIES has a query on each line; without it, queries are
drawn from the site's own headings, and one in four is misspelt. Each is timed once, the two kinds in turn.
"""

import random
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from benchmarks import harness
from catalog.engine import reads
from catalog.engine.client import Engine
from catalog.index.generations import live_generation
from tests.support.installation import Installation
from webui import create_app

DRAWN, WARM_UP = 500, 100


def drawn_queries(engine: Engine, index: str, count: int = DRAWN) -> list[str]:
    pages = reads.scan(engine, index, source=["headings", "definitions"])
    labels = {label for _, page in pages for texts in page.values() for label in texts if 5 < len(label) < 50}
    chance = random.Random(1)
    queries = chance.sample(sorted(labels), min(count, len(labels)))
    return [query[:-3] + query[-2:] if chance.random() < 0.25 else query for query in queries]


def timed(work: Callable[[str], Any], query: str) -> float:
    started = time.perf_counter()
    work(query)
    return (time.perf_counter() - started) * 1000


def measure(engine: Engine, installation: Installation, queries: list[str] | None) -> dict[str, list[float]]:
    generation = live_generation(engine, "main")
    assert generation, "the crawl published nothing"
    client = create_app(installation.path).test_client()

    def get(route: str, query: str) -> None:
        reply = client.get(route, query_string={"q": query})
        assert reply.status_code == 200, reply.text

    def plain(query: str) -> None:
        body = {
            "query": {"multi_match": {"query": query, "fields": ["title", "text"]}},
            "highlight": {"fields": {"text": {}}},
            "_source": ["url", "title"],
        }
        engine.request("POST", f"/{generation.index}/_search", body)

    kinds: dict[str, Callable[[str], None]] = {
        "plain": plain,
        "search": lambda query: get("/api/search", query),
        "suggest": lambda query: get("/api/suggest", query[: max(3, len(query) * 2 // 3)]),
    }
    queries = queries or drawn_queries(engine, generation.index)
    rows = [{kind: timed(work, query) for kind, work in kinds.items()} for query in queries]
    return {kind: [row[kind] for row in rows[min(WARM_UP, len(rows) // 5) :]] for kind in kinds}


def main(site: Path, listed: Path | None = None) -> bool:
    queries = [line for line in listed.read_text(encoding="utf-8-sig").splitlines() if line.strip()] if listed else None
    with harness.installation() as siteseek:
        siteseek.site([str(site.resolve())], base_url="https://example.org/", allow=r"\.html$")
        siteseek.crawl()
        times = measure(siteseek.engine, siteseek, queries)
    medians = {kind: statistics.median(each) for kind, each in times.items()}
    tails = {kind: statistics.quantiles(each, n=20)[-1] for kind, each in times.items()}
    for kind in times:
        print(f"{kind:8} median {medians[kind]:6.1f} ms, 95th percentile {tails[kind]:6.1f} ms")
    tail, share = tails["search"] / tails["plain"], medians["suggest"] / medians["search"]
    print(f"search / plain at the 95th percentile: {tail:.2f} (target 1); suggest / search: {share:.2f} (target 0.5)")
    return tail <= 1 and share <= 0.5


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    sys.exit(0 if main(*map(Path, sys.argv[1:])) else 1)
