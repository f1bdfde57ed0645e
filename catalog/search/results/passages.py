"""The passage of a page that answers a query best.

The whole text is only ever scanned as bytes, which is quick. That gives each passage the
most that it could score, and words are told apart only in the few passages that could win.
"""

import itertools
import string
from collections import defaultdict
from collections.abc import Container, Iterator, Sequence

import msgspec
import regex

from catalog.language import words
from catalog.search.results.marking import OTHER_FORM, Mark, Marker, Needle

MAX_PASSAGE = 1000
SHORT = 60  # a line this short names something, or is a scrap of a list
CLOSE = 120  # characters within which words belong together
TRIES, DESPERATE_TRIES = 8, 300
# The hits of one search share these equally. A query of a few words seldom reaches them.
MAX_SIGHTINGS = 20_000  # lines that are looked at, each counted for every term in it
MAX_SCANNED = 60_000_000  # bytes that are searched for one term after another
MAX_MARKING = 60_000  # characters in which words are told apart; each mark counts as MARK_COST more
MARK_COST = 15
MIN_SCANS, DESPERATE_SCANS = 8, 64  # however long the page

_ASCII = bytes(range(128))
_PUNCTUATION = string.punctuation.replace("+", "").replace("#", "").encode()
_TO_SPACES = bytes.maketrans(_PUNCTUATION, b" " * len(_PUNCTUATION))
_KEPT = regex.compile(r"[\p{L}\p{N}\p{M}\U0001f300-\U0001faff＋＃]")
_LAST_BREAK = regex.compile(r"(?r)[.!?] |[。！？]")


class Passage(msgspec.Struct):
    line: int  # of the page's text
    text: str
    marks: list[Mark]
    following: list[str]  # the next few passages


def best_passage(text: str, title: str, named_lines: Container[int], marker: Marker) -> Passage | None:
    """`named_lines` are those at which an anchor, a heading or a definition starts."""
    pieces = text.split("\n")
    lines: Sequence[int] = range(len(pieces))
    if max(map(len, pieces)) > MAX_PASSAGE:
        cut = [(line, piece) for line, whole in enumerate(pieces) for piece in _cut(whole)]
        lines, pieces = [line for line, _ in cut], [piece for _, piece in cut]
        text = "\n".join(pieces)
    ceilings = _ceilings(_fold(text), marker.needles, marker.hits)
    worth = {place: _worth(pieces[place], title, lines[place] in named_lines) for place in ceilings}
    best, best_score, room = None, 0.0, MAX_MARKING / marker.hits
    for tried, place in enumerate(sorted(ceilings, key=lambda place: (-ceilings[place] * worth[place], place))):
        if best_score >= ceilings[place] * worth[place] - 1e-9 or tried >= (TRIES if best else DESPERATE_TRIES):
            break
        if room <= (0 if best else -2 * MAX_PASSAGE):
            break
        marks = marker.marks(pieces[place])
        room -= len(pieces[place]) + MARK_COST * len(marks)
        if (score := densest(marks)[0] * worth[place]) > best_score:
            best, best_score = Passage(lines[place], pieces[place], marks, pieces[place + 1 : place + 6]), score
    return best


def densest(marks: list[Mark]) -> tuple[float, int, int]:
    """The weight, start and end of the stretch that holds the most of the query."""
    best = (0.0, 0, 0)
    for place, first in enumerate(marks):
        weights: dict[int, float] = {}
        end = first.end
        for mark in marks[place : place + 40]:
            if mark.start - first.start > CLOSE:
                break
            if mark.weight > weights.get(mark.term, 0):
                weights[mark.term], end = mark.weight, max(end, mark.end)
        if (total := sum(weights.values())) > best[0]:
            best = (total, first.start, end)
    return best


def _worth(piece: str, title: str, named: bool) -> float:
    """A heading or a definition leads to the very place, and a sentence reads better than a scrap."""
    if len(piece) < 2 * SHORT and piece in title and not (named and len(piece) < len(title) / 2):
        return 0.7  # the result shows the title already
    if named and len(piece) < 3 * SHORT:
        return 1.1 + 0.2 * SHORT / (SHORT + len(piece))
    return 1 if piece.endswith((".", "。")) else 0.9 if len(piece) > SHORT else 0.85


def _ceilings(folded: bytes, needles: Sequence[Needle], hits: int) -> dict[int, float]:
    """For each line that may hold a term, about the most that it could score.

    Of many terms, a common one counts only in its first lines, and the lightest only if the others are absent.
    """
    closed_up = folded.translate(None, _PUNCTUATION)
    opened = folded.translate(_TO_SPACES).split(b"\n")
    by_term: dict[int, dict[int, float]] = defaultdict(dict)
    room, scans = MAX_SIGHTINGS // hits, max(MIN_SCANS, MAX_SCANNED // hits // (len(folded) + 1))
    for scanned, needle in enumerate(needles):
        if scanned >= (scans if any(by_term.values()) else max(scans, DESPERATE_SCANS)):
            break
        found, most = by_term[needle.term], max(2, room // (min(len(needles), scans) - scanned % scans))
        whole, spaced = needle.letters.encode(), " ".join(needle.parts).replace(".", "").encode()
        alone = b" %b " % spaced
        scanned_text = closed_up.replace(b" ", b"") if needle.is_code else closed_up
        for key in {needle.root.encode() or whole, spaced if len(needle.parts) > 1 else b""} - {b""}:
            for place in itertools.islice(_lines_with(key, scanned_text), most):
                room -= 1
                share = _share(b" %b " % opened[place], alone, key)
                found[place] = max(found.get(place, 0), needle.weight * share)
    ceilings: dict[int, float] = defaultdict(float)
    for found in by_term.values():
        for place, weight in found.items():
            ceilings[place] += weight
    return ceilings


def _lines_with(key: bytes, text: bytes) -> Iterator[int]:
    line = start = 0
    while start >= 0 and (found := text.find(key, start)) >= 0:
        line += text.count(b"\n", start, found)
        yield line
        start = text.find(b"\n", found)


def _share(line: bytes, alone: bytes, key: bytes) -> float:
    if line.find(alone) >= 0:
        return 1
    # The shorter the key, the likelier it is to be part of some other word.
    return OTHER_FORM if len(key) > 5 else 0.6 if line.find(b" " + key) >= 0 else 0.4


def _fold(text: str) -> bytes:
    """Line for line, with ASCII's punctuation as the only kind."""
    data = text.encode(errors="replace")
    for character in set(data.translate(None, _ASCII).decode()):
        if (folded := words.fold_character(character) if _KEPT.match(character) else ".") != character:
            data = data.replace(character.encode(), folded.encode())
    return data.lower()


def _cut(line: str) -> Iterator[str]:
    """A long line in pieces that end with a sentence, or else with a word."""
    start = 0
    while len(line) - start > MAX_PASSAGE:
        earliest, latest = start + MAX_PASSAGE // 2, start + MAX_PASSAGE
        sentence = _LAST_BREAK.search(line, earliest, latest)
        end = sentence.end() if sentence else line.rfind(" ", start, latest) + 1 or latest
        yield line[start:end].rstrip()
        start = end
    yield line[start:]
