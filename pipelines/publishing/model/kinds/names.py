"""What each page calls itself, so that a link can be told to name it."""

import functools
import itertools
import re
import zlib
from collections.abc import Container, Iterable
from typing import NamedTuple

from catalog.content import Content
from pipelines.publishing.model.keeping.ledgers import Ledger
from pipelines.publishing.model.keeping.tables import Tables
from pipelines.publishing.model.template.lines import title_parts

_MAX_LABELS = 2000
_MAX_HEADINGS = 8
_MAX_NAME = 300
_MIN_WITH_SITE_NAME = 3
_OTHER_SIGN = re.compile(r"[^\0-\x7f](?<!\w)")
_ASCII_SIGNS = bytes(code for code in range(128) if not chr(code).isalnum())


def letters(text: str) -> str:
    """With digits. It is the same however the text was spaced, punctuated or put in a URL."""
    text = text.encode(errors="ignore").translate(None, _ASCII_SIGNS).decode()  # far faster than a pattern
    return (text if text.isalnum() else _OTHER_SIGN.sub("", text)).casefold()


class Names(NamedTuple):
    declared: str  # its title
    name: str  # without the site's name
    is_html: bool


def names_of(content: Content) -> Names:
    """The name is the heading that the title repeats, since the site's name may come first in that or last."""
    title = content.title[:_MAX_NAME]
    tops = (block for block in content.blocks if block.kind in ("h1", "h2") and block.linked < len(block.text))
    headings = sorted(itertools.islice(tops, _MAX_HEADINGS), key=lambda block: block.kind)
    names = [block.text for block in headings if title.startswith(block.text)]
    names += [block.text for block in headings if block.text in title or block.kind == "h1"]
    return Names(title, (names or title_parts(title))[0][:_MAX_NAME], content.type == "html")


def labels_of(content: Content) -> list[int]:
    """The hashes of its headings and terms."""
    labels = [block.text for block in content.blocks if block.kind != "text" and block.linked < len(block.text)]
    return list(map(_hash, labels[:_MAX_LABELS]))


def _hash(text: str) -> int:
    return zlib.crc32(text.encode())


def site_names(tables: Tables, pages: Iterable[Names]) -> list[str]:
    """The parts that a third of the titles have."""
    titles_with, count = Ledger(tables, "", str, lambda part: [(part, "", 1)]), 0
    for count, names in enumerate(pages, 1):
        titles_with.give(str(count), list(set(title_parts(names.declared))))
    least = max(_MIN_WITH_SITE_NAME, count / 3)
    return sorted(part for part in titles_with if sum((titles_with.of(part) or {}).values()) >= least)


def own_title(names: Names, of_the_site: Container[str]) -> str:
    """Without the site's name, unless that is all."""
    return " - ".join(part for part in title_parts(names.declared) if part not in of_the_site) or names.declared


class Directory:
    def __init__(self, tables: Tables) -> None:
        self.pages = tables.table("names", Names)
        self._labels = tables.table("labels", list[int])
        self._labels_of = functools.lru_cache(128)(lambda key: frozenset(self._labels.get(key) or ()))
        self._title_of = functools.lru_cache(1024)(lambda key: self.pages[key].declared.casefold())

    def observe(self, key: str, names: Names | None, labels: list[int]) -> None:
        self.pages[key], self._labels[key] = names, labels or None

    def changed(self) -> set[str]:
        return {*self.pages.changes(), *self._labels.changes()}

    def is_name(self, text: str, key: str) -> bool:
        """Whether the text is much of the page's title, or one of its headings."""
        return self.is_title(text, key) or _hash(text) in self._labels_of(key)

    def is_title(self, text: str, key: str) -> bool:
        title, name = self._title_of(key), text.rstrip(" .…»›→").casefold()
        if len(name) < 2 or name not in title:
            return False
        return title.startswith(name) or 3 * len(name) >= len(title) or name in title_parts(title)
