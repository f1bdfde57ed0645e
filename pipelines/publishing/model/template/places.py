"""Gives a container the same name on every page, by leaving out the ids and classes that vary."""

import functools
import itertools
import re
from collections import Counter
from collections.abc import Iterable, Sequence

from pipelines.publishing.model.template.lines import RECURRING
from pipelines.publishing.model.template.sample import Sketch

# The steps from the page's body to a container.
Place = tuple[str, ...]

_MARK = re.compile(r"[#.][^#.:]*")
_AFTER_TAG = re.compile(r"[#.:].*")


def tag_of(step: str) -> str:
    return _AFTER_TAG.sub("", step)


def shared_steps(paths: Iterable[Sequence[str]]) -> int:
    """With how many steps all these paths begin alike."""
    return sum(1 for _ in itertools.takewhile(lambda steps: len(set(steps)) == 1, zip(*paths, strict=False)))


def recurring_marks(pages: list[Sketch]) -> dict[str, int]:
    """The ids and classes that recur, and on how many pages."""
    pages_with: Counter[str] = Counter()
    marks_of = functools.cache(_MARK.findall)
    for page in pages:
        steps = set("/".join(set(page.containers)).split("/"))
        pages_with.update({mark for step in steps for mark in marks_of(step)})
    return dict(sorted((mark, count) for mark, count in pages_with.items() if count >= RECURRING))


class Places:
    def __init__(self, marks: dict[str, int]) -> None:
        self._pages_with = marks
        self.name_step = functools.lru_cache(maxsize=1 << 15)(self._name_step)

    def of(self, container: str) -> Place:
        return tuple(map(self.name_step, container.split("/"))) if container else ()

    def _name_step(self, step: str) -> str:
        marks: list[str] = [mark for mark in _MARK.findall(step) if mark in self._pages_with]
        # A mark that is much rarer than its companions tells the page or its section, not the place.
        commonest = max(map(self._pages_with.__getitem__, marks), default=0)
        marks = sorted(mark for mark in marks if mark[0] == "#" or 2 * self._pages_with[mark] >= commonest)
        if marks and marks[0][0] == "#":
            return tag_of(step) + marks[0]
        _, colon, number = step.partition(":")
        return tag_of(step) + "".join(marks) + colon + number
