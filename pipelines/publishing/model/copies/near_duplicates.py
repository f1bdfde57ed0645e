"""Fold pages that differ only in what no visitor looks for.

A measure of similarity cannot tell a timestamp from a model number, so none is used. Pages are grouped by type and
title, which costs nothing; only those that share both are read again, and compared by their steady wording.
"""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from catalog.content import Content
from pipelines.publishing.model.copies.exact import Fold, Load, Preference, is_foreign, preference
from pipelines.publishing.model.copies.wording import (
    is_comparable,
    longest_sentence,
    steady_sentences,
    steady_title,
    words,
)

# The share of a page's text that may be missing from its near duplicate.
MAX_EXTRA = 0.1
# Each page is compared in full with at most this many others, which keeps the time linear among look-alikes.
MAX_COMPARISONS = 2

_SORTING = re.compile(
    r"(?<=[?&;])(?:(?:sort|order)(?:[_-]?(?:by|order|dir\w*))?=[^&;]*|dir\w*=(?:asc|desc)|[co]=[a-z]\b)[&;]?",
    re.IGNORECASE,
)


class _Candidate(NamedTuple):
    group: str
    key: str
    url: str
    canonical: bool
    foreign: bool
    age: int

    def rank(self) -> tuple[Preference, str]:
        return preference(self.url, self.canonical, self.foreign, self.age), self.key


class _Original(NamedTuple):
    key: str
    size: int


class NearDuplicates:
    def __init__(self) -> None:
        self._candidates: list[_Candidate] = []

    def add(self, key: str, url: str, content: Content, canonical: bool, age: int = 0) -> None:
        """`content` has the page's own text, without the site's template."""
        if group := group_of(content):
            self._candidates.append(_Candidate(group, key, url, canonical, is_foreign(url, content), age))

    def folds(self, load: Load) -> dict[str, Fold]:
        """By losing key. `load` rereads a page as it was added. The pages are forgotten afterwards."""
        alike = groupby(sorted(self._candidates), attrgetter("group"))
        self._candidates.clear()
        groups = (sorted(group, key=_Candidate.rank) for _, group in alike)
        return {key: fold for group in groups if len(group) > 1 for key, fold in _fold_group(group, load)}


def group_of(content: Content) -> str:
    """Equal for near duplicates. Empty for a page that is a duplicate of none."""
    return _digest(content.type, steady_title(content.title)).hex() if is_comparable(content) else ""


def cue_of(content: Content) -> str:
    """Equal for near duplicates too, and it parts pages that share a title."""
    return _digest(longest_sentence(content)).hex()


def _longest(sentences: list[str]) -> str:
    return max(sorted(sentences), key=len, default="")


def _fold_group(best_first: list[_Candidate], load: Load) -> Iterator[tuple[str, Fold]]:
    equal: dict[bytes, Fold] = {}
    originals: dict[bytes, list[_Original]] = defaultdict(list)
    for _, key, url, *_ in best_first:
        content = load(key)
        if not (sentences := steady_sentences(content)):
            continue
        about = (content.description, content.keywords)
        in_order = _digest(*about, *sentences)
        in_any_order = _digest(*about, _SORTING.sub("", url).rstrip("?&;"), *sorted(sentences))
        size = sum(map(len, sentences))
        alike = originals[_digest(_longest(sentences))]
        fold = equal.get(in_order) or equal.get(in_any_order) or _abridged(content, sentences, size, alike, load)
        if fold and not (content.fields and _contradict(content, load(fold.winner))):
            yield key, fold
            continue
        equal[in_order] = Fold(key, "a near duplicate")
        equal[in_any_order] = Fold(key, "a differently sorted view")
        if len(alike) < MAX_COMPARISONS:
            alike.append(_Original(key, size))


def _contradict(one: Content, other: Content) -> bool:
    """Folding would lose a value that visitors filter by. A view for printing may well lack the fields."""
    return any(other.fields.get(name, values) != values for name, values in one.fields.items())


def _abridged(content: Content, sentences: list[str], size: int, alike: list[_Original], load: Load) -> Fold | None:
    """Finds an original that is this page with a few sentences more or less, and that has every word of it."""
    for original in alike:
        if abs(size - original.size) > MAX_EXTRA * max(size, original.size):
            continue
        other = load(original.key)
        others = steady_sentences(other)
        shorter, longer = sorted((sentences, others), key=len)
        rest = iter(longer)
        if all(sentence in rest for sentence in shorter) and _words(content, sentences) <= _words(other, others):
            return Fold(original.key, "a near duplicate")
    return None


def _words(content: Content, sentences: list[str]) -> set[str]:
    return words(steady_title(content.title), content.description, content.keywords, *sentences)


def _digest(*parts: str) -> bytes:
    return hashlib.sha256("\n".join(parts).encode(errors="surrogatepass")).digest()[:16]
