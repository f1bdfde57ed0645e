"""The sentences of the best page that answer a question. None are better than wrong ones."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import regex

from catalog.engine.client import Engine
from catalog.index.quoting import as_shown
from catalog.meaning import cutting, memory
from catalog.meaning.cutting import QUESTION_END, Span
from catalog.search.model import Quotation
from catalog.search.results.links import passage_link, place_at
from catalog.search.results.marking import Marker
from catalog.search.results.snippets import shown_span
from catalog.search.scoring.questions import Question

LEAD = 1.0  # in score, of the page over the next
# The judge gives the logarithm of the odds that a text answers.
LIKELY, CERTAIN = 1.0, 6.0  # at the second, no further sentence is read
SECOND = 1.5  # behind the best sentence, within which its neighbour is shown too
MAX_SENTENCES = 4  # that the judge reads
SHORT, UNPUNCTUATED, LONGEST = 60, 100, 600  # characters

_STATEMENT_END = regex.compile(r"[.!。！।][\"”’)」』）]?(?:\[\w{1,4}\])*$")
_CLAUSE_END = regex.compile(r"[.!?:][\"”’)]?$")


class Trial(NamedTuple):
    span: Span
    text: str  # as the judge reads it
    is_reply: bool  # to a question of the page's own


class Judged(NamedTuple):
    odds: float
    start: int
    end: int


def answer(
    engine: Engine, found: Sequence[Mapping[str, Any]], site: str, question: Question, marker: Marker
) -> Quotation | None:
    """`found` are the engine's first hits; `site` and `marker`, the very first's."""
    best, closeness = found[0], question.closeness
    if not closeness or best["_score"] - sum(hit["_score"] for hit in found[1:2]) < LEAD:
        return None
    page, span = as_shown(best["_source"]), shown_span(best["_source"], closeness.span(site, best["_id"]))
    if not span or page.get("max_snippet"):
        return None
    trials = list(_trials(page, span, marker))
    judged = memory.where_kept(engine, _judged, site, page.get("language", "en"), question.text, trials)
    if judged is None:
        question.is_provisional = True
    if not judged or not (chosen := _chosen(page["text"], judged)):
        return None
    text = page["text"][slice(*chosen)]
    link = passage_link(page, place_at(page, page["text"].count("\n", 0, chosen[0])), text, 0)
    return Quotation(text=text, url=page["url"], link=link, title=page["title"])


def _trials(page: Mapping[str, Any], span: Span, marker: Marker) -> Iterator[Trial]:
    """Each sentence is judged under its title and heading, which may say what it is about."""
    text, title = page["text"], page["title"]
    heading = place_at(page, text.count("\n", 0, span[0])).heading or title
    spans = [each for each in cutting.sentences(text, *span) if _is_whole(text[slice(*each)])]
    spans = [each for each in spans if not _runs_on(text, each[0], heading) and not _repeats(text[slice(*each)], title)]
    if QUESTION_END.search(heading) and (at := f"\n{text[: span[1]]}\n".rfind(f"\n{heading}\n")) >= 0:
        spans = list(dict.fromkeys([(at, at + len(heading)), *spans]))
    for start, end in sorted(spans, key=lambda each: -_share(marker, text[slice(*each)]))[:MAX_SENTENCES]:
        if not QUESTION_END.search(sentence := text[start:end]):
            yield Trial((start, end), f"{cutting.name_of(title, heading)}\n{sentence}", False)
        elif reply := _reply(text, end):
            yield Trial(reply, f"{sentence}\n{text[slice(*reply)]}", True)


def _judged(engine: Engine, site: str, language: str, question: str, trials: list[Trial]) -> list[Judged] | None:
    """None if the judge cannot be had now. A likely reply has no rivals."""
    with memory.spare_core(waiting=False) as is_spare:
        if not is_spare or not (judge := memory.judge_of(engine, site)):
            return None
        judged = []
        for trial in trials if language == "en" or not judge.is_english else ():
            judged.append(Judged(odds := judge.score(question, trial.text), *trial.span))
            if trial.is_reply and odds >= LIKELY:
                return judged[-1:]
            if odds >= CERTAIN:
                break
        return judged


def _chosen(text: str, judged: list[Judged]) -> Span | None:
    best, *others = sorted(judged, reverse=True)
    if best.odds < LIKELY:
        return None
    for other in others:
        start, end = min(best.start, other.start), max(best.end, other.end)
        is_next = other.start - best.end in (0, 1) or best.start - other.end in (0, 1)
        is_wanted = other.odds > max(LIKELY, best.odds - SECOND)
        if is_next and is_wanted and end - start <= LONGEST and "\n" not in text[start:end]:
            return start, end
    return best.start, best.end


def _reply(text: str, start: int) -> Span | None:
    """What a page says to a question of its own, which ends here. A short first sentence may be a mere yes."""
    following = cutting.sentences(text, start + text[start : start + 1].isspace(), min(len(text), start + 2 * LONGEST))
    first, second = next(following, None), next(following, None)
    if not first or QUESTION_END.search(text[slice(*first)]) or not _is_whole(text[slice(*first)]):
        return None
    both = text[first[0] : second[1]] if second else ""
    fits = len(both) <= (LONGEST if first[1] - first[0] < SHORT else LONGEST / 2) and "\n" not in both
    return (first[0], second[1]) if second and fits and _STATEMENT_END.search(both) else first


def _is_whole(sentence: str) -> bool:
    """Not a label, a row of a table or a line of code. Thai ends no sentence with a mark."""
    if _STATEMENT_END.search(sentence) or QUESTION_END.search(sentence):
        return True
    return len(sentence) >= UNPUNCTUATED and bool(regex.search(r"[\p{Thai}\p{Lao}]$", sentence))


def _runs_on(text: str, start: int, heading: str) -> bool:
    """Whether a sentence began on the line before, as it may in a PDF."""
    before = text[text.rfind("\n", 0, max(0, start - 1)) + 1 : start].strip()
    return text[start].islower() and bool(before) and before != heading and not _CLAUSE_END.search(before)


def _repeats(sentence: str, title: str) -> bool:
    """A title says what a page is about, and not what it says."""
    return not QUESTION_END.search(sentence) and _letters(sentence.partition(". ")[0]) == _letters(title)


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.lower()))


def _share(marker: Marker, text: str) -> float:
    """Of the question's words, by their weight."""
    weights: dict[int, float] = {}
    for mark in marker.marks(text):
        weights[mark.term] = max(weights.get(mark.term, 0), mark.weight)
    return sum(weights.values())
