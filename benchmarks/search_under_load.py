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
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from urllib.parse import urlencode

from benchmarks.harness import NOT_PAGES, SITES, installation, served
from benchmarks.search_latency import drawn_queries
from catalog.index.generations import live_generation
from tests.support.supervised import Background

QUERIES = 50_000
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


class Load:
    """wrk against one server. It asks no query twice, so none is answered from kept results."""

    def __init__(self, url: str, queries: Sequence[str], connections: int) -> None:
        self.url, self._connections = url, connections
        self._paths = [f"/api/search?{urlencode({'q': query, 'site': 'main'})}\n" for query in dict.fromkeys(queries)]

    def during(self, meanwhile: Callable[[], object]) -> dict[str, float]:
        with tempfile.TemporaryDirectory() as folder:
            (script := Path(folder, "wrk.lua")).write_text(SCRIPT)
            (paths := Path(folder, "paths")).write_text("".join(self._paths))
            command = ["wrk", "-t1", f"-c{self._connections}", "-d1h", "--timeout", "30s", "-s", script, self.url]
            with subprocess.Popen(command, env={**os.environ, "PATHS": str(paths)}, stdout=subprocess.PIPE) as wrk:
                try:
                    meanwhile()
                finally:
                    wrk.send_signal(signal.SIGINT)
                row = json.loads(wrk.communicate()[0].splitlines()[-1])
        del self._paths[: row["requests"] + self._connections + 1]
        assert self._paths, "The queries have run out. Ask for fewer seconds."
        return row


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
        queries = drawn_queries(siteseek.engine, live_generation(siteseek.engine, "main").index, QUERIES)

        def rest() -> None:
            time.sleep(args.seconds)

        def crawl() -> None:
            assert siteseek.crawl("--no-wait", name="other")["state"] == "published"

        with Background(siteseek, "serve", "--port", "0") as server:
            load = Load(server.wait_for(r"http://[\d.:]+")[0], queries, args.connections)
            rows = [load.during(each) for each in (rest, rest, crawl)]
    _, alone, beside = rows
    for label, row in (("alone", alone), ("during a crawl", beside)):
        print(
            f"{label:15} {row['seconds']:4.0f} s, {row['requests'] / row['seconds']:4.0f} searches a second, "
            f"{row['errors']} errors, median {row['median']:5.1f} ms, 95th percentile {row['tail']:5.1f} ms"
        )
    print(f"95th percentile during a crawl / alone: {beside['tail'] / alone['tail']:.2f} (target 2)")


if __name__ == "__main__":
    main()
