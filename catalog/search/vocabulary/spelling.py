"""Corrections from the site's own vocabulary. One is offered only if live pages hold it with the other words."""

import itertools
import math
from collections.abc import Iterable, Sequence

import msgspec
import regex

from catalog.language import words
from catalog.search.corpus import Corpus, Query
from catalog.search.query.parser import Parsed
from catalog.search.query.syntax import And, Leaf, Node, Word, is_sentence, map_leaves, walk, wanted_words
from catalog.search.scoring.matching import FIELDS, either, every, matching, word_in
from catalog.search.vocabulary import slips
from catalog.search.vocabulary.close_terms import Near, close_terms
from catalog.search.wording.widening import pages_with

MAX_CORRECTED = 6  # words in one query
MAX_VARIANTS = 30  # spellings that word~ stands for
CANDIDATES = 10
# Letters, of all the words in one lookup. The engine builds an automaton for each, at a cost for each letter.
MAX_TWO_EDITS, MAX_ONE_EDIT = 64, 128
MAX_FIRST_TRY = 40  # letters. More are looked up once, and not within one edit first
LONG_WORD = 46  # the longest word~ that fits in a query
MORE_COMMON = 3  # times as many pages must hold the correction of a word that the site does use
EDIT_COST = 6  # one more slip outweighs e**6 times as many pages

Trial = tuple[Word, str, float]  # a word, another spelling, and the cost of that slip

_PART = regex.compile(rf"[{words.LETTERS}{words.APOSTROPHES}]+")
_COMPOUND = regex.compile(rf"{_PART.pattern}(?:[_-]+{_PART.pattern})+")


