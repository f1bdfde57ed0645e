"""The passage of a page that answers a query best.

The whole text is only ever scanned as bytes, which is quick. That gives each passage the
most that it could score, and words are told apart only in the few passages that could win.
"""

import heapq
import itertools
from collections.abc import Container, Iterator, Sequence

import msgspec

from catalog.search.results.marking import OTHER_FORM, Mark, Marker, Needle
from catalog.search.results.pieces import MAX_PASSAGE, Pieces, pieces_of

SHORT = 60  # a line this short names something, or is a scrap of a list
CLOSE = 120  # characters within which words belong together
TRIES, DESPERATE_TRIES = 8, 300
SURE_WORTH, MOST_WORTH = 0.7, 1.3  # the range of `_worth`
MAX_RIVALS = 100  # lines that are quicker to look at than the whole text
# The hits of one search share these equally. A query of a few words seldom reaches them.
MAX_SIGHTINGS = 20_000  # lines that are looked at, each counted for every term in it
MAX_SCANNED = 60_000_000  # bytes that are searched for one term after another
MAX_MARKING = 60_000  # characters in which words are told apart; each mark counts as MARK_COST more
MARK_COST = 15
MIN_SCANS, DESPERATE_SCANS = 8, 64  # however long the page


class Passage(msgspec.Struct):
    line: int  # of the page's text
    text: str
    marks: list[Mark]
    following: list[str]  # the next few passages


def best_passage(text: str, title: str, named_lines: Container[int], marker: Marker) -> Passage | None:
    """`named_lines` are those at which an anchor, a heading or a definition starts."""
    pieces = pieces_of(text)
    ceilings = _ceilings(pieces, marker.needles, marker.hits)
    best, best_score, room = None, 0.0, MAX_MARKING / marker.hits
    for tried, (place, worth) in enumerate(_likeliest_first(pieces, ceilings, title, named_lines)):
        if best_score >= ceilings[place] * worth - 1e-9 or tried >= (TRIES if best else DESPERATE_TRIES):
            break
        if room <= (0 if best else -2 * MAX_PASSAGE):
            break
        marks = marker.marks(pieces[place])
        room -= len(pieces[place]) + MARK_COST * len(marks)
        if (score := densest(marks)[0] * worth) > best_score:
            following = [pieces[each] for each in range(place + 1, min(place + 6, len(pieces.lines)))]
            best, best_score = Passage(pieces.lines[place], pieces[place], marks, following), score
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


def _likeliest_first(
    pieces: Pieces, ceilings: dict[int, float], title: str, named_lines: Container[int]
) -> Iterator[tuple[int, float]]:
    """Places with their worth, which is worked out only for those that come near the top."""
    lines = pieces.lines
    queue = [(-most * (MOST_WORTH if lines[at] in named_lines else 1), at, 0.0) for at, most in ceilings.items()]
    heapq.heapify(queue)
    while queue:
        _, place, worth = heapq.heappop(queue)
        if worth:
            yield place, worth
        else:
            worth = _worth(pieces[place], title, lines[place] in named_lines)
            heapq.heappush(queue, (-ceilings[place] * worth, place, worth))


def _ceilings(pieces: Pieces, needles: Sequence[Needle], hits: int) -> dict[int, float]:
    """For each line that may hold a term and may win, about the most that it could score.

    Of many terms, a common one counts only in its first lines, and the lightest only if the others are absent.
    """
    room, scans = MAX_SIGHTINGS // hits, max(MIN_SCANS, MAX_SCANNED // hits // (len(pieces.text) + 1))
    # The lines with a word's root are those with most of its forms too.
    roots = {needle.term: needle.root for needle in needles if needle.root}
    needles = [each for each in needles if not (each.members and each.letters.startswith(roots.get(each.term, " ")))]
    unread = {needle.term: needle.weight for needle in reversed(needles)}
    ceilings: dict[int, float] = {}
    for term, its_needles in itertools.groupby(enumerate(needles), lambda each: each[1].term):
        found: dict[int, float] = {}
        rivals = _rivals(ceilings, sum(unread.values()))
        for scanned, needle in its_needles:
            if scanned >= (scans if ceilings or found else max(scans, DESPERATE_SCANS)):
                break
            most = max(2, room // (min(len(needles), scans) - scanned % scans))
            whole, spaced = needle.letters.encode(), " ".join(needle.parts).replace(".", "").encode()
            for key in {needle.root.encode() or whole, spaced if len(needle.parts) > 1 else b""} - {b""}:
                room -= len(places := pieces.holding(key, rivals, most, unspaced=needle.is_code))
                if places := [place for place in places if found.get(place, 0) < needle.weight]:
                    weights = _weights(pieces, places, key, spaced, needle.weight)
                    found |= {at: weight for at, weight in weights.items() if weight > found.get(at, 0)}
        del unread[term]
        for place, weight in found.items():
            ceilings[place] = ceilings.get(place, 0) + weight
    return ceilings


def _rivals(ceilings: dict[int, float], unread: float) -> list[int] | None:
    """The only places that the terms still to be read can make the best, once that is sure and they are few."""
    least = max(ceilings.values(), default=0) * SURE_WORTH / MOST_WORTH - unread
    rivals = [place for place, ceiling in ceilings.items() if ceiling >= least] if least > 0 else []
    return rivals if 0 < len(rivals) <= MAX_RIVALS else None


def _weights(pieces: Pieces, places: list[int], key: bytes, spaced: bytes, weight: float) -> dict[int, float]:
    """The shorter the key, the likelier it is to be part of some other word."""
    weights = dict.fromkeys(places, weight * (OTHER_FORM if len(key) > 5 else 0.4))
    alone = dict.fromkeys(pieces.saying(b" %b " % spaced, places), weight)
    if len(key) <= 5:
        weights |= dict.fromkeys(pieces.saying(b" " + key, weights.keys() - alone), weight * 0.6)
    return weights | alone
