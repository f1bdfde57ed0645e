"""The results of recent searches. They are given again only for the same pages, seen by the same audience."""

import pickle
import threading
import time
from collections.abc import Callable, Mapping

from cachetools import TTLCache

from catalog.index.door import View
from catalog.search.model import Results, SearchRequest
from sites.config import Config

MAX_BYTES = 32 * 2**20
SECONDS = 300


class Repeats:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._config: Config | None = None
        self._kept: TTLCache[object, bytes] = TTLCache(MAX_BYTES, SECONDS, getsizeof=len)

    def answer(
        self, config: Config, generations: Mapping[str, View], request: SearchRequest, search: Callable[[], Results]
    ) -> Results:
        """Each caller gets results of its own, which it may change."""
        began = time.perf_counter()
        key = tuple(view.stamp for view in generations.values()), repr(request)
        with self._lock:
            if config is not self._config:
                self._config = config
                self._kept.clear()
            packed = self._kept.get(key)
        if packed:
            results: Results = pickle.loads(packed)
            results.seconds = round(time.perf_counter() - began, 4)
            return results
        results = search()
        packed = pickle.dumps(results)
        with self._lock:
            if config is self._config and not results.provisional and len(packed) <= MAX_BYTES:
                self._kept[key] = packed
        return results
