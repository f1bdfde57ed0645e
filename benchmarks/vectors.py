"""What the vectors of a large site cost a web process: python -m benchmarks.vectors [PAGES...]

The vectors are random, five for each page, as an article of 400 words has. They are stored, loaded and searched as real
ones are. Times are those of the processor, except for loading.
"""

import argparse
import os
import statistics
import time
from collections.abc import Callable
from typing import Any

import psutil
from msgspec.structs import replace

from benchmarks.harness import installation
from catalog.engine.client import Engine
from catalog.index.building import digest
from catalog.meaning import memory, storage
from catalog.meaning.models import files
from catalog.meaning.models.model import Model
from catalog.meaning.models.samples import ANSWERED
from catalog.meaning.shelving import PIECE
from catalog.meaning.storage import Embedded, Shelf
from catalog.meaning.table import Comparison
from sites.settings.ranking import RankingSettings

PASSAGES = 5


def shelve(engine: Engine, model: Model, site: str, pages: int) -> None:
    width, step = len(model.packed("")), PIECE // PASSAGES
    shelf = Shelf(site=site, label=model.label, model=model.fingerprint, limit=pages * PASSAGES, whole=True)
    for first in range(0, pages, step):
        keys = [digest(f"{site} {number}".encode()) for number in range(first, min(first + step, pages))]
        rows = [
            (Embedded(key, key[:16], [(0, 600, key)] * PASSAGES), [os.urandom(width) for _ in range(PASSAGES)])
            for key in keys
        ]
        shelf = storage.save(engine, replace(shelf, done=first + len(keys)), rows, (), [])


def milliseconds(work: Callable[[str], Any]) -> float:
    times = []
    for question, _ in ANSWERED:
        began = time.thread_time()
        work(question)
        times.append(1000 * (time.thread_time() - began))
    return statistics.median(times)


def measure(engine: Engine, model: Model, pages: int) -> str:
    site, process = f"pages{pages}", psutil.Process()
    shelve(engine, model, site, pages)
    before, began = process.memory_info().rss, time.perf_counter()
    while not (loaded := memory.loaded(engine, RankingSettings(), [site])):
        time.sleep(0.1)
    seconds, grown = time.perf_counter() - began, (process.memory_info().rss - before) / 1e6
    search = milliseconds(lambda text: Comparison(loaded[site].table, model.question(text)).closest(100))
    return f"{pages:9,} pages: loaded in {seconds:4.1f} s, {grown:4.0f} MB, a question {search:5.1f} ms"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", nargs="*", type=int, default=[10_000, 100_000])
    sizes = parser.parse_args().sizes
    files.download(choice := files.choose(RankingSettings()))
    model = Model(choice)
    with installation() as siteseek:
        storage.ensure(siteseek.engine)
        for pages in [1, *sizes]:  # the first loads the model
            print(measure(siteseek.engine, model, pages), flush=True)


if __name__ == "__main__":
    main()
