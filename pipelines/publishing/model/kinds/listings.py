"""Tells which lines a page borrows from the pages that it links to, and whether it is little else.

An excerpt counts as borrowed only if its lender has it outside any entry, where no line is taken away. So every text
stays findable on some page.
"""

import functools
import itertools
import math
import re
from collections.abc import Callable, Collection, Container
from typing import NamedTuple

from catalog.content import Block, Content, Link
from pipelines.extractors.written_dates import YEAR
from pipelines.publishing.model.keeping.tables import Table
from pipelines.publishing.model.kinds.entries import (
    PROSE,
    Entries,
    Pointer,
    Resolve,
    ResolveFor,
    entries_of,
    is_headline,
    pointing,
)
from pipelines.publishing.model.kinds.names import Directory, letters
from pipelines.publishing.model.template import Split, line_hash

# Excerpts are looked for in this many of a page's first characters.
MAX_LENT = 30_000
# A list of titles alone has at least this many.
MIN_TITLES = 3
# A line this long is a paragraph, which speaks against a listing far more than labels and counts do.
PARAGRAPH = 100
# The longest summary that is written for an entry, and so found nowhere else.
MAX_TEASER = 400

_PIECE, _PIECES, _FOUND = 12, 12, 0.65
_COUNT = re.compile(r"\W*\d+\W*")
_MAX_DATE = 32
_MAX_NEXT = 12


class Borrowing(NamedTuple):
    lines: list[int]  # their hashes
    is_listing: bool


