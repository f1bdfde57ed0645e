"""From a site's inventory to its pages: the steps that need to see the whole site."""

import functools
import itertools
from collections import defaultdict
from collections.abc import Iterator

from catalog.content import Content, unpack
from catalog.index.page import Copy, Page
from pipelines.publishing.inventory import Inventory
from pipelines.publishing.model.copies import Copies, Fold
from pipelines.publishing.model.link_text import LinkTexts
from pipelines.publishing.model.near_duplicates import NearDuplicates
from pipelines.publishing.model.template import Template, TemplateLearner
from pipelines.publishing.spool import Spool
from pipelines.publishing.titles import title_of
from sites.urls.identity import CACHED_URLS


def pages_of(name: str, inventory: Inventory) -> Iterator[Page]:
    with Spool(bytes) as kept:
        assembly = _Assembly(inventory, kept)
        assembly.resolve_copies()
        assembly.trim_and_gather_link_text(assembly.learn_template())
        assembly.fold_near_duplicates()
        yield from assembly.pages(name)


class _Assembly:
    def __init__(self, inventory: Inventory, kept: Spool[bytes]) -> None:
        self._inventory = inventory
        self._kept = kept  # for each block of a page, whether it is outside the template
        self._copies = Copies(inventory.resolve, inventory.key)
        self._near = NearDuplicates()
        self._links = LinkTexts()
        self._folds: dict[str, Fold] = {}
        self._template_text: dict[str, list[str]] = {}

    def resolve_copies(self) -> None:
        for key, page in self._inventory.pages.items():
            self._copies.observe(key, page.url, self._text(key))
        self._folds = self._copies.folds(self._text)

    def learn_template(self) -> Template:
        learner = TemplateLearner()
        for key, url in self._distinct():
            learner.observe(key, url, self._text(key))
        return learner.template()

    def trim_and_gather_link_text(self, template: Template) -> None:
        resolve = functools.lru_cache(CACHED_URLS)(self._resolve)
        for key, url in self._distinct():
            content = unpack(self._inventory.contents[key])
            split = template.split(key, url, content)
            if key not in self._inventory.hidden:
                self._links.add(key, content, split, resolve)
            if split.template_text:
                self._template_text[key] = split.template_text
            self._kept[key] = bytes([position not in split.dropped for position in range(len(content.blocks))])
            content.blocks = split.kept
            self._near.add(key, url, content, self._copies.is_canonical(key))

    def fold_near_duplicates(self) -> None:
        near = self._near.folds(self._own)
        for loser, fold in near.items():
            if lines := self._template_text.pop(loser, None):
                self._template_text[fold.winner] = sorted({*self._template_text.get(fold.winner, ()), *lines})
        for loser, fold in self._folds.items():
            if fold.winner in near:
                self._folds[loser] = near[fold.winner]
        self._folds |= near

    def pages(self, name: str) -> Iterator[Page]:
        copies = defaultdict(list)
        for loser, fold in sorted(self._folds.items()):
            copies[fold.winner].append(Copy(loser, self._inventory.pages[loser].url, fold.reason))
        for key in self._kept:
            if key not in self._folds:
                candidate, content, inbound = self._inventory.pages[key], self._own(key), self._links.of(key)
                content.robots = [*content.robots, *candidate.robots]
                yield Page(
                    key=key,
                    site=name,
                    url=self._copies.shown_url(key),
                    title=title_of(candidate.url, content, inbound.texts),
                    content=content,
                    template_text=self._template_text.get(key, []),
                    link_texts=inbound.texts,
                    inbound=inbound.count,
                    date=content.date or candidate.modified or None,
                    size=candidate.size,
                    copies=copies.get(key, []),
                )

    def _distinct(self) -> Iterator[tuple[str, str]]:
        return ((key, page.url) for key, page in self._inventory.pages.items() if key not in self._folds)

    def _resolve(self, url: str) -> str | None:
        key = self._inventory.resolve(url)
        return self._folds[key].winner if key in self._folds else key

    def _text(self, key: str) -> Content:
        return unpack(self._inventory.contents[key], links=False)

    def _own(self, key: str) -> Content:
        """Without the template."""
        content = self._text(key)
        content.blocks = list(itertools.compress(content.blocks, self._kept[key]))
        return content
