"""A page's text, cut along its sections into passages that a model can read whole."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import msgspec
import regex

SOURCE = ("title", "text", "places")
SIZE = 600  # characters: about a hundred words
SMALL = 150  # a passage that is smaller runs on past an anchor or a definition
MAX_NAME = 200  # characters of a title or a heading that are read with each passage
MAX_TEXT = 2_000_000  # characters of a page
ALL_UP_TO = 16  # passages. A sample of a longer page has a number that grows with the root of its length

QUESTION_END = regex.compile(r"[?？؟][\s\"”’)]*$")
_ABBREVIATION = r"\b(?:\p{L}|Dr|Mrs?|Ms|Prof|St|vs)\."
_SENTENCE_END = regex.compile(
    rf"(?<=[.!?؟।][\"”’)]?)(?<!{_ABBREVIATION}) (?![\p{{Ll}}\d])|(?<=[。！？])(?![”」』）])|\n"
)
_DENSE = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}]+")  # a character says what three letters do

Span = tuple[int, int]


class Passage(msgspec.Struct, frozen=True):
    start: int  # in the page's text. The title alone is the passage from 0 to 0
    end: int
    text: str  # what the model reads: the title, the heading and that stretch


def passages(page: Mapping[str, Any], *, whole: bool) -> list[Passage]:
    """Of a generation's document, in the order of its text. Unless it is read `whole`, a long page is sampled."""
    title, text = page["title"][:MAX_NAME], page["text"][:MAX_TEXT]
    found: list[tuple[int, Passage]] = []
    for heading, start, end, stops in _sections(text, page.get("places", [])):
        for place, (first, last) in enumerate(_packed(text, start, end, stops)):
            lines = [line for line in text[first:last].split("\n") if line not in (title, heading)]
            if lines:
                found.append((place, Passage(first, last, "\n".join([name_of(title, heading), " ".join(lines)]))))
    return [Passage(0, 0, title), *([passage for _, passage in found] if whole else _chosen(found))]


def name_of(title: str, heading: str) -> str:
    """What a model reads before a stretch of text."""
    return title[:MAX_NAME] if heading in title else f"{title[:MAX_NAME]}: {heading[:MAX_NAME]}"


def sentences(text: str, start: int, end: int) -> Iterator[Span]:
    """One that is longer than a passage comes in pieces."""
    for gap in [*(match.span() for match in _SENTENCE_END.finditer(text, start, end)), (end, end)]:
        while start < gap[0]:
            stop = gap[0]
            if (size := _size(sample := text[start : min(stop, start + SIZE + 1)])) > SIZE:
                room = len(sample) * SIZE // size
                stop = max(text.rfind(" ", start + room // 2, start + room), 0) or start + room
            yield start, stop
            start = stop + (text[stop : stop + 1] == " ")
        start = gap[1]


def _size(text: str) -> int:
    return len(text) if text.isascii() else len(text) + 2 * sum(map(len, _DENSE.findall(text)))


def _sections(text: str, places: Sequence[Sequence[Any]]) -> Iterator[tuple[str, int, int, set[int]]]:
    """Each heading, the stretch under it, and where in that an anchor or a definition starts."""
    starts = [0, *(match.end() for match in regex.finditer("\n", text))]
    heading, start, stops = "", 0, set[int]()
    for line, _, *named in (place for place in places if place[0] < len(starts)):
        if named:
            yield heading, start, max(start, starts[line] - 1), stops
            heading, start, stops = named[0][:MAX_NAME], starts[line], set()
        stops.add(starts[line])
    yield heading, start, len(text), stops


def _packed(text: str, start: int, end: int, stops: set[int]) -> Iterator[Span]:
    """Whole sentences, in passages of about one size."""
    total = _size(text[start:end])
    enough = total / math.ceil(total / SIZE or 1)
    first, last, size = start, start, 0
    for begins, ends in sentences(text, start, end):
        more = _size(text[begins:ends]) + 1
        if size > SMALL and (begins in stops or size + more / 2 > enough):
            yield first, last
            first, size = begins, 0
        last, size = ends, size + more
    if size:
        yield first, last


def _chosen(found: list[tuple[int, Passage]]) -> list[Passage]:
    """Of too many: the start of the page, then the start of each section, then others at even steps."""
    most = round(math.sqrt(ALL_UP_TO * len(found)))
    chosen: list[Passage] = []
    for tier in (
        [passage for _, passage in found[:2]],
        [passage for place, passage in found[2:] if not place],
        [passage for place, passage in found[2:] if place],
    ):
        count = min(len(tier), most - len(chosen))
        chosen += [tier[step * len(tier) // count] for step in range(count)]
    return sorted(chosen, key=lambda passage: passage.start)
