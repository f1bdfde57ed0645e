"""Time a crawl, from the command to searchable, beside stock Scrapy: python -m benchmarks.crawl FOLDER [SUBFOLDER...]

FOLDER is served by nginx on loopback, and each SUBFOLDER's index.html is a start. Whole processes are timed, in turn,
and the best round counts.
"""

import argparse
import json
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import NOT_PAGES, SITES, installation, served


def one_round(starts: list[str]) -> Iterator[tuple[str, float, int]]:
    with installation() as siteseek:
        siteseek.site(starts, deny=[NOT_PAGES])
        engine = siteseek.engine
        ours = ["-m", "siteseek", "crawl", "--no-wait", "--json", "--config", str(siteseek.path)]
        stock = ["-m", "benchmarks.stock_project", f"{engine.prefix}-stock", NOT_PAGES, *starts]
        for label, arguments in (("stock Scrapy", stock), ("first crawl", ours), ("unchanged recrawl", ours)):
            began = time.perf_counter()
            (report,) = json.loads(subprocess.check_output([sys.executable, *arguments]))
            yield label, time.perf_counter() - began, report["pages"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("subfolders", nargs="*", default=SITES)
    parser.add_argument("--rounds", type=int, default=2)
    args = parser.parse_args()
    best: dict[str, tuple[float, int]] = {}
    with served(args.folder) as base:
        for _ in range(args.rounds):
            for label, seconds, pages in one_round([f"{base}/{name}/index.html" for name in args.subfolders]):
                best[label] = min((seconds, pages), best.get(label, (seconds, pages)))
    for label, (seconds, pages) in best.items():
        print(f"{label:18} {pages:7,} pages {seconds:7.1f} s {best['stock Scrapy'][0] / seconds:6.1f}x")


if __name__ == "__main__":
    main()
