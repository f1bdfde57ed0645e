"""Tells each page's kind from the whole site."""

from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Iterator

from catalog.content import Content
from catalog.index.page import Kind
from pipelines.publishing.model.kinds.companions import Companions
from pipelines.publishing.model.kinds.entries import Resolve
from pipelines.publishing.model.kinds.listings import Borrowing, Listings
from pipelines.publishing.model.kinds.names import Directory, own_title, site_names
from pipelines.publishing.model.link_text import says_something
from pipelines.publishing.model.template import Split
from pipelines.publishing.model.wording import words
from pipelines.publishing.spool import Spool


class Kinds:
    """Add every page, call `conclude`, then ask."""

    def __init__(
        self, directory: Directory, resolve: Resolve, load: Callable[[str], tuple[Content, Split]], lent: Spool[str]
    ) -> None:
        self._directory = directory
        self._listings, self._companions = Listings(directory, resolve, load, lent), Companions(directory, resolve)
        self._site_names = site_names(directory.pages.values())
        self._borrowings: dict[str, Borrowing] = {}
        self._kinds: dict[str, Kind] = {}
        self._articles_with: dict[str, set[str]] = defaultdict(set)  # by a word of their names

    def add(self, key: str, content: Content, split: Split) -> None:
        if content.type != "html":
            return
        self._companions.add(key, content, split.dropped)
        borrowing = self._listings.borrowing(key, content, split)
        if borrowing.lines or borrowing.is_listing:
            self._borrowings[key] = borrowing

    def stubs(self, names_of: Callable[[str], tuple[Iterable[str], Iterable[str]]]) -> Iterator[tuple[str, str]]:
        """With their targets. `names_of` gives a page's link texts and its further URLs."""
        bare = self._companions.bare_pages()
        return ((key, target) for key, target in bare if self._companions.is_stub(key, *names_of(target)))

    def conclude(self, folded: Container[str]) -> None:
        self._kinds = {key: "listing" for key, borrowing in self._borrowings.items() if borrowing.is_listing}
        self._kinds.update(dict.fromkeys(self._companions.talk_pages(), "talk page"))
        wanted = {word for key in self._kinds for word in self._words_of(key)}
        for key in self._directory.pages:
            if key not in self._kinds and key not in folded:
                for word in wanted & self._words_of(key):
                    self._articles_with[word].add(key)

    def of(self, key: str) -> Kind:
        return self._kinds.get(key, "")

    def borrowed(self, key: str) -> list[int]:
        return self._borrowings[key].lines if key in self._borrowings else []

    def listing_names(self, key: str, link_texts: Iterable[str]) -> list[str]:
        """What a listing is called, such as "Category: Housing" and "Housing", unless an article's name has that."""
        if self.of(key) != "listing":
            return []
        own = self._names_of(key)
        linked = (text for text in link_texts if words(text) <= words(*own))
        names = dict.fromkeys([*own, *(name.rpartition(":")[2].strip() for name in own), *linked])
        return [name for name in names if says_something(name) and not self._has_an_article(name)]

    def _words_of(self, key: str) -> set[str]:
        return words(*self._names_of(key))

    def _names_of(self, key: str) -> list[str]:
        """Its title, and its heading unless that is the site's name or strange to a title of its own."""
        names = self._directory.pages[key]
        title = own_title(names, self._site_names)
        is_confirmed = not title or title in self._site_names or not words(title).isdisjoint(words(names.name))
        return [title, names.name] if is_confirmed and names.name not in self._site_names else [title]

    def _has_an_article(self, name: str) -> bool:
        rarest, *others = sorted((self._articles_with.get(word, set()) for word in words(name)), key=len)
        return any(all(key in each for each in others) for key in rarest)
