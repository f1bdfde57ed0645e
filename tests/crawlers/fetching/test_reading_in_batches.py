import asyncio

from catalog.content import unpack
from crawlers.fetching import readers
from pipelines.extractors.base import Source, TooLarge
from pipelines.reading.pool import ExtractionPool
from pipelines.reading.reply import Task
from sites.site import Site


def test_a_page_that_fails_costs_none_that_travelled_with_it(monkeypatch):
    pool = ExtractionPool(1)
    monkeypatch.setattr(readers, "extraction_pool", lambda: pool)
    bodies = ["<div>" * 30_000 if n in (0, 25) else f"<p>page {n}</p>" for n in range(40)]

    async def read_all():
        reader = readers.Readers(Site(start="https://a.example/"))
        tasks = [Task(source=Source("https://a.example/", body.encode(), "text/html")) for body in bodies]
        return await asyncio.gather(*map(reader.read, tasks), return_exceptions=True)

    try:
        results = asyncio.run(read_all())
    finally:
        pool.close()
    texts = [None if isinstance(each, TooLarge) else unpack(each.packed).blocks[0].text for each in results]
    assert texts == [None if n in (0, 25) else f"page {n}" for n in range(40)]


def test_a_lone_page_leaves_at_once_and_those_behind_it_wait_for_each_other(monkeypatch):
    pool, trips = ExtractionPool(1), []

    def run(function, tasks, *args, site):
        trips.append(len(tasks))
        return ExtractionPool.run(pool, function, tasks, *args, site=site)

    monkeypatch.setattr(pool, "run", run)
    monkeypatch.setattr(readers, "extraction_pool", lambda: pool)

    async def read_all():
        reader = readers.Readers(Site(start="https://a.example/"))
        task = Task(source=Source("https://a.example/", b"<p>A page</p>", "text/html"))
        return await asyncio.gather(*(reader.read(task) for _ in range(6)))

    try:
        assert all(reading.packed for reading in asyncio.run(read_all()))
    finally:
        pool.close()
    assert trips == [1, 5]
