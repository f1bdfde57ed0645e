"""What one change costs as a generated site grows: python -m benchmarks.freshness [SIZE...]

The store is filled as a crawl would fill it, without the requests. For each size, this measures the peak memory of
`siteseek reindex` as it publishes the whole site, the time of a crawl's publish after one page has changed, and the
time from `POST /api/refresh`, and from a pushed record, until a search finds the new word.
"""

import argparse
import asyncio
import contextlib
import functools
import itertools
import multiprocessing
import os
import re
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

ROUNDS, WARM_UP = 11, 2
PARAGRAPH = 12  # words. What grows with a site is its keys and links, and those are all there
SECRET = "for the benchmark"


def records_of(site: Site, pages: int, numbers: range, addition: str = "") -> list[Record]:
    async def here(task: Task) -> Reading:
        return read(task, site)

    async def record(number: int) -> Record:
        url = site.start[0].rstrip("/") + generated_site.path(number)
        file = Source(url, generated_site.article(number, pages, addition, PARAGRAPH).encode(), "text/html")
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
    """The peak is read while it runs, since the one that `wait4` gives is never below this process's own size."""
    process, peak = siteseek.spawn("reindex", "main", stdout=subprocess.DEVNULL), 0
    while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
        if found := re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text()):
            peak = int(found[1])
        time.sleep(0.1)
    _, status, used = ended
    assert status == 0
    return {"publisher MB": peak / 1e3, "publisher processor s": used.ru_utime + used.ru_stime}


def addition(word: str, pages: int, turn: int) -> str:
    """A paragraph with a new word and a link."""
    return f'<p>More on {word} is <a href="{generated_site.path((turn * 7919) % pages)}">filed under {turn}a</a>.</p>'


def small_publish(siteseek: Installation, pages: int, turn: int) -> dict[str, float]:
    engine, site, number = siteseek.engine, siteseek.config.site("main"), (turn * 104_729 + 500) % pages
    changed = records_of(site, pages, range(number, number + 1), addition(f"quokka{turn}", pages, turn))
    Store(engine, "main").write_all(changed)
    run, began, used = create_run(engine, "main", site), time.perf_counter(), time.process_time()
    carry_out(engine, run, functools.partial(publish, run=run, site=site))
    assert run.state == "published" and run.written <= 3, run
    return {"one page published s": time.perf_counter() - began, "its processor s": time.process_time() - used}


def refresh(siteseek: Installation, server: str, root: Path, pages: int, turn: int) -> dict[str, float]:
    path, word = generated_site.path(number := (turn * 104_729 + 700) % pages), f"wombat{turn}"
    (file := root / path[1:]).parent.mkdir(exist_ok=True)
    file.write_text(generated_site.article(number, pages, addition(word, pages, turn), PARAGRAPH))
    body = {"urls": [siteseek.config.site("main").start[0].rstrip("/") + path]}
    return {"refresh until found s": until_found(server, "/api/refresh", body, word)}


def push(server: str, turn: int) -> dict[str, float]:
    record = {"url": f"https://tickets.example.org/{turn}", "text": f"The gate of numbat{turn} sticks."}
    return {"push until found s": until_found(server, "/api/sites/main/records", {"put": [record]}, f"numbat{turn}")}


def until_found(server: str, route: str, body: object, word: str) -> float:
    with urllib3.PoolManager(headers={"Authorization": f"Bearer {SECRET}"}) as web:
        began = time.perf_counter()
        assert web.request("POST", server + route, json=body).status in (200, 202)
        while not web.request("GET", f"{server}/api/search?q={word}&as_typed=true").json()["total"]:
            assert time.perf_counter() < began + 120
            time.sleep(0.05)
        seconds = time.perf_counter() - began
    time.sleep(0.5)  # the server tidies up
    return seconds


def changes(sites: dict[int, Installation], root: Path, turns: range = range(ROUNDS)) -> dict[int, dict[str, float]]:
    """The sizes take turns, so that a slow minute of the machine falls on all of them."""
    rounds: dict[int, list[dict[str, float]]] = {pages: [] for pages in sites}
    with contextlib.ExitStack() as stack:
        servers = {pages: stack.enter_context(serving(siteseek)).url for pages, siteseek in sites.items()}
        for turn, (pages, siteseek) in itertools.product(turns, sites.items()):
            published = small_publish(siteseek, pages, turn)
            urllib3.request("GET", f"{servers[pages]}/api/search?q=quokka{turn}", timeout=120)
            refreshed = refresh(siteseek, servers[pages], root, pages, turn)
            rounds[pages].append(published | refreshed | push(servers[pages], turn))
    return {
        pages: {name: statistics.median(each[name] for each in its[WARM_UP:]) for name in its[0]}
        for pages, its in rounds.items()
    }


def prepared(siteseek: Installation, base: str) -> Installation:
    """Without vectors, which are made after a page is searchable, and would take hours for the whole site."""
    siteseek.env["SITESEEK_PUSH_TOKEN"] = SECRET
    siteseek.tables["ranking"] = {"meaning": False}
    siteseek.site(base + "/", delay=None)
    return siteseek


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", nargs="*", type=int, default=[1000, 10_000, 100_000])
    with contextlib.ExitStack() as stack:
        base = stack.enter_context(served(root := Path(stack.enter_context(tempfile.TemporaryDirectory()))))
        sites = {pages: prepared(stack.enter_context(installation()), base) for pages in parser.parse_args().sizes}
        for pages, siteseek in sites.items():
            fill_store(siteseek, pages)
        wholes = {pages: whole_publish(siteseek) for pages, siteseek in sites.items()}
        columns = [{"pages": pages} | wholes[pages] | small for pages, small in changes(sites, root).items()]
    for name in columns[0]:
        *smaller, largest = values = [column[name] for column in columns]
        print(f"{name:22}", *(f"{each:12,.2f}" for each in values), *(f"{largest / each:8.2f}x" for each in smaller))


if __name__ == "__main__":
    main()
