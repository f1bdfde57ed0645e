"""Search under wrk, alone and during a crawl: python -m benchmarks.search_under_load FOLDER

The manuals in FOLDER (postgres, python and django) are crawled and served by `siteseek serve`. wrk then asks for
queries drawn from their headings, without pause: first alone, and then for as long as one full crawl of a second site
takes, from its start to its swap.
"""

import argparse
import json
import os
import signal
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from urllib.parse import urlencode

from benchmarks.harness import NOT_PAGES, SITES, installation, served
from benchmarks.search_latency import drawn_queries
from catalog.index.generations import live_generation
from tests.support.supervised import Background

SCRIPT = """
local paths, at = {}, 0
for line in io.lines(os.getenv("PATHS")) do table.insert(paths, line) end
function request()
  at = at % #paths + 1
  return wrk.format("GET", paths[at])
end
function done(summary, latency)
  local e = summary.errors
  print(string.format('{"requests": %d, "errors": %d, "seconds": %f, "median": %f, "tail": %f}', summary.requests,
    e.connect + e.read + e.write + e.status + e.timeout, summary.duration / 1e6,
    latency:percentile(50) / 1e3, latency:percentile(95) / 1e3))
end
"""


def under_load(url: str, folder: Path, connections: int, meanwhile: Callable[[], None]) -> dict[str, float]:
    command = ["wrk", "-t1", f"-c{connections}", "-d1h", "--timeout", "30s", "-s", folder / "wrk.lua", url]
    with subprocess.Popen(command, env={**os.environ, "PATHS": str(folder / "paths")}, stdout=subprocess.PIPE) as wrk:
        try:
            meanwhile()
        finally:
            wrk.send_signal(signal.SIGINT)
        return json.loads(wrk.communicate()[0].splitlines()[-1])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--connections", type=int, default=4)
    parser.add_argument("--seconds", type=int, default=30, help="of warming up, and of searching alone")
    args = parser.parse_args()
    with served(args.folder) as base, installation() as siteseek:
        for name in ("main", "other"):
            siteseek.site([f"{base}/{site}/index.html" for site in SITES], name, deny=[NOT_PAGES])
        siteseek.crawl()
        queries = drawn_queries(siteseek.engine, live_generation(siteseek.engine, "main").index)
        paths = (f"/api/search?{urlencode({'q': query, 'site': 'main'})}\n" for query in queries)
        (siteseek.folder / "paths").write_text("".join(paths))
        (siteseek.folder / "wrk.lua").write_text(SCRIPT)

        def rest() -> None:
            time.sleep(args.seconds)

        def crawl() -> None:
            assert siteseek.crawl("--no-wait", name="other")["state"] == "published"

        with Background(siteseek, "serve", "--port", "0") as server:
            url = server.wait_for(r"http://[\d.:]+")[0]
            rows = [under_load(url, siteseek.folder, args.connections, each) for each in (rest, rest, crawl)]
    _, alone, beside = rows
    for label, row in (("alone", alone), ("during a crawl", beside)):
        print(
            f"{label:15} {row['seconds']:4.0f} s, {row['requests'] / row['seconds']:4.0f} searches a second, "
            f"{row['errors']} errors, median {row['median']:5.1f} ms, 95th percentile {row['tail']:5.1f} ms"
        )
    print(f"95th percentile during a crawl / alone: {beside['tail'] / alone['tail']:.2f} (target 2)")


if __name__ == "__main__":
    main()