def rare(corpus: Corpus) -> int:
    """On how few pages a word may be a slip of the authors' own."""
    return max(2, corpus.analyzers().total() // 1000)


def correct(corpus: Corpus, parsed: Parsed, marked: Node, within: Query) -> str | None:
    """The query with its unknown words mended, or else with a rare one. `marked` has its stop words marked."""
    analyzers = corpus.main_analyzers(4)
    typed = [word for word in wanted_words(marked) if _may_be_misspelt(word)]
    counts = dict(zip(typed, _pages_with(corpus, typed), strict=True))
    absent = [word for word in typed if not counts[word]]
    doubtful = absent or [word for word in typed if counts[word] <= rare(corpus)]
    suspects = [word for word in doubtful if not slips.is_real(corpus, word.joined)]
    unknown = suspects if absent else []
    if not suspects or len(unknown) > MAX_CORRECTED:
        return None
    suspects = suspects[:MAX_CORRECTED]
    others = marked.children if isinstance(marked, And) else (marked,)
    context = [
        matching(And((child,)), analyzers[:1])
        for child in others
        if {*suspects, *absent}.isdisjoint(wanted_words(child))
    ]

    def confirmed(trials: list[Trial], among: Query) -> dict[Word, tuple[float, str]]:
        best: dict[Word, tuple[float, str]] = {}
        found = corpus.count([_as_query(word, text, analyzers) for word, text, _ in trials], among)
        for (word, text, cost), pages in zip(trials, found, strict=True):
            if pages:
                best[word] = max(best.get(word, (-math.inf, "")), (math.log(pages) - EDIT_COST * cost, text))
        return best

    # Most slips are of one letter, and looking for those takes the engine a third of the time.
    trials = _candidates(corpus, suspects, 1) if sum(len(word.text) for word in unknown) <= MAX_FIRST_TRY else []
    if not unknown:
        trials = _much_more_common(corpus, trials, counts, analyzers)
    best = confirmed([trial for trial in trials if trial[2] <= 1], every([within, *context]))
    if len(best) < len(unknown):
        trials = _candidates(corpus, suspects, 2)
        best = confirmed(trials, every([within, *context]))
        if not best and is_sentence(wanted_words(marked)):  # its answer need not hold every word
            best = confirmed(trials, within)
    if not unknown and best:
        best = dict([max(best.items(), key=lambda item: item[1])])
    corrected = parsed.text
    for word in sorted(best, key=lambda word: -word.start):
        corrected = corrected[: word.start] + best[word][1] + corrected[word.start + len(word.text) :]
    return corrected.strip() if best else None


def _pages_with(corpus: Corpus, typed: Sequence[Word]) -> list[int]:
    """Exact for rare words. One that is common on the largest sites needs no question to all the others."""
    sample = corpus.sample()
    counts = pages_with(sample, [word.text for word in typed])
    if len(sample.indices) < len(corpus.indices):
        counts |= pages_with(corpus, [text for text, count in counts.items() if count <= rare(corpus)])
    return [counts[word.text] for word in typed]


def _may_be_misspelt(word: Word) -> bool:
    letters = sum(map(str.isalpha, word.joined))
    return word.is_plain and word.start >= 0 and not word.optional_in and letters >= 3


def _as_query(word: Word, text: str, analyzers: Sequence[str]) -> Query:
    """The very spelling must be on a live page: its stem alone might lead to a word that is gone.

    It must be in text that may be quoted, too, or a correction would give away what nosnippet withholds.
    """
    candidate = Word(text)
    if candidate.steps:
        query = matching(candidate, analyzers[:1])
    else:
        query = either([word_in(field, candidate) for field in (("title",) if word.in_title else FIELDS)])
    return {"bool": {"filter": query, "must_not": {"match": {"unquoted_words": text}}}}


def _much_more_common(
    corpus: Corpus, trials: list[Trial], counts: dict[Word, int], analyzers: Sequence[str]
) -> list[Trial]:
    """Of the corrections for words that are on the site, those that are likely. What a page defines is no slip."""
    close = [trial for trial in trials if trial[2] <= 1 and len(trial[0].joined) > 3]
    queries = [_as_query(word, text, analyzers) for word, text, _ in close]
    queries += [either([word_in(field, word) for field in ("definitions", "anchors")]) for word, _, _ in close]
    found = corpus.count(queries)
    return [
        trial
        for trial, pages, defined in zip(close, found, found[len(close) :], strict=False)
        if pages >= MORE_COMMON * counts[trial[0]] and not defined
    ]


def _candidates(corpus: Corpus, suspects: Sequence[Word], edits: int) -> list[Trial]:
    """A compound may be wrong as a whole or in one part."""
    units = {word: [*_COMPOUND.finditer(word.text), *_PART.finditer(word.text)][:8] for word in suspects}
    typed = {_bare(unit[0]) for found in units.values() for unit in found}
    near, candidates = _near(corpus, typed, CANDIDATES, edits, common=False), []
    for word in suspects:
        ranked = []
        for unit in units[word]:
            bare, before, after = _bare(unit[0]), word.text[: unit.start()], word.text[unit.end() :]
            ranked += [
                (_cost(bare, each), -each.pages, before + _respell(unit[0], each.text) + after)
                for each in near[bare]
                if slips.may_be_slip(bare, each.text, each.edits)
            ]
        ranked.sort()
        costs = {text: cost for cost, _, text in reversed(ranked[:CANDIDATES])}
        candidates += [(word, *each) for each in (*costs.items(), *((text, 1.2) for text in _splits(word.text)))]
    return candidates


def _splits(text: str) -> list[str]:
    """Two words that were typed without their space."""
    return (
        [f"{text[:cut]} {text[cut:]}" for cut in range(3, len(text) - 2)] if text.isalpha() and len(text) < 24 else []
    )


def _bare(text: str) -> str:
    return "".join(words.folded_parts(text))


def _cost(typed: str, near: Near) -> float:
    """The first letter is seldom wrong."""
    usual = slips.is_usual(typed, near.text, near.edits)
    return near.edits * (0.6 if usual else 1) + (0.25 if typed[0] != near.text[0] else 0)


def _respell(typed: str, correct: str) -> str:
    """Change only the letters that are wrong, so that capitals, accents and punctuation stay as typed."""
    letters = [(place, letter) for place, each in enumerate(typed) if each not in "_-" for letter in words.fold(each)]
    bare = "".join(letter for _, letter in letters)
    before = words.shared_start(bare, correct)
    after = words.shared_start(bare[before:][::-1], correct[before:][::-1])
    middle = correct[before : len(correct) - after]
    start = letters[before - 1][0] + 1 if before else 0
    end = letters[len(bare) - after][0] if after else len(typed)
    gap = typed[start:end]
    head, tail = gap[: len(gap) - len(gap.lstrip("_-"))], gap[len(gap.rstrip("_-")) :] if gap.strip("_-") else ""
    middle = middle.upper() if typed.isupper() else middle.capitalize() if gap[:1].isupper() else middle
    result = typed[:start] + head + middle + tail + typed[end:]
    return result if _bare(result) == correct else correct


def expand_fuzzy(corpus: Corpus, tree: Node, *, guessed: bool = False) -> Node:
    """Give each word~ the spellings that it stands for. Where the ~ is only `guessed`, it takes likely slips alone."""
    fuzzy = {
        words.fold(node.joined) for node in walk(tree, into_exclusions=True) if isinstance(node, Word) and node.edits
    }
    if not fuzzy:
        return tree
    near = _near(corpus, fuzzy, MAX_VARIANTS, 2, common=True)

    def expand(leaf: Leaf) -> Leaf:
        if not isinstance(leaf, Word) or not leaf.edits:
            return leaf
        typed = words.fold(leaf.joined)
        variants = [each for each in near[typed] if each.edits <= leaf.edits]
        if guessed and not leaf.variants:
            real = slips.is_real(corpus, leaf.joined)
            variants = [each for each in variants if slips.may_be_slip(typed, each.text, each.edits, real=real)]
        return msgspec.structs.replace(leaf, variants=tuple(sorted(each.text for each in variants)))

    return map_leaves(tree, expand, into_exclusions=True)


def _near(corpus: Corpus, typed: Iterable[str], size: int, most: int, *, common: bool) -> dict[str, list[Near]]:
    """The indexed words within `most` edits of each. Unless `common`, a word on many pages is taken to be right.

    Of many or long words, the longer are looked up within one edit, and the longest not at all.
    """
    found: dict[str, dict[str, Near]] = {word: {} for word in sorted(typed)}
    by_length = sorted(filter(None, found), key=len)
    edits_of = {
        word: most if 3 < len(word) <= LONG_WORD and letters <= MAX_TWO_EDITS else 1
        for word, letters in zip(by_length, itertools.accumulate(map(len, by_length)), strict=True)
        if letters <= MAX_TWO_EDITS + MAX_ONE_EDIT
    }
    wanted = {(field, word): edits for word, edits in edits_of.items() for field in FIELDS}
    for (_, word), close in close_terms(corpus, wanted, size, common=common).items():
        for each in close:
            found[word].setdefault(each.text, each)
    return {word: list(each.values()) for word, each in found.items()}
