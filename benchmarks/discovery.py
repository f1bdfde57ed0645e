"""Discovery's speed, and the cost of many small sites: python -m benchmarks.discovery [--search]

It serves 89 sites and some silent addresses on one free port of 127.0.16.0/20. The time for trying the addresses
one by one is estimated from a sample of each kind. With --search (and SITESEEK_TEST_ENGINE) the pages are crawled and
published both as one site and as 89, and the same queries are timed on both.
"""

import argparse
import asyncio
import contextlib
import json
import os
import random
import statistics
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from catalog.history.runs import create_run
from catalog.index.door import view_of
from catalog.index.lease import Lease
from catalog.index.portable import carried_pages, document_from
from crawlers.discovery.library import add_servers
from crawlers.discovery.plan import Plan, Target, plan_discovery
from crawlers.discovery.probe import Server, probe
from crawlers.discovery.scanning import discover
from pipelines.publishing.release import release
from sites.editing import edit_config
from tests.conftest import scratch_engine
from tests.support.address_range import SILENT, AddressRange, home_page
from tests.support.installation import Installation
from webui import create_app

RANGE = "127.0.16.0/20"
SERVERS, SILENT_ADDRESSES, PAGES_EACH = 89, 64, 10
SPEED_TARGET, SEARCH_TARGET = 20, 3

generator = random.Random(1)
WORDS = ["".join(generator.choices("aeioubdgklmnprst", k=7)) for _ in range(3000)]


def site(number: int) -> dict[str, bytes]:
    paths = [f"/{n}.html" for n in range(1, PAGES_EACH)]
    texts = {path: " ".join(generator.choices(WORDS, k=200)) for path in paths}
    texts["/"] = " ".join(f'<a href="{path}">{generator.choice(WORDS)}</a>' for path in paths)
    return {path: home_page(f"Office {number} {path}", text=text) for path, text in texts.items()}


def seconds_one_by_one(plan: Plan, servers: AddressRange) -> float:
    async def mean_seconds(sample: list[Target]) -> float:
        start = time.perf_counter()
        for target in sample:
            await probe(target, plan.timeout)
        return (time.perf_counter() - start) / len(sample)

    total = 0.0
    for kind, sample_size in ((dict, 20), (type(SILENT), 2), (type(None), 200)):
        targets = [target for target in plan.targets() if type(servers.replies.get(str(target.address))) is kind]
        total += len(targets) * asyncio.run(mean_seconds(targets[:sample_size]))
    return total


@contextlib.contextmanager
def installed(found: list[Server], one_site: str | None) -> Iterator[Installation]:
    with scratch_engine(os.environ["SITESEEK_TEST_ENGINE"]) as engine, tempfile.TemporaryDirectory() as folder:
        installation = Installation(Path(folder), engine)
        add_servers(installation.path, found, one_site)
        yield installation


def publish_separately(joined: Installation, separate: Installation) -> None:
    """Both get the very same pages."""
    lines = list(carried_pages(joined.engine, view_of(joined.engine, "all", joined.config.site("all"))))
    for name, table in separate.config.sites.items():
        own = [document_from(line, name) for line in lines if json.loads(line)["url"].startswith(table.start[0])]
        run = create_run(separate.engine, name, table)
        with Lease(separate.engine, name, "benchmark") as lease:
            release(lease, run, own, [])


def search_ratio(found: list[Server]) -> float:
    with installed(found, None) as separate, installed(found, "all") as joined:
        edit_config(joined.path, {("sites", "all", "delay"): 0})
        print(f"{joined.crawl(name='all')['pages']} pages crawled", flush=True)
        publish_separately(joined, separate)
        clients = [create_app(installation.path).test_client() for installation in (separate, joined)]
        times: list[list[float]] = [[], []]
        for number in range(150):
            query = " ".join(generator.sample(WORDS, 1 + number % 2))
            for client, taken in zip(clients, times, strict=True):
                start = time.perf_counter()
                reply = client.get("/api/search", query_string={"q": query})
                taken.append(time.perf_counter() - start)
                if not reply.get_json().get("total"):
                    sys.exit(f"The search for {query} found nothing: {reply.text}")
    apart, together = (statistics.median(taken[30:]) * 1000 for taken in times)
    print(f"median search: {apart:.1f} ms as {len(found)} sites, {together:.1f} ms as one: {apart / together:.1f}x")
    return apart / together


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--search", action="store_true")
    with_search = parser.parse_args().search
    first = plan_discovery(RANGE).first
    addresses = [str(first + n) for n in generator.sample(range(4096), SERVERS + SILENT_ADDRESSES)]
    replies = {address: site(n) if n < SERVERS else SILENT for n, address in enumerate(addresses)}
    with contextlib.closing(AddressRange(replies)) as servers:
        plan = plan_discovery(RANGE, str(servers.port))
        start = time.perf_counter()
        found = discover(plan)
        seconds = time.perf_counter() - start
        serial = seconds_one_by_one(plan, servers)
        print(f"{len(found)} of {SERVERS} servers among {plan.addresses:,} addresses, {SILENT_ADDRESSES} silent")
        print(f"{seconds:.1f} s against {serial:.0f} s one by one: {serial / seconds:.0f}x")
        met = len(found) == SERVERS and serial / seconds >= SPEED_TARGET
        return (not with_search or search_ratio(found) <= SEARCH_TARGET) and met


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
