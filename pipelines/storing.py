"""The item pipeline that writes records to the store."""

import asyncio
from collections.abc import Iterable
from typing import Any, Protocol, Self

from catalog.engine.bulk import BATCH_BYTES
from catalog.index.store import Record, Store

MAX_WAIT_SECONDS = 1.0  # what a kill can lose
MAX_WAITING_BYTES = 4 * BATCH_BYTES


class Finding(Protocol):
    record: Record
    kept: Record | None


class Crawl(Protocol):
    store: Store
    error: BaseException | None

    def stored(self, keys: Iterable[str]) -> None: ...

    def fail(self, error: BaseException) -> None: ...


class StorePipeline:
    """One bulk request at a time, off the event loop, so that two writes of one record never change places.

    An item is held while too much is waiting, which makes Scrapy stop downloading.
    A record that cannot be written fails the crawl.
    """

    def __init__(self, crawl: Crawl) -> None:
        self._crawl, self._store = crawl, crawl.store
        self._waiting: dict[str, bytes] = {}
        self._bytes = 0
        self._closing = False
        self._hurry, self._room = asyncio.Event(), asyncio.Event()

    @classmethod
    def from_crawler(cls, crawler: Any) -> Self:
        return cls(crawler.spider.crawl)

    def open_spider(self) -> None:
        self._writer = asyncio.ensure_future(self._write_until_closed())

    async def process_item(self, item: Finding) -> Finding:
        if self._crawl.error:  # the requests that its end cut off say nothing about their pages
            return item
        action = self._store.action(item.kept or item.record)
        self._waiting[item.record.key] = action
        self._bytes += len(action)
        if self._bytes >= BATCH_BYTES:
            self._hurry.set()
        while self._bytes > MAX_WAITING_BYTES and not self._writer.done():
            self._room.clear()
            await self._room.wait()
        return item

    async def close_spider(self) -> None:
        self._closing = True
        self._hurry.set()
        await self._writer

    async def _write_until_closed(self) -> None:
        try:
            while self._waiting or not self._closing:
                if self._bytes < BATCH_BYTES and not self._closing:
                    self._hurry.clear()
                    timer = asyncio.get_running_loop().call_later(MAX_WAIT_SECONDS, self._hurry.set)
                    await self._hurry.wait()
                    timer.cancel()
                if batch := self._take_batch():
                    await asyncio.to_thread(self._store.write, list(batch.values()))
                    self._crawl.stored(batch)
        except Exception as error:
            self._crawl.fail(error)
        finally:
            self._room.set()

    def _take_batch(self) -> dict[str, bytes]:
        batch: dict[str, bytes] = {}
        size = 0
        for key, action in list(self._waiting.items()):
            if batch and size + len(action) > BATCH_BYTES:
                break
            batch[key] = self._waiting.pop(key)
            size += len(action)
        self._bytes = sum(map(len, self._waiting.values()))
        self._room.set()
        return batch
