"""From a site's inventory to its model: the steps that need to see more than one page.

For a whole site, each step goes through every page. For a few changes to a kept model, each goes through the pages
that the steps before it have altered. Nothing here keeps anything in memory for each page of the site.

A page's document owes nothing to a page that some of its visitors may not see. Pages are compared with those of their
own audience, and borrow from those of a wider one.
"""

import functools
from collections.abc import Callable, Iterable

import msgspec

from catalog.content import Content
from catalog.index.page import Copy
from pipelines.publishing.inventory import Inventory
from pipelines.publishing.model.circles import Circles
from pipelines.publishing.model.copies.exact import Fold
from pipelines.publishing.model.copies.folding import Folding
from pipelines.publishing.model.kinds.entries import Resolve
from pipelines.publishing.model.kinds.study import Kinds
from pipelines.publishing.model.kinds.versions import Versions, learn_versions
from pipelines.publishing.model.link_text import Inbound, LinkTexts
from pipelines.publishing.model.link_text_apart import Linking, LinkTextsApart
from pipelines.publishing.model.readers import Readers
from pipelines.publishing.model.shared_titles import SharedTitles, Titled
from pipelines.publishing.model.site_model import Facts, SiteModel
from pipelines.publishing.model.template import Split
from pipelines.publishing.model.template.kept import KeptTemplate
from pipelines.publishing.model.translations import Translations
from pipelines.publishing.titles import Names, names_of
from sites.audience import OPEN, is_within


class _Reading(msgspec.Struct, gc=False):
    """What later steps need of a page, once the template is known."""

    names: Names
    template_text: list[str]


def learn(name: str, inventory: Inventory) -> tuple[SiteModel, Iterable[str]]:
    """The model, in the inventory's tables, and the keys whose documents it may have altered."""
    study = _Study(inventory)
    study.fold_exact_copies()
    study.read_pages()
    study.fold_near_duplicates()
    study.gather_link_text()
    study.fold_stubs()
    stock_titles = study.tell_titles_apart()
    study.find_translations()
    altered = study.write_facts()
    model = SiteModel(
        name, study.circles, study.templates, study.facts, study.versions, stock_titles, inventory.site, inventory.ruled
    )
    return model, altered


