"""The template as a part of the kept model. A few changes leave its layout alone, or show that it is outdated."""

import functools
from collections import Counter
from collections.abc import Callable, Iterator

from catalog.content import Content
from pipelines.publishing.model.keeping.ledgers import Ledger
from pipelines.publishing.model.keeping.tables import Tables
from pipelines.publishing.model.template import Layout, Sample, Split, Template, learn_layout, line_hash
from pipelines.publishing.model.template.split import Dropped

# A line that the layout does not know, at either end of this many changed pages, may belong to a new template.
NEW_TEMPLATE = 20
_ENDS = 10  # blocks


class _Titles:
    def __init__(self, tables: Tables, circle: int) -> None:
        self.ledger = Ledger(tables, f"titles of {circle}", int, lambda line: [(str(line), "", 1)])
        self._has = functools.lru_cache(4096)(lambda line: bool(self.ledger.of(str(line))))

    def __contains__(self, line: object) -> bool:
        return self._has(line)


class KeptTemplate:
    def __init__(self, tables: Tables, circle: int) -> None:
        self._tables, self._titles, self._sample = tables, _Titles(tables, circle), Sample()
        self._circle = circle
        self._unknown: Counter[int] = Counter()

    def observe(self, key: str, url: str, titles: list[int]) -> None:
        """`titles` are from `titles_of`, and none for a key that is no page."""
        self._titles.ledger.give(key, titles)
        if titles and self._tables.is_whole:
            self._sample.offer(key, url)

    def learned(self, load: Callable[[str], Content]) -> Template:
        layout = self._tables.settled(
            f"layout of {self._circle}", Layout, lambda: learn_layout(self._sample.pages(load), self._titles)
        )
        self._lines = layout.lines
        return Template(layout, self._titles, self._tables.scratch(Dropped))

    def watch(self, key: str, split: Split, findable_before: list[str]) -> None:
        """A shared line is findable on one page, and the whole site must say which when that page loses it."""
        lost = map(line_hash, set(findable_before).difference(split.template_text))
        ends = {line_hash(block.text) for block in (*split.kept[:_ENDS], *split.kept[-_ENDS:])}
        self._unknown.update(unknown := ends - self._lines.pages_with.keys())
        if any(self._lines.homes.get(line) == key and line not in self._titles for line in lost) or any(
            self._unknown[line] >= NEW_TEMPLATE for line in unknown
        ):
            self._tables.give_up()

    def altered_pages(self) -> Iterator[str]:
        """Those that keep a line findable which has just become a page's title, or ceased to be one."""
        return filter(None, map(self._lines.homes.get, map(int, self._titles.ledger.changes())))