class Listings:
    def __init__(
        self, directory: Directory, resolve: ResolveFor, load: Callable[[str], tuple[Content, Split]], lent: Table[str]
    ) -> None:
        """`lent` is room for the text of the pages that are quoted."""
        self._directory, self._resolve, self._load, self._lent = directory, resolve, load, lent
        self._text_of = functools.lru_cache(64)(self._read)
        self.quoted: set[str] = set()  # the pages that lines have been looked for in

    def _entries(self, key: str, content: Content, split: Split, links: list[Link]) -> Entries:
        return entries_of(key, content.blocks, links, split.dropped, self._resolve(key), self._directory)

    def borrowing(self, key: str, content: Content, split: Split, links: list[Link]) -> Borrowing:
        """`links` are the page's `pointing` ones."""
        blocks, dropped = content.blocks, split.dropped
        pointers, headlines = self._entries(key, content, split, links)
        named = {n for n, pointer in pointers.items() if self._directory.is_name(pointer.text, pointer.target)}
        openers = {n for opening in headlines.values() for n in opening}
        titled = {n for n in named & openers if is_headline(blocks[n]) and self._is_title(pointers[n])}
        if not titled and (  # decided before any other page is read
            not named
            or not _could_be_a_list(blocks, dropped, {*named, *headlines})
            or self._opens_a_chapter(key, content, split, pointers[min(named)].target)
        ):
            return Borrowing([], False)
        titles = {n for n in named if self._adds_nothing(blocks[n], pointers[n])}
        quoted: set[int] = set()
        quoting: set[int] = set()  # the headlines of the entries that have an excerpt
        for n, opening in headlines.items():
            for headline in opening:
                if headline in named and self._has(pointers[headline].target, blocks[n].text):
                    quoted.add(n)
                    if len(blocks[n].text) >= PROSE and n not in pointers:
                        quoting.add(headline)
                    break
        if not titles and not quoting:
            return Borrowing([], False)

        own = [n for n in range(len(blocks)) if n not in dropped and n not in titles and n not in quoted]
        teasers = {n for n in own if len(blocks[n].text) <= MAX_TEASER and not named.isdisjoint(headlines.get(n, ()))}
        weight = sum(_weight(blocks[n]) for n in own if n not in teasers)
        is_list = bool(quoting) or len({pointers[n].target for n in titles}) >= MIN_TITLES or not (weight or teasers)
        is_listing = is_list and sum(len(blocks[n].text) for n in titles | quoted) >= weight
        if is_listing:
            borrowed = titles | quoted
        else:  # an article keeps its "See also", and loses the teasers of related ones
            quoting &= titled
            borrowed = (quoting & titles) | {n for n in quoted if not quoting.isdisjoint(headlines[n])}
        staying = {block.text for n, block in enumerate(blocks) if n not in borrowed and n not in dropped}
        return Borrowing(sorted(map(line_hash, {blocks[n].text for n in borrowed} - staying)), is_listing)

    def lines_from(self, key: str, content: Content, lenders: Resolve) -> list[int]:
        """The hashes of the titles and excerpts, in the template too, of the pages that `lenders` leads to."""
        blocks = content.blocks
        pointers, headlines = entries_of(key, blocks, pointing(content, ()), (), lenders, self._directory)
        named = {n for n, pointer in pointers.items() if self._directory.is_name(pointer.text, pointer.target)}
        lines = {n for n in named if self._adds_nothing(blocks[n], pointers[n])}
        for n, opening in headlines.items():
            if any(headline in named and self._has(pointers[headline].target, blocks[n].text) for headline in opening):
                lines.add(n)
        return sorted({line_hash(blocks[n].text) for n in lines})

    def _is_title(self, pointer: Pointer) -> bool:
        return self._directory.is_title(pointer.text, pointer.target)

    def _opens_a_chapter(self, key: str, content: Content, split: Split, first: str) -> bool:
        """A table of contents stands for its chapter as a whole. Its "Next" leads to its first entry."""
        resolve = self._resolve(key)
        return any(
            link.block in split.dropped
            and 0 < len(link.text) <= _MAX_NEXT
            and resolve(link.url) == first
            and not self._directory.is_name(link.text, first)
            for link in content.links
        )

    def _adds_nothing(self, block: Block, pointer: Pointer) -> bool:
        """Whether what stands beside the link is a date, a count or a quotation."""
        rest = block.text.replace(pointer.text, "", 1) if block.linked < len(block.text) else ""
        return _is_date_or_count(rest) or not letters(rest) or self._has(pointer.target, rest)

    def _has(self, key: str, text: str) -> bool:
        """In pieces, since an excerpt is cut short and ends in "Read more"."""
        self.quoted.add(key)
        whole, line = self._text_of(key), letters(text)
        if len(line) < 2 * _PIECE:
            return line in whole
        starts = range(0, len(line) - _PIECE + 1, max(_PIECE // 2, len(line) // _PIECES))
        missing = (start for start in starts if line[start : start + _PIECE] not in whole)
        too_many = len(starts) - math.ceil(_FOUND * len(starts)) + 1
        return len(list(itertools.islice(missing, too_many))) < too_many  # a miss reads the whole text

    def _read(self, key: str) -> str:
        if (text := self._lent.get(key)) is None:
            content, split = self._load(key)
            in_entries = self._entries(key, content, split, pointing(content, split.dropped)).headlines
            outside = [n for n in range(len(content.blocks)) if n not in in_entries]
            outside.sort(key=split.dropped.__contains__)  # a menu may be long
            whole = " ".join([content.title, content.description, *(content.blocks[n].text for n in outside)])
            text = self._lent[key] = letters(whole[:MAX_LENT])
        return text


def _could_be_a_list(blocks: list[Block], dropped: Container[int], in_entries: Collection[int]) -> bool:
    most = sum([len(blocks[n].text) for n in in_entries])
    own = (block for n, block in enumerate(blocks) if n not in dropped and n not in in_entries)
    return all(most >= weight for weight in itertools.accumulate(map(_weight, own)))


def _weight(own: Block) -> float:
    """How much borrowed text a line outweighs."""
    length = len(own.text) - own.linked
    if not length or own.kind[0] == "h" or _is_date_or_count(own.text):
        return 0
    return length * (2 if length >= PARAGRAPH else 0.5)


def _is_date_or_count(text: str) -> bool:
    return len(text) <= _MAX_DATE and bool(YEAR.search(text) or _COUNT.fullmatch(text))
