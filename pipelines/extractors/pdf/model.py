"""What a PDF library hands over."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

BROKEN_WORD = "\ufffe"  # stands for a hyphen and the line break after it
STAMP_CHARACTERS = 200  # A scan may carry this much real text: a page number, a scanner's advertisement.
NEEDS_PASSWORD = "It is a PDF that needs a password. Publish a copy without one to have it searched."

_HYPHENATED = re.compile(r"(?<=[^\W\d_])-\n(?=\w)")


class Line(NamedTuple):
    text: str  # empty between two paragraphs
    size: float = 0  # of the type, in points; 0 if unknown


def lines_of(text: str) -> list[Line]:
    """For text that does not tell which of its hyphens break a word."""
    return [Line(line) for line in _HYPHENATED.sub(BROKEN_WORD, text).splitlines()]


@dataclass(slots=True)
class Page:
    lines: list[Line] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)  # comments, and what was typed into a form
    scanned: bool = False
    damaged: bool = False
    has_files: bool = False  # pinned to it


@dataclass(slots=True)
class Pdf:
    pages: list[Page]
    info: dict[str, str]
    language: str = ""
    bookmarks: set[str] = field(default_factory=set)
