"""A link to a spot in a page: the nearest anchor above it, and a text fragment that names the words at the spot.

A browser that does not find the words goes to the anchor. Every `page` here is one `as_shown`.
"""

import bisect
import itertools
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple
from urllib.parse import quote

from catalog.language import words
from catalog.search.results.pieces import pieces_of
from sites.urls.routes import link_to

NEAR = 300  # characters after an anchor, or the page's top, that are in view with it
FEW, MANY = 4, 12  # words; the more there are, the likelier the page breaks a line or has a picture among them
REACH = 200  # characters on each side of the spot from which words are taken

# A browser matches whole words. Where a script has no spaces, only punctuation surely ends one.
_WORD = re.compile(rf"[^\s{words.CLAUSE_ENDS}]+")
_GAP = "…"  # stands for text that must not be quoted


class Place(NamedTuple):
    """A line of the text, with the nearest anchor and heading."""

    line: int
    anchor: str = ""
    heading: str = ""
    has_anchor: bool = False  # of its own


def place_at(page: Mapping[str, Any], line: int) -> Place:
    places = page.get("places", [])
    if not (above := places[: bisect.bisect(places, line, key=lambda place: place[0])]):
        return Place(line)
    start, anchor, *_ = above[-1]
    heading = next((place[2] for place in reversed(above) if len(place) > 2), "")
    return Place(line, anchor, heading, start == line and anchor != (above[-2][1] if len(above) > 1 else ""))


def heading_places(page: Mapping[str, Any]) -> dict[str, Place]:
    """Where each heading first stands."""
    found: dict[str, Place] = {}
    places: list[list[Any]] = [[0, ""], *page.get("places", [])]
    for previous, (line, anchor, *heading) in itertools.pairwise(places):
        if heading:
            found.setdefault(heading[0], Place(line, anchor, heading[0], anchor != previous[1]))
    return found


def heading_link(page: Mapping[str, Any], lines: Sequence[str], place: Place) -> str:
    """The words after a heading tell it from a mention of it."""
    if place.has_anchor or not place.line or not _may_name_words(page):
        return _link(page["url"], place.anchor)
    return _link(page["url"], place.anchor, _fragment(lines[place.line : place.line + 2], 0, lambda sought: False))


def passage_link(page: Mapping[str, Any], place: Place, passage: str, at: int) -> str:
    """To the character `at` of a passage, which is all or part of the place's line."""
    text = "\n".join(filter(None, (page["text"], page.get("comments"))))
    pieces = pieces_of(text)
    start = pieces.start_of(place.line)
    lines = text[start : pieces.start_of(place.line + 2)].split("\n")[:2]
    at += lines[0].find(passage)
    in_view = place.has_anchor and at < NEAR if place.anchor else start + at < NEAR
    if in_view or not _may_name_words(page):
        return _link(page["url"], place.anchor)

    def is_said_above(small: str) -> bool:
        return pieces.may_say_above(place.line, small) and small in text[:start].replace("\n", " ").lower()

    return _link(page["url"], place.anchor, _fragment(lines, at, is_said_above))


def _may_name_words(page: Mapping[str, Any]) -> bool:
    """Under max-snippet, they would be quoted on top of the snippet."""
    return page.get("type") == "html" and not page.get("max_snippet")


def _link(url: str, anchor: str, fragment: str = "") -> str:
    directive = f":~:text={fragment}" if fragment else ""
    link = link_to(url, anchor)
    return f"{link}#{directive}" if directive and "#" not in link else link + directive


def _fragment(lines: Sequence[str], at: int, is_said_above: Callable[[str], bool]) -> str:
    """A few words from `at` in the first line, and as many around them as it takes: browsers go to the first match."""
    text, following = [*lines, "", ""][:2]
    spans = _words_around(text, at)
    here = next((place for place, (_, end) in enumerate(spans) if end > at), None)
    if here is None or spans[here][0] > at:
        return ""
    for count in (FEW, MANY):
        first = max(0, min(here, len(spans) - count))
        start, end = spans[first][0], spans[first : first + count][-1][1]
        after = _words_around(following, 0)[:count] if end == len(text) and len(spans) < count else []
        suffix = following[: after[-1][1]] if after else ""
        sought = f"{text[start:end]} {suffix}".strip().lower()
        if not is_said_above(sought) and sought not in text[: end - 1].lower():
            return _escaped(text[start:end]) + (f",-{_escaped(suffix)}" if suffix else "")
    return ""


def _words_around(text: str, at: int) -> list[tuple[int, int]]:
    """The spans of the whole words within reach that no gap parts from `at`."""
    start, end = max(0, at - REACH), at + REACH
    start = text.rfind(_GAP, start, at) + 1 or start
    end = gap if (gap := text.find(_GAP, at, end)) >= 0 else end
    spans = [match.span() for match in _WORD.finditer(text, max(0, start - 1), end + 1)]
    return [span for span in spans if start <= span[0] and span[1] <= end]


def _escaped(text: str) -> str:
    return quote(text, safe="", errors="replace").replace("-", "%2D")
