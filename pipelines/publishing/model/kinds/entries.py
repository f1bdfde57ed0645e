"""Finds the parts of a page that present other pages. This is told by their shape, without reading those pages."""

import functools
import re
from collections import defaultdict
from collections.abc import Callable, Container, Iterator
from typing import NamedTuple

from catalog.content import Block, Content, Link
from pipelines.publishing.model.kinds.names import Directory
from pipelines.publishing.model.template.places import shared_steps

Resolve = Callable[[str], str | None]
ResolveFor = Callable[[str], Resolve]  # for the links of one page, which lead only to pages that its visitors may see

# A line of this many characters may be an excerpt.
PROSE = 40
# A date, an author and a picture may stand between a headline and its excerpt.
_REACH = 6
# An entry may open with several links, such as its picture, its title and its author.
_MAX_OVERLAP = 4

_MARKS = re.compile(r"[#.:][^/]*")
_FIRST_CLASS = re.compile(r"\.[^.:\d]*")
_TITLE_CLASS = re.compile(r"\.[^./]*(?:title|headline)[^/]*$")


class Pointer(NamedTuple):
    """A line that stands for another page: it is a link, begins with one, or is that page's title."""

    target: str
    text: str


class Entries(NamedTuple):
    pointers: dict[int, Pointer]  # by position in the page's blocks
    headlines: dict[int, list[int]]  # for each block in an entry, the pointers that open it


def entries_of(
    key: str, blocks: list[Block], links: list[Link], dropped: Container[int], resolve: Resolve, directory: Directory
) -> Entries:
    """`links` are the page's `pointing` ones."""
    pointers = _pointers(key, blocks, links, dropped, resolve, directory)
    by_shape: dict[tuple[str, str], list[int]] = defaultdict(list)
    for n in sorted(pointers):
        by_shape[blocks[n].kind, _shape(blocks[n].container)].append(n)
    spans: list[tuple[int, int, str]] = []
    for alike in by_shape.values():
        found = [
            (start, end, around)
            for start, end in zip(alike, [*alike[1:], len(blocks)], strict=True)
            if end > start + 1 and (around := _around(blocks, start, end, dropped, pointers)) is not None
        ]
        # One plain link above a text is as likely to be the category of an article.
        if len(found) > 1 or (found and is_headline(blocks[found[0][0]])):
            spans += found
    spans.sort()
    headlines: dict[int, list[int]] = defaultdict(list)
    for place, (start, end, around) in enumerate(spans):
        if place + _MAX_OVERLAP < len(spans):
            end = min(end, spans[place + _MAX_OVERLAP][0])
        for n in _inside(blocks, start, end, around):
            if n not in dropped:
                headlines[n].append(start)
    return Entries(pointers, headlines)


def pointing(content: Content, dropped: Container[int]) -> list[Link]:
    """The links that are most of their line, or at one end of it."""
    blocks = content.blocks
    lines = [(link, blocks[link.block].text) for link in content.links if link.block >= 0 and link.block not in dropped]
    return [
        link
        for link, text in lines
        if 2 * len(link.text) >= len(text) or text.startswith(link.text) or text.endswith(link.text)
    ]


def _pointers(
    key: str, blocks: list[Block], links: list[Link], dropped: Container[int], resolve: Resolve, directory: Directory
) -> dict[int, Pointer]:
    pointers: dict[int, Pointer] = {}
    targets = {url: resolve(url) for url in {link.url for link in links}}
    for link in links:
        if (n := link.block) in pointers or (target := targets[link.url]) is None or target == key:
            continue
        text = blocks[n].text
        stands_alone = 2 * len(link.text) >= len(text) or text.startswith(link.text)
        # "Read more" leads to the page that the heading above it names.
        if not link.fragment and (above := _plain_heading_above(blocks, n)) is not None:
            heading = blocks[above].text
            if above not in dropped and directory.pages[target].name == heading != directory.pages[key].name:
                pointers[above] = Pointer(target, heading)
        if len(link.text) > len(text):
            n = _headline_of_a_card(blocks, n, len(link.text))
            pointers[n] = Pointer(target, blocks[n].text)
        elif stands_alone:
            pointers[n] = Pointer(target, link.text)
    return pointers


def _headline_of_a_card(blocks: list[Block], start: int, length: int) -> int:
    """One link of this length holds a picture, a title and an excerpt."""
    for n in range(start, min(len(blocks), start + _REACH)):
        if length <= 0 or not blocks[n].linked:
            break
        if is_headline(blocks[n]):
            return n
        length -= len(blocks[n].text) + 1
    return start + (blocks[start].kind == "alt" and start + 1 < len(blocks))


def _plain_heading_above(blocks: list[Block], position: int) -> int | None:
    heading = blocks[position].heading
    for n in range(position - 1, max(-1, position - 1 - _REACH), -1):
        if blocks[n].text == heading:
            return None if blocks[n].linked else n
    return None


def _around(blocks: list[Block], start: int, end: int, dropped: Container[int], pointers: Container[int]) -> str | None:
    """The container of a pointer and of the prose that follows it, or None if none does."""
    for n in range(start + 1, min(end, start + 1 + _REACH)):
        if _is_top_heading(blocks[n]):
            break
        if len(blocks[n].text) >= PROSE and n not in pointers and n not in dropped:
            steps = blocks[start].container.split("/")
            return "/".join(steps[: shared_steps([steps, blocks[n].container.split("/")])])
    return None


def _inside(blocks: list[Block], start: int, end: int, around: str) -> Iterator[int]:
    for n in range(start + 1, end):
        if _is_top_heading(blocks[n]) or (around and not f"{blocks[n].container}/".startswith(f"{around}/")):
            return
        yield n


def _is_top_heading(block: Block) -> bool:
    return block.kind == "h1" and not block.linked


def is_headline(block: Block) -> bool:
    return block.kind[0] == "h" or _TITLE_CLASS.search(block.container) is not None


@functools.lru_cache(maxsize=4096)
def _shape(container: str) -> str:
    """The same for the entries of one list, whose ids and further classes differ."""
    styled = _FIRST_CLASS.search(container.rpartition("/")[2])
    return _MARKS.sub("", container) + (styled[0] if styled else "")
