"""The sentences of the best page that answer a question. None are better than wrong ones."""

import functools
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import regex

from catalog.index.quoting import as_shown
from catalog.meaning import cutting, memory
from catalog.meaning.cutting import QUESTION_END, Span
from catalog.search.model import Quotation
from catalog.search.results.lead import is_title
from catalog.search.results.links import passage_link, place_at
from catalog.search.results.marking import Marker
from catalog.search.results.snippets import shown_span
from catalog.search.scoring.closeness import Closeness

if TYPE_CHECKING:
    from catalog.meaning.table import Comparison

LEAD = 2.5  # in score, of the page over the next
BEHIND = 1.0  # in closeness, that it may be behind the closest page
ENOUGH = 7.5  # the closeness of the sentence or its passage, and what the question's words in the sentence add
WORDS = 2.0  # that all of them add
SECOND = 1.0  # behind the best sentence, within which its neighbour is shown too
MAX_SENTENCES = 6  # that the model reads
SHORT, UNPUNCTUATED, LONGEST = 60, 100, 600  # characters

_STATEMENT_END = regex.compile(r"[.!。！।][\"”’)」』）]?(?:\[\w{1,4}\])*$")


class Sentence(NamedTuple):
    start: int
    end: int
    closeness: float
    words: float  # the share of the question's that it has

    @property
    def worth(self) -> float:
        return self.closeness + WORDS * self.words


def answer(
    found: Sequence[Mapping[str, Any]], site: str, closeness: Closeness, marker: Marker, typed: int
) -> Quotation | None:
    """`found` are the engine's first hits; `site` and `marker`, the very first's. `typed` counts the telling words."""
    best, passages = found[0], closeness.passages(site, found[0]["_id"])
    if not passages or best["_score"] - sum(hit["_score"] for hit in found[1:2]) < LEAD:
        return None
    page, nearest = as_shown(best["_source"]), passages[0][0]
    if nearest < max(closeness.best - BEHIND, ENOUGH - WORDS) or page.get("max_snippet"):
        return None
    if is_title(page["title"], marker) and not QUESTION_END.search(page["title"]) and not passages[0][1][1]:
        return None  # it names the page, and asks nothing
    if not (span := shown_span(best["_source"], closeness.span(site, best["_id"]))):
        return None
    share = functools.partial(_share, marker, typed)
    with memory.spare_core() as is_spare:
        chosen = _chosen(page, span, nearest, closeness.compared[site], share) if is_spare else None
    if not chosen:
        return None
    text = page["text"][slice(*chosen)]
    link = passage_link(page, place_at(page, page["text"].count("\n", 0, chosen[0])), text, 0)
    return Quotation(text=text, url=page["url"], link=link, title=page["title"])


def _chosen(
    page: Mapping[str, Any], span: Span, nearest: float, compared: "Comparison", share: Callable[[str], float]
) -> Span | None:
    text = page["text"]
    heading = place_at(page, text.count("\n", 0, span[0])).heading or page["title"]
    spans = list(cutting.sentences(text, *span))
    if QUESTION_END.search(heading) and (at := f"\n{text[: span[1]]}\n".rfind(f"\n{heading}\n")) >= 0:
        spans.append((at, at + len(heading)))
    shares = {each: share(text[slice(*each)]) for each in spans if _is_whole(text[slice(*each)])}
    likely = sorted(shares, key=lambda each: -shares[each])[:MAX_SENTENCES]
    read = [Sentence(*each, compared.sentence(text[slice(*each)]), shares[each]) for each in likely]
    if not (best := max(read, key=lambda each: each.worth, default=None)):
        return None
    words = share(f"{page['title']}\n{heading}\n{text[best.start : best.end]}")
    if max(best.closeness, nearest - BEHIND) + WORDS * words < ENOUGH:
        return None
    if QUESTION_END.search(text[best.start : best.end]):
        return _reply(text, best.end)
    for other in sorted(read, key=lambda each: -each.worth):
        start, end = min(best.start, other.start), max(best.end, other.end)
        is_next = other.start - best.end in (0, 1) or best.start - other.end in (0, 1)
        is_wanted = other.worth > best.worth - SECOND and not QUESTION_END.search(text[other.start : other.end])
        if is_next and is_wanted and end - start <= LONGEST and "\n" not in text[start:end]:
            return start, end
    return best.start, best.end


def _reply(text: str, start: int) -> Span | None:
    """What a page says to a question of its own, which ends here. A short first sentence may be a mere yes."""
    first, *others = [*cutting.sentences(text, start + text[start : start + 1].isspace(), start + 2 * LONGEST)] or [
        (0, 0)
    ]
    if QUESTION_END.search(text[slice(*first)]) or not _is_whole(text[slice(*first)]):
        return None
    for second in others[:1]:
        both = text[first[0] : second[1]]
        if len(both) <= (LONGEST if first[1] - first[0] < SHORT else LONGEST / 2) and "\n" not in both:
            return (first[0], second[1]) if _STATEMENT_END.search(both) else first
    return first


def _is_whole(sentence: str) -> bool:
    """Not a label, a row of a table or a line of code. Thai ends no sentence with a mark."""
    if _STATEMENT_END.search(sentence) or QUESTION_END.search(sentence):
        return True
    return len(sentence) >= UNPUNCTUATED and bool(regex.search(r"[\p{Thai}\p{Lao}]$", sentence))


def _share(marker: Marker, typed: int, text: str) -> float:
    """Of the question's words. One that no page has weighs nothing in a score, but here it is missed like any."""
    weights: dict[int, float] = {}
    for mark in marker.marks(text):
        weights[mark.term] = max(weights.get(mark.term, 0), mark.weight)
    return min(1.0, sum(weights.values()), len(weights) / typed)
