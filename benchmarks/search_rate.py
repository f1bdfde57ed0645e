"""Searching beside an earlier commit: python -m benchmarks.search_rate FOLDER [--against COMMIT]

Each version crawls the manuals in FOLDER (postgres, python and django) and serves them with its default settings. wrk
asks the two in turn, without pause, for queries drawn from their headings, of which one in four is misspelt. No server
gets a query twice, so none is answered from kept results. Before that, each is timed on single terms and questions.
"""

import argparse
import contextlib
import functools
import statistics
import subprocess
import tempfile
import time
from collections.abc import Mapping, Sequence
from pathlib import Path

import urllib3

from benchmarks.harness import NOT_PAGES, SITES, installation, served
from benchmarks.search_latency import drawn_queries, timed
from benchmarks.search_under_load import QUERIES, Load
from catalog.index.generations import live_generation
from tests.support.supervised import Background

WARM_ROUNDS = 2
TIMED, WARM_UP = 300, 100  # queries of each kind
QUESTIONS = ("how do I use {} in my program", "what does {} do", "why is {} not working for me")


def compare_times(urls: Mapping[str, str], kinds: Mapping[str, Sequence[str]]) -> None:
    def ask(url: str, query: str) -> None:
        assert urllib3.request("GET", f"{url}/api/search", fields={"q": query}, timeout=120).status == 200

    for kind, queries in kinds.items():
        rows = [[timed(functools.partial(ask, url), query) for url in urls.values()] for query in queries]
        then, now = map(statistics.median, zip(*rows[WARM_UP:], strict=True))
        print(f"{kind:10} median {then:5.1f} ms then, {now:5.1f} ms now: {now / then:.2f}")


def compare(urls: Mapping[str, str], queries: Sequence[str], connections: int, rounds: int, seconds: int) -> None:
    loads, rows = {name: Load(url, queries, connections) for name, url in urls.items()}, {name: [] for name in urls}
    for name in [*urls] * (WARM_ROUNDS + rounds):
        rows[name].append(loads[name].during(lambda: time.sleep(seconds)))
    rates = []
    for name in urls:
        measured = rows[name][WARM_ROUNDS:]
        requests, errors, spent = (sum(row[key] for row in measured) for key in ("requests", "errors", "seconds"))
        rates.append(requests / spent)
        print(f"{name:10} {rates[-1]:5.1f} searches a second, {errors} errors")
    print(f"now / then: {rates[1] / rates[0]:.2f} (target 2.5)")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--against", default="8cf6553", help="a commit. By default, release 0.1.0")
    parser.add_argument("--connections", type=int, default=4)
    parser.add_argument("--rounds", type=int, default=4, help=f"for each version, after {WARM_ROUNDS} to warm up")
    parser.add_argument("--seconds", type=int, default=10, help="of a round")
    args = parser.parse_args()
    with contextlib.ExitStack() as stack:
        base, earlier = stack.enter_context(served(args.folder)), stack.enter_context(tempfile.TemporaryDirectory())
        archive = subprocess.check_output(["git", "archive", args.against])
        subprocess.run(["tar", "-xC", earlier], input=archive, check=True)
        urls = {}
        for name, env in ((args.against, {"PYTHONPATH": earlier}), ("now", {})):
            siteseek = stack.enter_context(installation())
            siteseek.env |= env
            del siteseek.tables["ranking"]
            siteseek.site([f"{base}/{site}/index.html" for site in SITES], deny=[NOT_PAGES])
            assert siteseek.spawn("crawl").wait() == 0
            server = stack.enter_context(Background(siteseek, "serve", "--port", "0"))
            urls[name] = server.wait_for(r"http://[\d.:]+")[0]
        queries = drawn_queries(siteseek.engine, live_generation(siteseek.engine, "main").index, QUERIES)
        terms, topics, queries = queries[:TIMED], queries[TIMED : 2 * TIMED], queries[2 * TIMED :]
        questions = [QUESTIONS[n % len(QUESTIONS)].format(topic) for n, topic in enumerate(topics)]
        compare_times(urls, {"terms": terms, "questions": questions})
        compare(urls, queries, args.connections, args.rounds, args.seconds)


if __name__ == "__main__":
    main()
