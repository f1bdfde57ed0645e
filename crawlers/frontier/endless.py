"""Endless URL spaces: calendars, combinations of filters, and paths that repeat.

The number of URLs proves nothing, since a large site has many. A space is endless when its pages stop saying
anything new. From then on only the links of such barren pages into that space are refused.
"""

import functools
import re
from collections import defaultdict
from itertools import pairwise
from urllib.parse import urlsplit

from catalog.index.store import ENDLESS, Record
from crawlers.frontier.visits import Visit
from pipelines.reading.reply import Reading

MAX_REPEATS = 3
DEEP = 4  # from this depth on, a URL without digits or a query is watched too
MAX_PHRASES = 500_000
# A page whose only news is a token or two, such as a random id, counts for a fraction of a barren one.
FEW_PHRASES, FRACTION = 4, 0.02
WHOLE_HOST = 10  # spaces with no common pattern end after this many times the limit
STAYS_OUT, STAYS_IN = 0.25, 4  # times the limit, for a URL that the last crawl refused, or read

_NUMBER = re.compile(r"[0-9a-f]{8,}|\d+")
_REPEATING = re.compile(rf"((?:/[^/]+){{1,6}})\1{{{MAX_REPEATS},}}(?=/|$)")


@functools.lru_cache(256)
def shape_of(url: str) -> str:
    """Such as example.org/calendar/#/#?…"""
    parts = urlsplit(url)
    route, _, query = parts.fragment.partition("?")
    return parts.netloc + _NUMBER.sub("#", parts.path + route) + ("?…" if parts.query or query else "")


def _host_of(shape: str) -> str:
    return shape.partition("/")[0] + "/…"


def _steps_of(shape: str) -> list[tuple[str, str]]:
    """Each name in the path with the next one. Numbers are no names."""
    return list(pairwise(name for name in shape.split("/")[1:] if name and "#" not in name))


def _leeway(prior: Record | None, cause: str) -> float:
    """The order of replies varies. A space still ends where it did before, so that a recrawl changes nothing."""
    if prior and prior.detail == cause:
        return STAYS_OUT
    return STAYS_IN if prior and prior.type else 1


class EndlessSpaces:
    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._phrases: set[int] = set()
        self._steps: set[tuple[str, str]] = set()  # in the paths of barren pages
        self._barren_in_a_row: defaultdict[str, float] = defaultdict(float)

    def watches(self, visit: Visit) -> bool:
        if not self._limit or not visit.is_web or visit.is_listing:
            return False
        return visit.depth >= DEEP or any(mark in shape_of(visit.url) for mark in "#?")

    def observe(self, visit: Visit, record: Record, reading: Reading | None) -> None:
        """Sets `record.barren` for a page that was read. An unchanged one counts as it did before."""
        if not self.watches(visit) or record.kind != "page" or not record.type:
            if record.outcome == "indexed":
                self._revive(visit)
            return
        if reading:
            new = reading.phrases - self._phrases
            if len(self._phrases) > MAX_PHRASES:
                self._phrases.clear()
            self._phrases |= new
            record.barren = 0 if len(new) > FEW_PHRASES else FRACTION if new else 1
        shape = shape_of(visit.url)
        if record.barren:
            self._steps.update(_steps_of(shape))
        for space in {shape, self._maze_of(shape), _host_of(shape)}:
            self._barren_in_a_row[space] = self._barren_in_a_row[space] + record.barren if record.barren else 0
        if not record.barren or (record.barren < 1 and shape != shape_of(visit.via)):
            self._revive(visit)

    def _maze_of(self, shape: str) -> str:
        """Filters in the path, and wrong relative links, give the same names in every order and no other pattern."""
        is_maze = self._steps and any((second, first) in self._steps for first, second in _steps_of(shape))
        return f"{_host_of(shape)} (the same names in any order)" if is_maze else shape

    def _revive(self, visit: Visit) -> None:
        """A list may say nothing new itself, and still lead to pages that do."""
        if visit.via_barren:
            self._barren_in_a_row[shape_of(visit.via)] = 0

    def refusal(self, visit: Visit) -> str | None:
        if not self._limit or not visit.via:
            return None
        path = urlsplit(visit.url).path
        repeat = _REPEATING.search(path[-2000:]) if path.count("/") > MAX_REPEATS else None
        if repeat and not repeat[1].replace("/", "").isdigit():
            return f"{ENDLESS} {repeat[1] * 2}/…: the path repeats itself, most likely through a wrong relative link."
        if visit.via_barren:
            shape = shape_of(visit.url)
            for space, times in ((shape, 1), (self._maze_of(shape), 1), (_host_of(shape), WHOLE_HOST)):
                if (barren := self._barren_in_a_row[space] / times) < self._limit * STAYS_OUT:
                    continue
                cause = f"{ENDLESS} {space}: its pages had stopped saying anything new (endless_after = {self._limit})."
                if barren >= self._limit * _leeway(visit.prior, cause):
                    return cause
        return None
