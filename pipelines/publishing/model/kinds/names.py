"""What each page calls itself, so that a link can be told to name it."""

import itertools
import re
from array import array
from collections import Counter
from collections.abc import Collection, Container
from typing import NamedTuple

from catalog.content import Content
from pipelines.publishing.model.template.lines import title_parts

_MAX_LABELS = 2000
_MAX_HEADINGS = 8
_MAX_NAME = 300
_MIN_WITH_SITE_NAME = 3
_NO_LETTERS = re.compile(r"[\W_]+")


def letters(text: str) -> str:
    """With digits. It is the same however the text was spaced, punctuated or put in a URL."""
    return _NO_LETTERS.sub("", text).casefold()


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


def site_names(pages: Collection[Names]) -> set[str]:
    """The parts that a third of the titles have."""
    titles_with = Counter(part for names in pages for part in set(title_parts(names.declared)))
    return {part for part, count in titles_with.items() if count >= max(_MIN_WITH_SITE_NAME, len(pages) / 3)}


def own_title(names: Names, of_the_site: Container[str]) -> str:
    """Without the site's name, unless that is all."""
    return " - ".join(part for part in title_parts(names.declared) if part not in of_the_site) or names.declared


class Directory:
    def __init__(self) -> None:
        self.pages: dict[str, Names] = {}
        self._labels: dict[str, array[int]] = {}  # hashes of a page's headings and terms

    def observe(self, key: str, content: Content) -> None:
        self.pages[key] = names_of(content)
        labels = [block.text for block in content.blocks if block.kind != "text" and block.linked < len(block.text)]
        self._labels[key] = array("q", map(hash, labels[:_MAX_LABELS]))

    def is_name(self, text: str, key: str) -> bool:
        """Whether the text is much of the page's title, or one of its headings."""
        return self.is_title(text, key) or hash(text) in self._labels[key]

    def is_title(self, text: str, key: str) -> bool:
        title, name = self.pages[key].declared.casefold(), text.rstrip(" .…»›→").casefold()
        if len(name) < 2 or name not in title:
            return False
        return title.startswith(name) or 3 * len(name) >= len(title) or name in title_parts(title)
