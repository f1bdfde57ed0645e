"""Who types a page's title wants to know what the page is about, not where else it repeats those words."""

from collections.abc import Sequence
from typing import Any

import regex

from catalog.search.results.marking import Marker

MAX_LINES, MAX_CHARACTERS = 40, 6000  # within which a lead starts
MIN_SENTENCE = 20
PARAGRAPH = 120  # a line this long is prose however it ends

_PARTS = regex.compile(r" [-|–—·»:]+ |: | \(")
_NUMBERING = regex.compile(r"^(?:\w+ )?[\dA-Z][\d.]*\. ")
# A short word that is left unmarked is a stop word.
_WORD = regex.compile(r"\w{4,}|[\p{Han}\p{Hiragana}\p{Katakana}]{2,}")
_SENTENCE = regex.compile(r"[.!?:。！？؟।][\"”’»)]?(?:\[\d+\])*$|\p{Ll}[.!?] \p{Lu}")


def is_title(title: str, marker: Marker) -> bool:
    """Whether the query is all of the title, or of a part of it, such as that before the site's name."""
    terms = {needle.term for needle in marker.needles}
    for part in dict.fromkeys((title, *_PARTS.split(title, maxsplit=3))):
        if marks := marker.marks(part := _NUMBERING.sub("", part)):
            rest = list(part)
            for mark in marks:
                rest[mark.start : mark.end] = " " * (mark.end - mark.start)
            if terms == {mark.term for mark in marks} and not _WORD.search("".join(rest)):
                return True
    return False


def lead_of(text: str, title: str, places: Sequence[Sequence[Any]]) -> list[str]:
    """The first prose after the title, the byline and the table of contents, and what follows under its heading."""
    lines = text[:MAX_CHARACTERS].split("\n")[:MAX_LINES]
    headings = {place[0] for place in places[:MAX_LINES] if len(place) > 2 and lines[place[0] :][:1] == [place[2]]}
    summary = _PARTS.split(title, maxsplit=1)[0] + " — "  # as a reference page opens
    for n, line in enumerate(lines):
        is_prose = len(line) >= PARAGRAPH or (len(line) >= MIN_SENTENCE and _SENTENCE.search(line))
        if (is_prose or line.startswith(summary)) and n not in headings and line not in title:
            return lines[n : min((each for each in headings if each > n), default=len(lines))]
    return []
