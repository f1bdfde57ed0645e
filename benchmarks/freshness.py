"""What one change costs as a generated site grows: python -m benchmarks.freshness [SIZE...]

The store is filled as a crawl would fill it, without the requests. For each size, this measures the peak memory of
`siteseek reindex` as it publishes the whole site, the time of a crawl's publish after one page has changed, and the
time from `POST /api/refresh` until a search finds the page's new word.
"""

import argparse
import asyncio
import functools
import multiprocessing
import os
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import urllib3

from benchmarks import generated_site
from benchmarks.harness import installation, served
from catalog.history.runs import create_run
from catalog.index.store import Record, Store, Sweeps
from crawlers.jobs.begin_and_end import carry_out
from pipelines.extractors.base import Source
from pipelines.publishing.publish import publish
from pipelines.reading.fetched import Reply, Wanted
from pipelines.reading.recording import Recorder
from pipelines.reading.reply import Reading, Task, read
from pipelines.scoping import scope_of
from sites.site import Site
from sites.urls.identity import Identity
from tests.support.installation import Installation
from tests.support.serving import serving

ROUNDS, WARM_UP = 7, 2
SECRET = "for the benchmark"


def records_of(site: Site, pages: int, numbers: range, addition: str = "") -> list[Record]:
    async def here(task: Task) -> Reading:
        return read(task, site)

    async def record(number: int) -> Record:
        url = site.start[0].rstrip("/") + generated_site.path(number)
        file = Source(url, generated_site.article(number, pages, addition).encode(), "text/html")
        return await recorder.record(Wanted(url, key(url), 2), Reply(200, file), sweep=1)

    async def all_of_them() -> list[Record]:
        return [await record(number) for number in numbers]

    recorder, key = Recorder(scope_of(site), here), Identity(site).key
    return asyncio.run(all_of_them())


def fill_store(siteseek: Installation, pages: int) -> None:
    (store := Store(siteseek.engine, "main")).ensure()
    batches = [range(first, min(first + 500, pages)) for first in range(0, pages, 500)]
    with multiprocessing.get_context("spawn").Pool() as pool:
        made = pool.imap(functools.partial(records_of, siteseek.config.site("main"), pages), batches)
        store.write_all(record for records in made for record in records)
    store.save_sweeps(Sweeps(latest=1, finished=1))


def whole_publish(siteseek: Installation) -> dict[str, float]:
    process = siteseek.spawn("reindex", "main", stdout=subprocess.DEVNULL)
    _, status, used = os.wait4(process.pid, 0)
    assert status == 0
    return {"publisher MB": used.ru_maxrss / 1e3, "publisher processor s": used.ru_utime + used.ru_stime}


def addition(word: str, pages: int, turn: int) -> str:
    """A paragraph with a new word and a link."""
    return f'<p>More on {word} is <a href="{generated_site.path((turn * 7919) % pages)}">filed under {turn}a</a>.</p>'


def small_publishes(siteseek: Installation, pages: int) -> dict[str, float]:
    engine, site, times = siteseek.engine, siteseek.config.site("main"), []
    for turn in range(ROUNDS):
        number = (turn * 104_729 + 500) % pages
        changed = records_of(site, pages, range(number, number + 1), addition(f"quokka{turn}", pages, turn))
        Store(engine, "main").write_all(changed)
        run, began = create_run(engine, "main", site), time.perf_counter()
        carry_out(engine, run, functools.partial(publish, run=run, site=site))
        times.append(time.perf_counter() - began)
        assert run.state == "published" and run.written <= 2, run
    return {"one page published s": statistics.median(times[WARM_UP:])}


def refreshes(siteseek: Installation, root: Path, pages: int) -> dict[str, float]:
    siteseek.env["SITESEEK_PUSH_TOKEN"], base, times = SECRET, siteseek.config.site("main").start[0].rstrip("/"), []
    with serving(siteseek) as server, urllib3.PoolManager(headers={"Authorization": f"Bearer {SECRET}"}) as web:
        for turn in range(ROUNDS, 2 * ROUNDS):
            path, word = generated_site.path(number := (turn * 104_729 + 500) % pages), f"wombat{turn}"
            (file := root / path[1:]).parent.mkdir(exist_ok=True)
            file.write_text(generated_site.article(number, pages, addition(word, pages, turn)))
            began = time.perf_counter()
            assert web.request("POST", f"{server.url}/api/refresh", json={"urls": [base + path]}).status == 202
            while not web.request("GET", f"{server.url}/api/search?q={word}&as_typed=true").json()["total"]:
                assert time.perf_counter() < began + 120
                time.sleep(0.05)
            times.append(time.perf_counter() - began)
            time.sleep(0.5)
    return {"refresh until found s": statistics.median(times[WARM_UP:])}


def measure(pages: int) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as folder, served(root := Path(folder)) as base, installation() as siteseek:
        siteseek.site(base + "/", delay=None)
        siteseek.tables["engine"]["data"] = "data"
        siteseek.save()
        fill_store(siteseek, pages)
        return whole_publish(siteseek) | small_publishes(siteseek, pages) | refreshes(siteseek, root, pages)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", nargs="*", type=int, default=[1000, 10_000, 100_000])
    columns = [{"pages": pages} | measure(pages) for pages in parser.parse_args().sizes]
    for name in columns[0]:
        *smaller, largest = values = [column[name] for column in columns]
        print(f"{name:22}", *(f"{each:12,.2f}" for each in values), *(f"{largest / each:8.2f}x" for each in smaller))


if __name__ == "__main__":
    main()
