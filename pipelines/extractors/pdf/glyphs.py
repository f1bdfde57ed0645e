"""Mends the words that only the places of their glyphs give away.

A PDF says where each glyph is drawn, not which belong together. Asking for a place is slow, so patterns in the text
choose the few glyphs that are worth it.
"""

import re
import statistics
import unicodedata
from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import NamedTuple

from pipelines.extractors.typography import LOWERED, RAISED, spells_words

ACCENT_REACH = 150  # characters: an accent that is drawn on its own may be reported anywhere in its line

_COMBINING = dict(
    zip(
        "`ˋ´ˊ^ˆ~˜¯ˉ˘˙¨˚˝ˇ¸˛",
        "\u0300\u0300\u0301\u0301\u0302\u0302\u0303\u0303\u0304\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327\u0328",
        strict=True,
    )
)
_ACCENT = re.compile(f"[{re.escape(''.join(_COMBINING))}]")
_DOTTED = {"ı": "i", "ȷ": "j"}
# Kerning keeps some pairs of spaced letters together.
_SPACED = re.compile(r"(?<!\S)\w\w?(?: +\w\w?\b){3,}")
_PIECE = re.compile(r"\w+")
_NUMBER = re.compile(r"\d+")
_LETTERED_NOTE = re.compile(r"\n([a-h]) ?(?=[A-Z])")


class Box(NamedTuple):
    """The room that a glyph takes in its line."""

    left: float
    bottom: float
    right: float
    top: float

    @property
    def height(self) -> float:
        return self.top - self.bottom


Boxes = Callable[[int], Box]  # by position in the text
Edits = dict[int, str]  # what stands in place of the character at a position


def edits(text: str, box: Boxes) -> Edits:
    found = _place_accents(text, box)
    found.update((position, "") for position in _spaces_within_words(text, box))
    for position in _raised(text, box):
        found[position] = RAISED + found.get(position, text[position]) + LOWERED
    return found


def _place_accents(text: str, box: Boxes) -> Edits:
    """TeX and older typesetters draw an accent and its letter one over the other. One that stands alone stays."""
    found: Edits = {}
    for accent in _ACCENT.finditer(text):
        at = accent.start()
        left, bottom, right, top = box(at)
        x, y = (left + right) / 2, (bottom + top) / 2
        # Program code is full of those that are on the keyboard.
        for position in _outwards(at, 2 if accent[0].isascii() else ACCENT_REACH):
            if not 0 <= position < len(text) or not text[position].isalpha() or text[position] in _COMBINING:
                continue
            below = box(position)
            if below.left < x < below.right and below.bottom < y < below.top:
                letter = found.get(position) or _DOTTED.get(text[position], text[position])
                found[position], found[at] = unicodedata.normalize("NFC", letter + _COMBINING[accent[0]]), ""
                if abs(position - at) == 2 and text[between := (position + at) // 2] == " ":
                    found[between] = ""
                break
    return found


def _outwards(start: int, reach: int) -> Iterator[int]:
    for distance in range(1, reach + 1):
        yield from (start + distance, start - distance)


def _spaces_within_words(text: str, box: Boxes) -> Iterator[int]:
    """In spaced type the gaps between letters are alike, and those between words are wider."""
    for run in _SPACED.finditer(text):
        pieces = list(_PIECE.finditer(text, *run.span()))
        if not spells_words([piece[0] for piece in pieces]):
            continue
        spaces = [range(one.end(), other.start()) for one, other in pairwise(pieces)]
        gaps = [box(space.stop).left - box(space.start - 1).right for space in spaces]
        usual, height = statistics.median_low(gaps), box(run.start()).height
        if 0 < usual < 0.8 * height:  # Columns of a table stand further apart.
            for space, gap in zip(spaces, gaps, strict=True):
                if gap < usual + 0.13 * height:
                    yield from space


def _raised(text: str, box: Boxes) -> Iterator[int]:
    """Numbers that touch a word, and the letters that a note on the page begins with, if they are superscript."""

    def stands_above(position: int, neighbour: int) -> bool:
        mark, word = box(position), box(neighbour)
        return mark.height < 0.9 * word.height and mark.bottom > word.bottom + 0.2 * word.height

    marks = list(_NUMBER.finditer(text))
    if letters := "".join(sorted(set(_LETTERED_NOTE.findall(text)))):
        marks += re.finditer(rf"(?<=\w)[{letters}]\b|(?<=\n)[{letters}](?=[A-Z])", text)
    for mark in marks:
        start, end = mark.span()
        if start and text[start - 1].isalpha():
            neighbour = start - 1
        elif text[end : end + 2].isalpha():
            neighbour = end
        else:
            continue
        if stands_above(start, neighbour):
            yield from range(start, end)
