"""From a site's inventory to its model: the steps that need to see the whole site."""

import functools
import heapq
from collections import Counter, defaultdict
from collections.abc import Iterator

from catalog.content import Content, unpack
from catalog.index.page import Copy
from pipelines.publishing.inventory import Inventory
from pipelines.publishing.model.copies import Copies, Fold
from pipelines.publishing.model.kinds.names import Directory
from pipelines.publishing.model.kinds.study import Kinds
from pipelines.publishing.model.kinds.versions import Versions, learn_versions
from pipelines.publishing.model.link_text import LinkTexts
from pipelines.publishing.model.near_duplicates import NearDuplicates
from pipelines.publishing.model.shared_titles import MAX_STOCK_TITLES, STOCK, Titled, shared_titles
from pipelines.publishing.model.site_model import Facts, SiteModel
from pipelines.publishing.model.template import Split, Template, TemplateLearner, line_hash
from pipelines.publishing.model.translations import Translations
from pipelines.publishing.spool import Spool
from pipelines.publishing.titles import Distinction, Names, names_of
from sites.urls.identity import CACHED_URLS


def learn(name: str, inventory: Inventory, facts: Spool[Facts]) -> SiteModel:
    """`facts` is filled, and becomes part of the model."""
    study = _Study(inventory)
    versions = study.resolve_copies()
    template = study.learn_template()
    with Spool(str) as lent:
        kinds = study.follow_links(template, lent)
    study.fold_near_duplicates(template)
    study.fold_stubs(kinds)
    stock_titles = study.tell_titles_apart()
    for key, found in study.facts(kinds):
        facts[key] = found
    return SiteModel(name, template, facts, versions, stock_titles)


class _Study:
    def __init__(self, inventory: Inventory) -> None:
        self._inventory = inventory
        self._copies = Copies(inventory.resolve, inventory.key)
        self._near = NearDuplicates()
        self._links = LinkTexts()
        self._translations = Translations(lambda url: self._resolve(url) or inventory.key(url))
        self._directory = Directory()
        self._versions = Versions()
        self._names: dict[str, Names] = {}
        self._distinctions: dict[str, Distinction] = {}
        self._folds: dict[str, Fold] = {}
        self._template_text: dict[str, list[str]] = {}
        self._lines_of_copies: dict[str, set[str]] = defaultdict(set)

    def resolve_copies(self) -> Versions:
        """Of a page that is the same in several versions of a manual, the newest stays."""
        self._versions = learn_versions(self._distinct(), self._text)
        for key, page in self._inventory.pages.items():
            self._copies.observe(key, page.url, self._text(key))
        self._folds = self._copies.folds(self._text, self._versions.age)
        return self._versions

    def learn_template(self) -> Template:
        learner = TemplateLearner()
        for key, url in self._distinct():
            learner.observe(key, url, content := self._text(key))
            self._directory.observe(key, content)
        return learner.template()

    def follow_links(self, template: Template, lent: Spool[str]) -> Kinds:
        """For link text and kinds. The same pass offers each page as a near duplicate, and as a translation."""
        resolve = functools.lru_cache(CACHED_URLS)(self._resolve)
        kinds = Kinds(self._directory, resolve, functools.partial(self._split, template), lent)
        for key, url in self._distinct():
            content, split = self._split(template, key)
            if key not in self._inventory.hidden:
                self._links.add(key, content, split, resolve)
            kinds.add(key, content, split)
            if split.template_text:
                self._template_text[key] = split.template_text
            content.blocks = split.kept
            self._translations.observe(key, url, content)
            self._names[key] = names_of(content)
            self._near.add(key, url, content, self._copies.is_canonical(key), self._versions.age(url))
        return kinds

    def fold_near_duplicates(self, template: Template) -> None:
        self._fold(self._near.folds(functools.partial(self._own, template)))

    def fold_stubs(self, kinds: Kinds) -> None:
        spellings = defaultdict(list)
        for loser, fold in self._folds.items():
            spellings[fold.winner].append(self._inventory.pages[loser].url)
        stubs = kinds.stubs(lambda target: (self._links.of(target).texts, spellings[target]))
        self._fold({key: Fold(to, "a redirect stub") for key, to in stubs if self._folds.keys().isdisjoint((key, to))})
        kinds.conclude(self._folds)

    def tell_titles_apart(self) -> frozenset[int]:
        """Returns the hashes of the titles that whole sections have."""
        pages = (
            Titled(key, url, self._names[key], self._links.of(key).texts, self._versions.name_of(url))
            for key, url in self._distinct()
        )
        sizes: Counter[int] = Counter()
        for title, distinctions in shared_titles(pages):
            self._distinctions |= distinctions
            sizes[line_hash(title)] = sum(each.choice is not None for each in distinctions.values())
        return frozenset(heapq.nsmallest(MAX_STOCK_TITLES, (title for title in sizes if sizes[title] >= STOCK)))

    def facts(self, kinds: Kinds) -> Iterator[tuple[str, Facts]]:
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
                kind=kinds.of(key),
                borrowed=kinds.borrowed(key),
                listing_names=kinds.listing_names(key, inbound.texts),
                distinction=self._distinctions.get(key),
            )
            yield key, facts

    def _fold(self, further: dict[str, Fold]) -> None:
        for loser in further.keys() & (self._template_text.keys() | self._lines_of_copies.keys()):
            lines = [*self._template_text.get(loser, ()), *self._lines_of_copies.get(loser, ())]
            self._lines_of_copies[further[loser].winner].update(lines)
        for loser, fold in self._folds.items():
            if fold.winner in further:
                self._folds[loser] = further[fold.winner]
        self._folds |= further

    def _distinct(self) -> Iterator[tuple[str, str]]:
        return ((key, page.url) for key, page in self._inventory.pages.items() if key not in self._folds)

    def _resolve(self, url: str) -> str | None:
        key = self._inventory.resolve(url)
        return self._folds[key].winner if key in self._folds else key

    def _text(self, key: str) -> Content:
        return unpack(self._inventory.contents[key], links=False)

    def _split(self, template: Template, key: str) -> tuple[Content, Split]:
        content = unpack(self._inventory.contents[key])
        return content, template.split(key, self._inventory.pages[key].url, content)

    def _own(self, template: Template, key: str) -> Content:
        """Without the template."""
        content = self._text(key)
        content.blocks = template.split(key, self._inventory.pages[key].url, content).kept
        return content
