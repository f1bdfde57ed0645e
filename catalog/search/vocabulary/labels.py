"""A site's titles and headings, each with where it leads, found by the start of their words."""

import bisect
import functools
from collections.abc import Iterator, Mapping
from typing import Any

import msgspec
import regex

from catalog.language import words
from catalog.search.results.links import heading_link, heading_places

SOURCE = ("url", "type", "title", "headings", "places", "text", "inbound", "quotable")
MAX_LABEL = 100

_NUMBERING = regex.compile(r"^[\d.]+\s+")


class Label(msgspec.Struct, gc=False):
    key: str  # its folded words, each after a space
    text: str
    link: str
    page: str | None  # of a heading, the title of its page
    inbound: int

    @property
    def standing(self) -> tuple[bool, int]:
        """The lowest comes first: titles, and then the labels of the most linked pages."""
        return self.page is not None, -self.inbound

    @property
    def order(self) -> tuple[tuple[bool, int], str, str]:
        """It owes nothing to the order in which the pages were read."""
        return self.standing, self.key, self.link


class Labels:
    """Of equal labels, the one of the best standing stands for all. Every page is added before the first look-up."""

    def __init__(self) -> None:
        self._by_key: dict[str, Label] = {}

    def add(self, page: Mapping[str, Any]) -> None:
        """`page` is as shown."""
        for label in _labels_of(page):
            known = self._by_key.get(label.key)
            if not known or label.order < known.order:
                self._by_key[label.key] = label

    def containing(self, key: str, limit: int) -> list[Label]:
        """By standing."""
        labels, keys, starts = self._listed
        found: list[Label] = []
        at = 0
        while len(found) < limit and (at := keys.find(key, at)) >= 0:
            place = bisect.bisect_right(starts, at) - 1
            found.append(labels[place])
            at = starts[place] + len(found[-1].key)
        return found

    @functools.cached_property
    def _listed(self) -> tuple[list[Label], str, list[int]]:
        labels = sorted(self._by_key.values(), key=lambda label: label.order)
        keys = "\n".join(label.key for label in labels)
        return labels, keys, [0, *(match.end() for match in regex.finditer("\n", keys))]


def label_key(text: str) -> str:
    return "".join(" " + part for part in words.folded_parts(text))


def _labels_of(page: Mapping[str, Any]) -> Iterator[Label]:
    title = _NUMBERING.sub("", page["title"])
    yield Label(label_key(title[: 3 * MAX_LABEL]), title, page["url"], None, page["inbound"])
    lines, places = page["text"].split("\n"), heading_places(page)
    for heading in page.get("headings", []):
        text = _NUMBERING.sub("", heading)
        if len(text) <= min(MAX_LABEL, page.get("max_snippet") or MAX_LABEL):
            link = heading_link(page, lines, places[heading]) if heading in places else page["url"]
            yield Label(label_key(text), text, link, title, page["inbound"])
