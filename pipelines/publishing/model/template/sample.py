"""A bounded sample of a site's pages, chosen by key so that neither their order nor their text changes it."""

import bisect
import hashlib
import re
from array import array
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from catalog.content import Block, Content

FRONT_PAGES = 8
ANY_PAGES = 160
# Sections are sampled on their own too, since a small one may have its own layout.
SECTIONS = 160
PAGES_OF_A_SECTION = 5
# Of a longer page, this many blocks are taken from each end.
END_BLOCKS = 1500

_MAX_ENDING = 60
_BRACKETED = re.compile(r"\[[^\[\]]+\]$")

# Pages of one host and language are expected to have the same fixed lines.
Edition = tuple[str, str]
_Rank = TypeVar("_Rank", bytes, tuple[int, str, str])


def line_hash(text: str) -> int:
    """The same in every process, as Python's own hash is not."""
    return int.from_bytes(_digest(text))


def link_at_the_end(block: Block) -> str:
    """What may be a link after the words of a heading, such as "[edit]"."""
    text = block.text
    if block.kind[0] != "h" or not 0 < block.linked < len(text):
        return ""
    if bracketed := _BRACKETED.search(text[-_MAX_ENDING:]):
        return bracketed[0] if len(bracketed[0]) < len(text) else ""
    return text[-block.linked :] if block.linked <= _MAX_ENDING else ""


def edition_of(url: str, content: Content) -> Edition:
    return url.partition("//")[2].partition("/")[0], content.language


@dataclass(slots=True)
class Sketch:
    """A page without its text. The sequences have one item for each block."""

    key: str
    url: str
    edition: Edition
    hashes: list[int]
    lengths: "array[int]"
    linked: "array[int]"
    containers: list[str]
    top_headings: set[int]  # the positions of the page's headings of the highest level
    endings: dict[int, str]  # by position, the links in which headings end

    @classmethod
    def of(cls, key: str, url: str, content: Content) -> "Sketch":
        blocks = content.blocks
        if len(blocks) > 2 * END_BLOCKS:
            blocks = blocks[:END_BLOCKS] + blocks[-END_BLOCKS:]
        shared: dict[str, str] = {}
        headings = [n for n, block in enumerate(blocks) if block.kind in ("h1", "h2")]
        return cls(
            key,
            url,
            edition_of(url, content),
            [line_hash(block.text) for block in blocks],
            array("I", [len(block.text) for block in blocks]),
            array("I", [block.linked for block in blocks]),
            [shared.setdefault(block.container, block.container) for block in blocks],
            {n for n in headings if blocks[n].kind == "h1"} or set(headings[:1]),
            {n: ending for n, block in enumerate(blocks) if block.linked and (ending := link_at_the_end(block))},
        )


class _Lowest(Generic[_Rank]):
    """The keys and URLs of the lowest ranks that were offered."""

    def __init__(self, size: int) -> None:
        self._size = size
        self.pages: list[tuple[_Rank, str, str]] = []

    def add(self, rank: _Rank, key: str, url: str) -> None:
        bisect.insort(self.pages, (rank, key, url))
        del self.pages[self._size :]


class Sample:
    def __init__(self) -> None:
        self._front: _Lowest[tuple[int, str, str]] = _Lowest(FRONT_PAGES)
        self._any: _Lowest[bytes] = _Lowest(ANY_PAGES)
        self._sections: dict[bytes, _Lowest[bytes]] = {}
        self._section_ranks: list[bytes] = []

    def offer(self, key: str, url: str) -> None:
        self._front.add(_prominence(key, url), key, url)
        self._any.add(lot := _digest(key), key, url)
        if section := self._section(url):
            section.add(lot, key, url)

    def pages(self, load: Callable[[str], Content]) -> list[Sketch]:
        """The front page first, then the others by the length of their URLs."""
        groups: list[_Lowest[Any]] = [self._front, self._any, *self._sections.values()]
        distinct = {_prominence(key, url) for group in groups for _, key, url in group.pages}
        return [Sketch.of(key, url, load(key)) for _, url, key in sorted(distinct)]

    def _section(self, url: str) -> _Lowest[bytes] | None:
        """A section is a host and up to two folders. Those with the lowest digests are sampled."""
        rank = _digest("/".join(url.partition("?")[0].rstrip("/").split("/")[2:-1][:3]))
        if rank not in self._sections:
            bisect.insort(self._section_ranks, rank)
            self._sections[rank] = _Lowest(PAGES_OF_A_SECTION)
            if len(self._section_ranks) > SECTIONS:
                del self._sections[self._section_ranks.pop()]
        return self._sections.get(rank)


def _digest(text: str) -> bytes:
    return hashlib.blake2b(text.encode(errors="replace"), digest_size=8).digest()


def _prominence(key: str, url: str) -> tuple[int, str, str]:
    folder, _, name = url.rpartition("/")
    is_default = name.lower().partition(".")[0] in ("index", "default") and "?" not in name
    return len(folder) + 1 if is_default else len(url), url, key
