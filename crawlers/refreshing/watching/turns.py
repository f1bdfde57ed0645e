"""Which of a site's sitemaps and feeds is asked for next. A look costs the site little, however many it has."""

from collections.abc import Iterable

from catalog.history.watched import Seen, Watch
from catalog.index.store import Record

MAX_LISTINGS = 1000
MAX_REQUESTS = 10  # in one look
BYTES_PER_LOOK = 2**20  # one that is sent whole, and larger, sits out looks in proportion
LONGEST_WAIT = 12  # looks


class Turns:
    def __init__(self, watch: Watch, crawled: Iterable[Record]) -> None:
        """`crawled` are the listings that the latest crawl read, nearest to the start first."""
        self._watch, self._left = watch, MAX_REQUESTS
        self._crawled = {record.url: record for record in crawled}
        watch.looks += 1
        reachable = list(self._crawled)
        for url in reachable:
            named = watch.listings.get(url, Seen()).named
            reachable += [each for each in named if each not in self._crawled and each not in reachable]
            del reachable[MAX_LISTINGS:]
        watch.listings = {url: watch.listings.get(url) or Seen() for url in reachable}

    def take(self) -> str | None:
        """Those that no index names come first, since an index tells which of its sitemaps have changed."""
        listings = self._watch.listings
        named = {url: stamp for seen in listings.values() for url, stamp in seen.named.items()}
        parts = named.keys() | {url for record in self._crawled.values() for url in record.listings}
        due = [url for url in listings if self._is_due(url, is_stamped=bool(named.get(url)))]
        if not due or not self._left:
            return None
        url = min(due, key=lambda url: (self._is_minor(url), url in parts, listings[url].quiet > 0, listings[url].look))
        self._left -= 1
        listings[url].look = self._watch.looks
        return url

    def hear_of(self, index: Seen, named: dict[str, str]) -> None:
        """An index names these sitemaps now."""
        listings = self._watch.listings
        for url, stamp in named.items():
            if stamp != index.named.get(url) and (url in listings or len(listings) < MAX_LISTINGS):
                listings.setdefault(url, Seen()).quiet = 0
        index.named = {url: stamp for url, stamp in named.items() if url in listings}

    def _is_minor(self, url: str) -> bool:
        """A feed that no start page names is that of a tag or of a page's comments, as a rule."""
        record = self._crawled.get(url)
        return bool(record and record.type == "feed" and record.depth)

    def _is_due(self, url: str, *, is_stamped: bool) -> bool:
        seen = self._watch.listings[url]
        can_wait = is_stamped or seen.problem or self._is_minor(url)
        wait = min(2 ** min(seen.quiet, LONGEST_WAIT), LONGEST_WAIT) if can_wait else 1
        return not seen.look or self._watch.looks - seen.look >= max(wait, seen.size / BYTES_PER_LOOK)
