"""Tells each page's kind from the pages around it."""

from collections.abc import Callable, Iterable

import msgspec

from catalog.content import Content
from catalog.index.page import Kind
from pipelines.publishing.model.copies.wording import words
from pipelines.publishing.model.keeping.ledgers import Groups
from pipelines.publishing.model.keeping.tables import Tables
from pipelines.publishing.model.kinds.companions import Companions
from pipelines.publishing.model.kinds.entries import Resolve, ResolveFor, pointing
from pipelines.publishing.model.kinds.listings import Listings
from pipelines.publishing.model.kinds.names import Directory, own_title, site_names
from pipelines.publishing.model.link_text import says_something
from pipelines.publishing.model.template import Split


class _Finding(msgspec.Struct, omit_defaults=True, gc=False):
    kind: Kind = ""
    borrowed: list[int] = []
    restricted: list[int] = []
    bare_target: str = ""  # if it is little more than a link


class Kinds:
    """Let the `directory` observe every page, add each, and then ask."""

    def __init__(self, tables: Tables, resolve: ResolveFor, load: Callable[[str], tuple[Content, Split]]) -> None:
        self._tables, self.directory = tables, Directory(tables)
        self._listings = Listings(self.directory, resolve, load, tables.scratch(str))
        self._companions = Companions(self.directory, resolve, load)
        self.is_stub = self._companions.is_stub
        self._findings = tables.table("kinds", _Finding)
        self._bare = Groups(tables, "bare pages")
        self._site_names: list[str] = []
        self._taken = tables.table("taken names", bool)

    def add(self, key: str, content: Content, split: Split, closed: Resolve | None) -> tuple[set[str], set[str]]:
        """Returns the URLs whose pages' names it asked for, and the keys of the pages that it read.

        `closed` leads to the pages of which it must not show even what it quotes.
        """
        if content.type != "html":
            self.forget(key)
            return set(), set()
        self._listings.quoted.clear()
        links, subjects = pointing(content, split.dropped), self._companions.subjects(key, content)
        borrowing = self._listings.borrowing(key, content, split, links)
        is_talk = any(self._companions.has_tab(subject, key) for subject in subjects)
        kind: Kind = "talk page" if is_talk else "listing" if borrowing.is_listing else ""
        restricted = self._listings.lines_from(key, content, closed) if closed else []
        finding = _Finding(kind, borrowing.lines, restricted, self._companions.bare_target(key, content, split.dropped))
        self._findings[key] = finding if finding != _Finding() else None
        self._bare.give(key, [finding.bare_target] if finding.bare_target else [])
        return {link.url for link in links}, self._listings.quoted | subjects

    def forget(self, key: str) -> None:
        self._findings[key] = None
        self._bare.give(key, [])

    def with_bare_pages(self, keys: Iterable[str]) -> list[str]:
        """These, and the pages that are little more than a link to one of them."""
        return [each for key in keys for each in (key, *self._bare.members(key))]

    def bare_target(self, key: str) -> str:
        """None that is bare itself."""
        target = self._finding(key).bare_target
        return "" if not target or self._finding(target).bare_target else target

    def of(self, key: str) -> Kind:
        return self._finding(key).kind

    def borrowed(self, key: str) -> list[int]:
        return self._finding(key).borrowed

    def restricted(self, key: str) -> list[int]:
        return self._finding(key).restricted

    def listing_names(self, key: str, link_texts: Iterable[str]) -> list[str]:
        """What a listing is called, such as "Category: Housing" and "Housing", unless an article's name has that."""
        return [name for name in self._names(key, link_texts) if name not in self._taken]

    def find_taken_names(self, shown: Callable[[], Iterable[str]], link_texts: Callable[[str], list[str]]) -> None:
        """Only for a whole site. `shown` are the pages that may take a name."""
        names, is_wanted = Groups(self._tables, ""), False  # by their longest word
        for key in self._findings:
            for name in self._names(key, link_texts(key)):
                names.give(name, [max(sorted(words(name)), key=len)])
                is_wanted = True
        for key in shown() if is_wanted else ():
            its = set() if self.of(key) else words(*self._own_names(key))
            for name in (name for word in its for name in names.members(word) if words(name) <= its):
                self._taken[name] = True

    def _names(self, key: str, link_texts: Iterable[str]) -> list[str]:
        if self.of(key) != "listing":
            return []
        own = self._own_names(key)
        linked = (text for text in link_texts if words(text) <= words(*own))
        names = dict.fromkeys([*own, *(name.rpartition(":")[2].strip() for name in own), *linked])
        return list(filter(says_something, names))

    def _own_names(self, key: str) -> list[str]:
        """Its title, and its heading unless that is the site's name or strange to a title of its own."""
        names = self.directory.pages[key]
        title = own_title(names, self._site_names)
        is_confirmed = not title or title in self._site_names or not words(title).isdisjoint(words(names.name))
        return [title, names.name] if is_confirmed and names.name not in self._site_names else [title]

    def learn_site_names(self) -> None:
        pages = self.directory.pages
        self._site_names = self._tables.settled(
            "site names", list[str], lambda: site_names(self._tables, map(pages.__getitem__, pages))
        )

    def _finding(self, key: str) -> _Finding:
        return self._findings.get(key) or _Finding()