class _Study:
    def __init__(self, inventory: Inventory) -> None:
        self._inventory, self._tables = inventory, (tables := inventory.tables)
        self._apart = LinkTextsApart(inventory) if LinkTextsApart.is_worth_it(inventory) else None
        self.circles = Circles(tables, inventory.web_pages)
        self.versions = tables.settled(
            "versions", list[Versions], lambda: list(map(self._learn_versions, self.circles))
        )
        self.facts = tables.table("facts", Facts)
        self._folding = folding = Folding(inventory, lambda audience: self.versions[self.circles.of(audience)].age)
        self._templates = [KeptTemplate(tables, circle) for circle in self.circles]
        self._audience = functools.lru_cache(128)(inventory.audience_of)
        self._links = LinkTexts(tables, inventory.link_key)
        self._resolve = resolve = functools.lru_cache(4096)(lambda url: folding.resolve(inventory.link_key(url)))
        self._kinds = Kinds(tables, functools.partial(self._leading, to_seen=True), self._split)
        self._readers = Readers(tables)
        self._titles = SharedTitles(tables)
        self._translations = Translations(tables, lambda url: resolve(url) or inventory.key(url))
        self._readings, self._inbound = tables.table("readings", _Reading), tables.table("inbound", Inbound)
        self._touched: set[str] = set()  # by a few changes, so far

    def fold_exact_copies(self) -> None:
        """Of a page that is the same in several versions of a manual, the newest stays."""
        for key, outline in self._folding.fold_exact_copies():
            names, labels, titles = (outline.names, outline.labels, outline.titles) if outline else (None, [], [])
            for circle, template in enumerate(self._templates):
                is_seen = titles and self.circles.sees(circle, self._audience(key))
                template.observe(key, self._url(key) if is_seen else "", titles if is_seen else [])
            self._kinds.directory.observe(key, names, labels)
            if not self._tables.is_whole:
                self._touched.add(key)
            elif self._apart and outline:
                self._apart.add(self._linking(key))
        self.templates = [template.learned(self._inventory.text) for template in self._templates]
        if self._apart:
            self._apart.begin([template.layout for template in self.templates])
        self._kinds.learn_site_names()

    def read_pages(self) -> None:
        """For link text and kinds. The same pass offers each page as a near duplicate, and as a translation."""
        for key in self._due(self._dependents):
            if not (standing := self._folding.standings.get(key)) or self._folding.exact.get(key):
                self._forget(key)
                continue
            content, split = self._split(key)
            if not self._apart and key not in self._inventory.ahead:
                links = [] if key in self._inventory.hidden else content.links
                self._links.add(key, links, split.dropped, {key, *standing.aliases}, self._audience(key))
            (named, read), alternates = (
                self._kinds.add(key, content, split, self._closed_to(key, content)),
                content.alternates.values(),
            )
            read.update(filter(None, map(self._resolve, alternates)))
            self._readers.note(key, map(self._inventory.link_key, named.union(alternates)), read)
            content.blocks = split.kept
            if not self._tables.is_whole:
                before = self._readings.get(key)
                self._templates[self._circle(key)].watch(key, split, before.template_text if before else [])
            self._translations.observe(key, standing.url, content)
            self._readings[key] = _Reading(names_of(content), split.template_text)
            self._folding.offer(key, content)

    def gather_link_text(self) -> None:
        if self._apart:
            for key, inbound in self._apart.found():
                self._inbound[key] = inbound
            return
        for key in self._due(lambda: filter(None, map(self._folding.resolve, self._links.changed_targets()))):
            keys = self._keys_of(key)
            self._links.gather(key, keys, self._audience(key) if keys else OPEN)
        for key in self._due(self._links.redefined):
            self._inbound[key] = self._links.of(keys, self._audience(key)) if (keys := self._keys_of(key)) else None

    def fold_near_duplicates(self) -> None:
        self._folding.fold_near_duplicates(functools.lru_cache(4)(self._own))

    def fold_stubs(self) -> None:
        folding = self._folding
        for key in self._due(lambda: self._kinds.with_bare_pages(folding.with_relatives(self._touched))):
            target = self._kinds.bare_target(key)
            if target in ("", key) or target not in self._readings or any(map(folding.near.get, (key, target))):
                folding.stubs[key] = None
                continue
            spellings = map(self._url, folding.copies_of(target, stubs=False))
            is_peer = self._audience(key) == self._audience(target)
            is_stub = is_peer and self._kinds.is_stub(key, self._inbound[target].texts, spellings)
            folding.stubs[key] = Fold(target, "a redirect stub") if is_stub else None
        self._touched = folding.with_relatives(self._touched)

    def tell_titles_apart(self) -> frozenset[int]:
        """Returns the hashes of the titles that whole sections have."""
        for key in self._due():
            self._titles.add(key, self._titled(key) if self._is_shown(key) else None)
        return self._titles.tell_apart(self._titled)

    def find_translations(self) -> None:
        self._translations.pair(
            self._due(), lambda key: self._url(key) if self._is_shown(key) else None, self._inventory.text
        )

    def write_facts(self) -> Iterable[str]:
        inventory = self._inventory
        if self._tables.is_whole:
            self._kinds.find_taken_names(
                lambda: (key for key in inventory if self._is_shown(key) and not self._audience(key)),
                lambda key: self._inbound[key].texts,
            )
        for key in self._due(lambda: [*self._titles.changed(), *self._translations.changed(), *inventory.redated()]):
            self.facts[key] = self._facts_of(key) if key in self._folding.standings else None
        if self._tables.is_whole:
            return inventory
        homes = (key for template in self._templates for key in template.altered_pages())
        return sorted({*self.facts.changes(), *inventory.changed, *homes})

    def _facts_of(self, key: str) -> Facts:
        folding = self._folding
        standing = folding.standings[key]
        if folds := folding.folds_of(key):
            return Facts(standing.url, folded_into=folds[-1].winner)
        copies, inbound = folding.copies_of(key), self._inbound[key]
        return Facts(
            url=standing.url,
            shown_url=standing.shown_url,
            audience=self._audience(key),
            copies=[Copy(copy, self._url(copy), folding.folds_of(copy)[-1].reason) for copy in copies],
            lines_of_copies=sorted(
                {line for each in map(self._readings.get, copies) if each for line in each.template_text}
            ),
            link_texts=inbound.texts,
            inbound=inbound.count,
            listed_date=self._inventory.date_of(key),
            version=self._translations.of(key),
            kind=self._kinds.of(key),
            borrowed=self._kinds.borrowed(key),
            restricted=self._kinds.restricted(key),
            listing_names=self._kinds.listing_names(key, inbound.texts),
            distinction=self._titles.of(key),
        )

    def _due(self, further: Callable[[], Iterable[str]] = tuple) -> Iterable[str]:
        """Every page of a whole site. After a few changes, those that have been touched, and these further ones."""
        if self._tables.is_whole:
            return self._inventory
        self._touched.update(list(further()))
        return sorted(self._touched)

    def _dependents(self) -> Iterable[str]:
        """The pages that quote one that has changed, or whose links now lead to another page or another name."""
        standings, moved = self._folding.standings, self._inventory.moved()
        before = standings.changes()
        for key in {*before, *self._kinds.directory.changed()}:
            moved.update([key], *(each.aliases for each in (before.get(key), standings.get(key)) if each))
        return self._readers.of(moved, self._touched)

    def _forget(self, key: str) -> None:
        if before := self._readings.get(key):
            for template in self._templates:
                template.watch(key, Split([], (), []), before.template_text)
            self._links.add(key, [], (), ())
            self._kinds.forget(key)
            self._readers.note(key, (), ())
            self._translations.forget(key)
            self._folding.offer(key, None)
            self._readings[key] = None

    def _learn_versions(self, circle: int) -> Versions:
        inventory = self._inventory

        def is_seen(key: str) -> bool:
            return inventory.is_page(key) and self.circles.sees(circle, inventory.audience_of(key))

        def key_at(url: str) -> str | None:
            return key if is_seen(key := inventory.key(url)) and inventory.url_of(key) == url else None

        pages = ((key, inventory.url_of(key)) for key in inventory if is_seen(key))
        return learn_versions(self._tables, pages, key_at, inventory.text)

    def _leading(self, key: str, *, to_seen: bool) -> Resolve:
        """Where this page's links lead: to the pages that all its visitors may see, or else to the others."""
        audience = self._audience(key)

        def resolve(url: str) -> str | None:
            target = self._resolve(url)
            return target if target and is_within(audience, self._audience(target)) == to_seen else None

        return resolve

    def _closed_to(self, key: str, content: Content) -> Resolve | None:
        """A crawler that logs in may have been shown a list of pages that a visitor would not have been shown."""
        closed = self._leading(key, to_seen=False)
        return closed if self._inventory.has_login and any(closed(link.url) for link in content.links) else None

    def _linking(self, key: str) -> Linking:
        standing, packed = self._folding.standings[key], self._inventory.packed(key)
        lent = b"" if key in self._inventory.hidden else packed
        return Linking([key, *standing.aliases], standing.url, self._audience(key), self._circle(key), lent)

    def _circle(self, key: str) -> int:
        return self.circles.of(self._audience(key))

    def _url(self, key: str) -> str:
        return self._folding.standings[key].url

    def _keys_of(self, key: str) -> list[str]:
        """All that lead to a page."""
        return [key, *self._folding.standings[key].aliases] if key in self._readings else []

    def _is_shown(self, key: str) -> bool:
        return key in self._readings and not self._folding.folds_of(key)

    def _titled(self, key: str) -> Titled:
        version = self.versions[self._circle(key)].name_of(url := self._url(key))
        return Titled(key, url, self._readings[key].names, self._inbound[key].texts, version, self._audience(key))

    def _split(self, key: str) -> tuple[Content, Split]:
        content = self._inventory.content(key)
        return content, self.templates[self._circle(key)].split(key, self._url(key), content)

    def _own(self, key: str) -> Content:
        """Without the template."""
        content, template = self._inventory.text(key), self.templates[self._circle(key)]
        return msgspec.structs.replace(content, blocks=template.split(key, self._url(key), content).kept)
