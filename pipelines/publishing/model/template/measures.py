"""Measures what each container of a sampled page holds."""

from collections.abc import Container
from dataclasses import dataclass, field
from itertools import groupby

from pipelines.publishing.model.template.lines import RECURRING, Lines
from pipelines.publishing.model.template.places import Place, Places
from pipelines.publishing.model.template.sample import Sketch

# In the contest for a page's main part, link text counts for less than plain text.
_LINK_WEIGHT = 0.3


@dataclass(slots=True)
class Tally:
    """The text of one place on one page, in characters. Each character is linked, repeated or own."""

    chars: int = 0
    linked: int = 0
    own: int = 0
    fixed: int = 0  # in lines that nearly every page has
    rare: int = 0  # in lines that do not recur
    weight: float = 0  # each line's length, divided among the pages that have it
    first: int = 1 << 30  # positions of blocks
    last: int = -1
    first_own: int = 1 << 30
    last_own: int = -1
    loose_own: int = 0  # not in any container below this one
    heading: bool = False  # whether the page's own top heading is here or below
    children: dict[str, "Tally"] = field(default_factory=dict)


@dataclass(slots=True)
class PageTally:
    body: Tally
    hashes: list[int]


def tally_page(page: Sketch, lines: Lines, titles: Container[int], places: Places) -> PageTally:
    counts = list(map(lines.pages_with.__getitem__, page.hashes))
    weights = [length / count for length, count in zip(page.lengths, counts, strict=True)]
    # A page that exists in several versions repeats its own text in each. Its weightiest line shows how many there are.
    repeated_from = RECURRING * counts[weights.index(max(weights))]
    fixed = lines.fixed(page.edition)

    body = Tally()
    tallies: dict[Place, Tally] = {(): body}
    for container, positions in groupby(range(len(counts)), page.containers.__getitem__):
        tally = _tally_at(places.of(container), tallies)
        for n in positions:
            length, linked, line = page.lengths[n], page.linked[n], page.hashes[n]
            tally.chars += length
            tally.linked += linked
            tally.weight += weights[n] - (1 - _LINK_WEIGHT) * linked / counts[n]
            if counts[n] < RECURRING:
                tally.rare += length
            if line in fixed:
                tally.fixed += length
            elif counts[n] < repeated_from and length > linked and (line not in titles or n in page.top_headings):
                tally.own += length - linked
                tally.heading |= n in page.top_headings
                tally.last_own = n
                if n < tally.first_own:
                    tally.first_own = n
            if n < tally.first:
                tally.first = n
        tally.last = n
        tally.loose_own = tally.own
    # A place was entered after the one around it, so this adds up from the leaves.
    for place, tally in reversed(tallies.items()):
        if place:
            _add(tallies[place[:-1]], tally)
    return PageTally(body, page.hashes)


def _tally_at(place: Place, tallies: dict[Place, Tally]) -> Tally:
    if (tally := tallies.get(place)) is None:
        tally = _tally_at(place[:-1], tallies).children[place[-1]] = Tally()
        tallies[place] = tally
    return tally


def _add(outer: Tally, inner: Tally) -> None:
    outer.chars += inner.chars
    outer.linked += inner.linked
    outer.own += inner.own
    outer.heading |= inner.heading
    outer.rare += inner.rare
    outer.fixed += inner.fixed
    outer.weight += inner.weight
    outer.first = min(outer.first, inner.first)
    outer.last = max(outer.last, inner.last)
    outer.first_own = min(outer.first_own, inner.first_own)
    outer.last_own = max(outer.last_own, inner.last_own)
