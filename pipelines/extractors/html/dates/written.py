"""Dates in plain words, such as "This page was last edited on 3 May 2021", near the page's heading or its end."""

import itertools
import re
from collections.abc import Iterator

from catalog.content import Block, Content
from pipelines.extractors.html.dates import cues
from pipelines.extractors.html.dates.cues import Role
from pipelines.extractors.written_dates import YEAR, find_date

TOP_BLOCKS = 8
END_BLOCKS = 30  # that are not links
MAX_LINE = 600  # A footer may be one block.
REACH = 70  # characters between a label and the end of its date
FIRST_YEAR = 1991  # What was "created" or "published" before the web is what the page tells of.

_BYLINE_NAME = re.compile(r"meta|byline|date")
_GOES_ON = re.compile(r"\d{4},?(?: [^\W\d]+,?){8}")  # The date only opens a sentence.
_SHORT_LINE = 80


def written_dates(content: Content) -> dict[Role, str]:
    blocks = content.blocks
    top = _own_heading(content)
    home = blocks[top].container.split("/") if top >= 0 else []
    unlinked = (n for n in reversed(range(len(blocks))) if blocks[n].linked < len(blocks[n].text))
    near_top = range(max(top - 2, 0), min(top + 1 + TOP_BLOCKS, len(blocks)))
    found = []
    for position in sorted({*near_top, *itertools.islice(unlinked, END_BLOCKS)}):
        block = blocks[position]
        if len(block.text) > MAX_LINE or block.kind in ("code", "alt") or not YEAR.search(block.text):
            continue
        # What holds the heading too describes the whole page.
        steps = [step for step, shared in itertools.zip_longest(block.container.split("/"), home) if step != shared]
        place = " ".join(filter(None, steps)).lower()
        ends_page = "footer" in place and "article" not in place
        if cues.FOREIGN_NAME.search(place) or (not ends_page and _is_in_teaser(blocks, position, top)):
            continue
        previous = blocks[position - 1].text if position else ""
        names = f"{block.ids.lower()} {place.rpartition(' ')[2]}"
        for role, text in _labelled(block, previous, names, abs(position - top) <= 3):
            day = find_date(text, content.language)
            is_clock = role is Role.UNLABELLED and day == cues.today()
            if day and day.year >= FIRST_YEAR and cues.has_come(day) and not is_clock:
                found.append((role, day.isoformat()))
    return cues.agreed(found)


def _own_heading(content: Content) -> int:
    """Its position, or -1."""
    for position, block in enumerate(content.blocks):
        if block.kind == "h1" and block.linked < len(block.text):
            return position
        if block.kind == "h2" and content.title.startswith(block.text):
            return position
    return -1


def _is_in_teaser(blocks: list[Block], position: int, top: int) -> bool:
    """A heading just above it leads to another page."""
    above = (blocks[n] for n in range(position - 1, max(position - 5, top, -1), -1))
    heading = next((block for block in above if block.kind[0] == "h"), None)
    return heading is not None and heading.linked >= len(heading.text)


def _labelled(block: Block, previous: str, names: str, beside_heading: bool) -> Iterator[tuple[Role, str]]:
    """Each piece of the text that should hold a date, and what that date is."""
    text = block.text
    if len(previous) <= 30 and len(text) <= 40 and not YEAR.search(previous) and cues.labels(previous):
        text = f"{previous} {text}"  # a term and its definition, or two cells
    labels = cues.labels(text)
    for (role, start), (_, end) in itertools.pairwise([*labels, (None, len(text))]):
        piece = text[start : min(end, start + REACH)]
        # German, Turkish and Japanese put the verb after the date.
        ends_sentence = len(labels) == 1 and not YEAR.search(piece) and len(text) - start < 30
        if role and not _GOES_ON.search(text, start, end):
            yield role, text[max(start - REACH, 0) : start] if ends_sentence else piece
    if not labels and len(text) <= 2 * _SHORT_LINE and (role := cues.role_of_names(names)):
        yield role, text
    elif not labels and beside_heading and len(text) <= _SHORT_LINE and _BYLINE_NAME.search(names):
        yield Role.UNLABELLED, text
