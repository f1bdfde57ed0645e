"""Finds the titles that several pages have, and what tells each of those pages from the others."""

import bisect
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple
from urllib.parse import unquote_plus

from pipelines.publishing.inventory import shortest
from pipelines.publishing.model.circles import among
from pipelines.publishing.model.copies.wording import words
from pipelines.publishing.model.keeping.ledgers import Groups, Ledger
from pipelines.publishing.model.keeping.tables import Tables
from pipelines.publishing.model.template import line_hash
from pipelines.publishing.model.template.places import shared_steps
from pipelines.publishing.titles import Distinction, Names, other_names, plain_title
from sites.audience import Audience

MAX_ASIDE = 60
# A title that this many pages of one version have is the site's or a section's. Fewer may well have one subject.
STOCK = 5
MAX_STOCK_TITLES = 10_000  # that the model keeps for pages which it has not seen
MAX_SHARERS = 200  # with more, a few changes leave the others as they are

_STEP = re.compile(r"[^/?&#]+")
_PAGE_ENDING = re.compile(r"(?:\b(?:index|default))?\.(?:[sx]?html?|php|aspx?|jsp|cfm)\b", re.IGNORECASE)


class Titled(NamedTuple):
    key: str
    url: str
    names: Names
    link_texts: Sequence[str]
    version: str  # of a manual, unless that is the newest
    audience: Audience


class SharedTitles:
    def __init__(self, tables: Tables) -> None:
        self._tables = tables
        self._sharers, self._distinctions = Groups(tables, "sharers", MAX_SHARERS), tables.table("asides", Distinction)
        self._headings = Ledger(tables, "headings", str, lambda heading: [(heading, "", 1)])
        self.of, self.changed = self._distinctions.get, self._distinctions.changes

    def add(self, key: str, page: Titled | None) -> None:
        titles = [among(page.audience, plain_title(page.url, page.names, page.link_texts))] if page else []
        if not self._tables.is_whole and self._sharers.given.get(key) != titles:
            self._distinctions[key] = None
        self._sharers.give(key, titles)
        headings = filter(None, {page.names.heading, page.names.subheading}) if page else ()
        self._headings.give(key, sorted(_heading_of(page, each) for each in headings) if page else [])

    def tell_apart(self, titled: Callable[[str], Titled]) -> frozenset[int]:
        """Returns the hashes of the titles that whole sections have."""
        stock: list[int] = []
        for group in self._sharers.visited():
            keys, title = self._sharers.members(group), group.partition("\n")[2]
            distinctions = _told_apart(title, list(map(titled, keys)), self._pages_headed) if len(keys) > 1 else {}
            for key in keys:
                self._distinctions[key] = distinctions.get(key)
            if sum(each.choice is not None for each in distinctions.values()) >= STOCK:
                bisect.insort(stock, line_hash(title))
                del stock[MAX_STOCK_TITLES:]
        return frozenset(self._tables.settled("stock titles", list[int], lambda: stock))

    def _pages_headed(self, page: Titled, heading: str) -> int:
        return sum((self._headings.of(_heading_of(page, heading)) or {}).values())


def _heading_of(page: Titled, heading: str) -> str:
    return among(page.audience, f"{page.version}\n{heading}")


def _told_apart(title: str, group: list[Titled], headed: Callable[[Titled, str], int]) -> dict[str, Distinction]:
    """A heading that many pages of the site have, such as "Related articles", names none of them."""
    sizes = Counter(page.version for page in group)
    offered = {page.key: _offered(title, page, sizes[page.version]) for page in group}
    # The versions of a page have one name, which tells them from the other pages all the same.
    pages_with = Counter((page.version, name) for page in group for name in set(offered[page.key]))
    alike: dict[tuple[str, str], list[tuple[Titled, int | None]]] = defaultdict(list)
    for page in group:
        names, most = offered[page.key], sizes[page.version] // 2
        rare = (n for n, name in enumerate(names) if name and headed(page, name) < max(STOCK, most))
        choice = next((n for n in rare if pages_with[page.version, names[n]] <= most), None)
        alike[page.version, "" if choice is None else names[choice]].append((page, choice))
    distinctions = {}
    for (version, _), same in alike.items():
        same.sort(key=lambda each: shortest(each[0].url))
        places = _differences([page.url for page, _ in same])
        if all(places) and words(places[0]) <= words(title):  # the first of /fees and /fees2 needs no aside
            places[0] = ""
        for (page, choice), place in zip(same, places, strict=True):
            distinctions[page.key] = Distinction(choice, " ".join(filter(None, (version, place))))
    return distinctions


def _offered(title: str, page: Titled, sharers: int) -> list[str]:
    """A web page whose heading confirms its title is rightly called so, unless a whole section is."""
    heading = page.names.heading.casefold()
    if page.names.is_html and sharers < STOCK and heading and heading in title.casefold():
        return []
    return other_names(title, page.names, page.link_texts)


def _differences(urls: list[str]) -> list[str]:
    """Each URL without the steps with which all begin and end."""
    paths = [_STEP.findall(_PAGE_ENDING.sub("", url.partition("//")[2])) for url in urls]
    start = shared_steps(paths)
    paths = [path[start:] for path in paths]
    end = shared_steps(path[::-1] for path in paths)
    differences = (" ".join(unquote_plus("/".join(path[: len(path) - end])).split()) for path in paths)
    return [text if len(text) <= MAX_ASIDE else "…" + text[1 - MAX_ASIDE :] for text in differences]
