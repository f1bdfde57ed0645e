"""Time and memory as a generated site grows: python -m benchmarks.scale [SMALL LARGE]

Each size is crawled, edited in 1% of its pages, and crawled again. Memory is the peak resident size of the
command's own process in each phase; the reading processes are listed apart, since their size is fixed.
"""

import argparse
import contextlib
import json
import subprocess
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import psutil

from benchmarks import generated_site
from benchmarks.harness import installation, served
from catalog.engine.client import EngineError
from catalog.index.generations import live_generation
from catalog.index.store import Store
from tests.support.installation import Installation


def watched_crawl(siteseek: Installation, sweep: int) -> dict[str, float]:
    began, figures = time.perf_counter(), defaultdict(float)
    command = siteseek.spawn("crawl", "--no-wait", "--json", stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
    process = psutil.Process(command.pid)
    while command.poll() is None:
        with contextlib.suppress(psutil.Error):
            phase = phase_of(siteseek, sweep)
            figures[f"{phase} MB"] = max(figures[f"{phase} MB"], process.memory_info().rss / 1e6)
            readers = sum(child.memory_info().rss for child in process.children(recursive=True))
            figures["readers MB"] = max(figures["readers MB"], readers / 1e6)
        time.sleep(0.25)
    (report,) = json.loads(command.communicate()[0])
    assert report["state"] == "published", report
    return {**figures, "seconds": time.perf_counter() - began, "pages": report["pages"], "written": report["written"]}


def phase_of(siteseek: Installation, sweep: int) -> str:
    with contextlib.suppress(EngineError):  # the store is being made
        if Store(siteseek.engine, "main").sweeps().finished == sweep:
            return "publisher"
    return "crawler"


def megabytes(siteseek: Installation, index: str) -> float:
    siteseek.engine.request("POST", f"/{index}/_flush", timeout=600)
    stats = siteseek.engine.request("GET", f"/{index}/_stats/store")
    return stats["_all"]["primaries"]["store"]["size_in_bytes"] / 1e6


def measure(pages: int) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as folder, served(root := Path(folder)) as base, installation() as siteseek:
        generated_site.write_site(root, pages)
        siteseek.site(base + "/")
        first = watched_crawl(siteseek, 1)
        sizes = {
            "store MB": megabytes(siteseek, Store(siteseek.engine, "main").index),
            "generation MB": megabytes(siteseek, live_generation(siteseek.engine, "main").index),
        }
        generated_site.edit_site(root, pages, 0.01)
        again = watched_crawl(siteseek, 2)
    return {
        "pages": first["pages"],
        "ms per page": 1000 * first["seconds"] / first["pages"],
        **{name: first[name] for name in ("crawler MB", "publisher MB", "readers MB")},
        **sizes,
        "recrawl ms per page": 1000 * again["seconds"] / again["pages"],
        **{f"recrawl {name}": again[name] for name in ("crawler MB", "publisher MB")},
        "recrawl % written": 100 * again["written"] / again["pages"],
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", nargs="*", type=int, default=[10_000, 100_000])
    columns = [measure(pages) for pages in parser.parse_args().sizes]
    for name in columns[0]:
        values = [column[name] for column in columns]
        print(f"{name:22}", *(f"{value:12,.2f}" for value in values), f"{values[-1] / values[0]:8.2f}x")


if __name__ == "__main__":
    main()
