"""The frontier: the URLs that wait their turn, breadth first, and the identities that have had it."""

import asyncio
from collections import Counter, deque
from collections.abc import Iterable

from crawlers.frontier.visits import Visit
from sites.site import Site

MAX_TRIES = 10  # of one identity, while its spellings lead to no page
MAX_LOOKS = 3  # at one spelling, as cookies are set
VISITS_PER_PAGE = 10  # max_pages also bounds a crawl that finds only redirects and errors


def max_visits(site: Site) -> int:
    return VISITS_PER_PAGE * site.max_pages + 1000


def window_after(pages: int, site: Site) -> int:
    """How many visits may be under way. They heed nothing that is learned meanwhile, so at first they are few.

    Where no pause holds the crawl back, it takes more to keep the readers busy.
    """
    least = max(4 * site.concurrency, 32)
    return max(least, min(pages // 2, 3 * least)) if site.delay == 0 else least


class Frontier:
    def __init__(self, site: Site) -> None:
        self._site = site
        self._queue: deque[Visit] = deque()
        self._open: dict[str, Visit] = {}  # waiting or under way
        self._fruitless: dict[str, list[str]] = {}  # the spellings that were tried
        self._settled: set[str] = set()  # never visited again
        self._depths_under_way: Counter[int] = Counter()
        self._under_way = self._pages = self._visits = 0
        self._changed = asyncio.Event()
        self.limit = ""  # the setting that ended the crawl early
        self._closed = False

    def __len__(self) -> int:
        return len(self._open)

    def wants(self, key: str, url: str) -> bool:
        """Whether an offer could make a difference. Most links are known, and need no Visit."""
        if known := self._open.get(key):
            return url != known.url and (known.spare is None or len(url) < len(known.spare.url))
        return key not in self._settled and url not in self._fruitless.get(key, ())

    def offer(self, visit: Visit, *, first: bool = False) -> None:
        if known := self._open.get(visit.key):
            if visit.url != known.url and known.is_web:
                known.spare = visit
        elif visit.key not in self._settled:
            visit.tried = self._fruitless.pop(visit.key, [])
            self._open[visit.key] = visit
            (self._queue.appendleft if first else self._queue.append)(visit)
            self._changed.set()

    def finish(self, visit: Visit, *, fruitful: bool, is_page: bool) -> None:
        """Call this once for each visit that `take` gave out, after offering its links."""
        del self._open[visit.key]
        self._under_way -= 1
        self._depths_under_way[visit.depth] -= 1
        self._pages += is_page
        if fruitful or len(visit.tried) + 1 >= MAX_TRIES or visit.tried.count(visit.url) + 1 >= MAX_LOOKS:
            self._settled.add(visit.key)
        else:
            self._fruitless[visit.key] = [*visit.tried, visit.url]
            if visit.spare and self.wants(visit.key, visit.spare.url):
                self.offer(visit.spare, first=True)
        self._changed.set()

    def stored(self, keys: Iterable[str]) -> None:
        """The records of these finished visits are safe. That matters only to a frontier that outlives its process."""

    def close(self, limit: str = "") -> None:
        """Give out no more."""
        if not self._closed:
            self._closed, self.limit = True, limit if self._open else ""
        self._changed.set()

    def forget(self) -> None:
        """Free the memory of the URLs that have had their turn. Call this when the crawl is over."""
        self._settled.clear()
        self._fruitless.clear()

    async def take(self) -> list[Visit]:
        """The next visits, as soon as there is room for them. Empty when the crawl is over."""
        while not self._closed and self._open:
            window = window_after(self._pages, self._site)
            if self._pages >= self._site.max_pages or self._visits > max_visits(self._site):
                self.close("max_pages")
            elif self._under_way <= window // 2 and (batch := self._batch(window)):
                return batch
            else:
                self._changed.clear()
                await self._changed.wait()
        return []

    def _batch(self, window: int) -> list[Visit]:
        room = min(window, self._site.max_pages - self._pages)
        batch = []
        while self._queue and self._under_way < room and self._may_start(self._queue[0].depth):
            batch.append(visit := self._queue.popleft())
            self._depths_under_way[visit.depth] += 1
            self._under_way += 1
            self._visits += 1
        return batch

    def _may_start(self, depth: int) -> bool:
        """With max_depth, one level ends before the next starts, so that a slow page cannot change a URL's depth."""
        return self._site.max_depth is None or not self._depths_under_way[depth - 1]
