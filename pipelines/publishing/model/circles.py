"""The audiences for which the template and the versions of a manual are learned, each from the pages that it sees."""

import heapq
from collections import Counter
from collections.abc import Iterator

from pipelines.publishing.model.keeping.tables import Tables
from sites.audience import NOBODY, OPEN, Audience, is_within

MAX_CIRCLES = 8  # beside the open pages


class Circles:
    """The smallest of very many audiences share the last circle, which learns from every page."""

    def __init__(self, tables: Tables, web_pages: Counter[Audience]) -> None:
        def largest() -> list[Audience]:
            restricted = web_pages.keys() - {OPEN, NOBODY}
            own = heapq.nlargest(MAX_CIRCLES, restricted, key=lambda audience: (web_pages[audience], audience))
            return [OPEN, *sorted(own), *[NOBODY] * (len(own) < len(restricted))]

        self._audiences = tables.settled("circles", list[Audience], largest)

    def __iter__(self) -> Iterator[int]:
        return iter(range(len(self._audiences)))

    def of(self, audience: Audience) -> int:
        """One that is newer than the model has the circle of the open pages, unless there is a shared one."""
        return next((self._audiences.index(each) for each in (audience, NOBODY) if each in self._audiences), 0)

    def sees(self, circle: int, audience: Audience) -> bool:
        return is_within(self._audiences[circle], audience)


def among(audience: Audience, name: str) -> str:
    """The name of a group, for comparing pages of one audience alone."""
    return f"{audience}\n{name}"
