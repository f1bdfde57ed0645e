"""Decides which places are template, from the page's body inwards.

Where one child holds nearly all of a place's own text, the place is layout, and the other children are template if
they recur and are mostly links or repeated text. Where the own text is spread out, the content has begun. Lists of
links and repeated paragraphs are real content there, so only what frames it on nearly every page is template.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from statistics import fmean
from typing import Literal

from pipelines.publishing.model.template.lines import MANY_PAGES, NEARLY_ALL, RECURRING
from pipelines.publishing.model.template.measures import PageTally, Tally
from pipelines.publishing.model.template.places import Place, tag_of

_MOSTLY = 0.7
_HALF = 0.5
_SELDOM = 0.25
_FRAMING_LANDMARKS = ("nav", "header", "footer", "aside", "dialog")
_FRAMING_NAME = re.compile(r"foot|cookie|consent|banner|sidebar", re.IGNORECASE)
_FOOTER_NAME = re.compile("foot", re.IGNORECASE)
_BARE_LAYOUT = ("div", "table", "tr", "td")


@dataclass(frozen=True, slots=True)
class _Sighting:
    """One place on one page."""

    tally: Tally
    around: Tally
    is_main: bool  # among the children of the place around it, this one weighs the most
    page: PageTally


def template_places(pages: list[PageTally]) -> dict[Place, bool]:
    """For each, whether it is steady: its lines recur on nearly every page. The front page comes first in `pages`."""
    bodies = [_Sighting(page.body, page.body, True, page) for page in pages]
    return dict(_Judge(pages).within((), bodies, holds_content=True, in_article=False)) if pages else {}


class _Judge:
    def __init__(self, pages: list[PageTally]) -> None:
        self._pages = pages

    def within(
        self, place: Place, sightings: list[_Sighting], holds_content: bool, in_article: bool
    ) -> Iterator[tuple[Place, bool]]:
        """The template places below a place."""
        children = _children(sightings)
        is_layout = not holds_content or _share(sightings, _has_one_main_child) >= _MOSTLY
        is_prose = _share(sightings, lambda seen: seen.tally.loose_own > _SELDOM * seen.tally.own) >= _HALF
        main_shares = {step: holds_content * _share(seen, lambda one: one.is_main) for step, seen in children.items()}
        main_kinds = {_kind_of(step) for step, share in main_shares.items() if share > _SELDOM}
        in_article = in_article or (holds_content and _is_article(place, sightings, main_kinds))
        for step, seen in children.items():
            if _is_header_of_content(place, step, seen):
                continue
            is_main = main_shares[step] > _SELDOM
            # A container that is styled like the one with the main text is a further part of that text.
            is_further_part = _kind_of(step) in main_kinds and _kind_of(step) not in _BARE_LAYOUT
            leads_to_content = not is_prose and main_shares[step] * len(seen) >= _HALF * len(sightings)
            if not is_main and self._is_template(step, seen, is_layout, in_article or is_further_part):
                yield (*place, step), _is_steady(seen)
            elif len(seen) >= RECURRING and (is_layout or leads_to_content):
                is_content = is_main or _mean_part(seen, "own") >= _MOSTLY
                is_in_article = in_article or (is_further_part and not is_main)
                yield from self.within((*place, step), seen, is_content, is_in_article)

    def _is_template(self, step: str, seen: list[_Sighting], in_layout: bool, in_article: bool) -> bool:
        tag = tag_of(step)
        is_landmark = tag in _FRAMING_LANDMARKS
        if len(seen) < RECURRING - is_landmark or _mean_part(seen, "own") > (_HALF if is_landmark else 1 - _MOSTLY):
            return False
        if tag != "nav" and _holds_facts(step, seen):
            return False
        if tag == "nav" or (in_layout and not in_article):
            return True
        is_frame = is_landmark or self._is_frame(step, seen)
        is_at_an_edge = _share(seen, _is_at_an_edge) >= _MOSTLY
        if in_layout:
            return is_frame or (is_at_an_edge and self._is_everywhere(seen))
        return is_frame and is_at_an_edge

    def _is_frame(self, step: str, seen: list[_Sighting]) -> bool:
        """Whether a place shows more signs of a template than shared content or a page's own list of links would."""
        if _mean_part(seen, "fixed") >= _MOSTLY:
            return True
        if _mean_part(seen, "linked") >= _SELDOM and (self._is_everywhere(seen) or _is_menu(seen)):
            return True
        is_usual = len(seen) >= NEARLY_ALL * len(self._pages)
        return is_usual and (_FRAMING_NAME.search(step) is not None or _share(seen, _leads) >= _MOSTLY)

    def _is_everywhere(self, seen: list[_Sighting]) -> bool:
        count = len(self._pages)
        return len(seen) >= NEARLY_ALL * count and (count >= MANY_PAGES or seen[0].page is self._pages[0])


