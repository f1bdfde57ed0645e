"""From a site's inventory to its model: the steps that need to see the whole site."""

import functools
from collections import defaultdict
from collections.abc import Iterator

from catalog.content import Content, unpack
from catalog.index.page import Copy
from pipelines.publishing.inventory import Inventory
from pipelines.publishing.model.copies import Copies, Fold
from pipelines.publishing.model.link_text import LinkTexts
from pipelines.publishing.model.near_duplicates import NearDuplicates
from pipelines.publishing.model.site_model import Facts, SiteModel
from pipelines.publishing.model.template import Template, TemplateLearner
from pipelines.publishing.model.translations import Translations
from pipelines.publishing.spool import Spool
from sites.urls.identity import CACHED_URLS


def learn(name: str, inventory: Inventory, facts: Spool[Facts]) -> SiteModel:
    """`facts` is filled, and becomes part of the model."""
    study = _Study(inventory)
    study.resolve_copies()
    template = study.learn_template()
    study.gather_link_text(template)
    study.fold_near_duplicates(template)
    for key, found in study.facts():
        facts[key] = found
    return SiteModel(name, template, facts)


class _Study:
    def __init__(self, inventory: Inventory) -> None:
        self._inventory = inventory
        self._copies = Copies(inventory.resolve, inventory.key)
        self._near = NearDuplicates()
        self._links = LinkTexts()
        self._translations = Translations(lambda url: self._resolve(url) or inventory.key(url))
        self._folds: dict[str, Fold] = {}
        self._template_text: dict[str, list[str]] = {}
        self._lines_of_copies: dict[str, set[str]] = defaultdict(set)

    def resolve_copies(self) -> None:
        for key, page in self._inventory.pages.items():
            self._copies.observe(key, page.url, self._text(key))
        self._folds = self._copies.folds(self._text)

    def learn_template(self) -> Template:
        learner = TemplateLearner()
        for key, url in self._distinct():
            learner.observe(key, url, self._text(key))
        return learner.template()

    def gather_link_text(self, template: Template) -> None:
        """The same pass offers each page's own text as a near duplicate, and as a translation."""
        resolve = functools.lru_cache(CACHED_URLS)(self._resolve)
        for key, url in self._distinct():
            content = unpack(self._inventory.contents[key])
            split = template.split(key, url, content)
            if key not in self._inventory.hidden:
                self._links.add(key, content, split, resolve)
            if split.template_text:
                self._template_text[key] = split.template_text
            content.blocks = split.kept
            self._near.add(key, url, content, self._copies.is_canonical(key))
            self._translations.observe(key, url, content)

    def fold_near_duplicates(self, template: Template) -> None:
        near = self._near.folds(functools.partial(self._own, template))
        for loser in near.keys() & self._template_text.keys():
            self._lines_of_copies[near[loser].winner].update(self._template_text[loser])
        for loser, fold in self._folds.items():
            if fold.winner in near:
                self._folds[loser] = near[fold.winner]
        self._folds |= near

    def facts(self) -> Iterator[tuple[str, Facts]]:
        copies = defaultdict(list)
        for loser, fold in sorted(self._folds.items()):
            url = self._inventory.pages[loser].url
            copies[fold.winner].append(Copy(loser, url, fold.reason))
            yield loser, Facts(url, folded_into=fold.winner)
        versions = self._translations.versions(dict(self._distinct()), self._text)
        for key, url in self._distinct():
            shown, inbound = self._copies.shown_url(key), self._links.of(key)
            facts = Facts(
                url=url,
                shown_url=shown if shown != url else "",
                copies=copies.get(key, []),
                lines_of_copies=sorted(self._lines_of_copies.get(key, ())),
                link_texts=inbound.texts,
                inbound=inbound.count,
                listed_date=self._inventory.dates.get(key, ""),
                version=versions.get(key),
            )
            yield key, facts

    def _distinct(self) -> Iterator[tuple[str, str]]:
        return ((key, page.url) for key, page in self._inventory.pages.items() if key not in self._folds)

    def _resolve(self, url: str) -> str | None:
        key = self._inventory.resolve(url)
        return self._folds[key].winner if key in self._folds else key

    def _text(self, key: str) -> Content:
        return unpack(self._inventory.contents[key], links=False)

    def _own(self, template: Template, key: str) -> Content:
        """Without the template."""
        content = self._text(key)
        content.blocks = template.split(key, self._inventory.pages[key].url, content).kept
        return content