def _children(sightings: list[_Sighting]) -> dict[str, list[_Sighting]]:
    children = defaultdict(list)
    for seen in sightings:
        inner = seen.tally.children
        weights = [child.weight for child in inner.values()]
        # The text that lies loose between the children competes with them.
        heaviest = max(seen.tally.weight - sum(weights), *weights, 0)
        for step, child in inner.items():
            children[step].append(_Sighting(child, seen.tally, child.weight >= heaviest, seen.page))
    return children


def _share(sightings: list[_Sighting], test: Callable[[_Sighting], bool]) -> float:
    return sum(map(test, sightings)) / len(sightings)


def _has_one_main_child(seen: _Sighting) -> bool:
    return any(child.own >= _MOSTLY * seen.tally.own for child in seen.tally.children.values())


def _mean_part(sightings: list[_Sighting], part: Literal["own", "linked", "fixed"]) -> float:
    return fmean(getattr(seen.tally, part) / seen.tally.chars for seen in sightings)


def _kind_of(step: str) -> str:
    return step.partition(":")[0]


def _is_article(place: Place, sightings: list[_Sighting], main_kinds: set[str]) -> bool:
    """Whether a place is marked as the content, or holds the page's heading beside its text."""
    tag = tag_of(place[-1]) if place else "body"
    if tag == "article" or (tag == "main" and "article" not in map(tag_of, main_kinds)):
        return True
    return _share(sightings, _has_heading_beside_text) >= _HALF


def _holds_facts(step: str, sightings: list[_Sighting]) -> bool:
    """A box of a product's sizes or a person's room and department: plain lines, chosen anew for each page.

    Its labels and many of its values repeat, yet each page must be found by its own.
    """
    if tag_of(step) in ("header", "footer") or _FOOTER_NAME.search(step):
        return False
    if _mean_part(sightings, "linked") >= _SELDOM or _mean_part(sightings, "fixed") >= _MOSTLY:
        return False
    return _share(sightings, lambda seen: seen.tally.own > 0) >= _MOSTLY


def _is_header_of_content(place: Place, step: str, sightings: list[_Sighting]) -> bool:
    """An article's header loses nothing, though its author and categories recur."""
    around = set(map(tag_of, place))
    if tag_of(step) != "header" or around.isdisjoint(("article", "main", "section")):
        return False
    return "article" in around or _share(sightings, lambda seen: seen.tally.heading) >= _HALF


def _has_heading_beside_text(seen: _Sighting) -> bool:
    tally = seen.tally
    return tally.heading and not any(child.heading and 2 * child.own > tally.own for child in tally.children.values())


def _is_at_an_edge(seen: _Sighting) -> bool:
    return seen.tally.first <= seen.around.first_own or seen.tally.last >= seen.around.last_own


def _leads(seen: _Sighting) -> bool:
    return seen.tally.last < seen.page.body.first_own


def _is_steady(sightings: list[_Sighting]) -> bool:
    unlike_the_rest = sum(2 * seen.tally.rare > seen.tally.chars for seen in sightings)
    return unlike_the_rest <= max(1, len(sightings) // 100)


def _is_menu(sightings: list[_Sighting]) -> bool:
    """A menu begins and ends alike on several pages. A page's own list of links does not."""
    ends = Counter((seen.page.hashes[seen.tally.first], seen.page.hashes[seen.tally.last]) for seen in sightings)
    return sum(count for count in ends.values() if count >= RECURRING) >= _MOSTLY * len(sightings)
