"""A generation's words, titles and headings, read once from its live pages and kept in memory for completion."""

import bisect
import contextlib
import threading
from collections import Counter
from collections.abc import Hashable, Iterable
from typing import Any

import regex

from catalog.engine.client import Engine
from catalog.index.door import View
from catalog.index.quoting import as_shown
from catalog.language import languages, words
from catalog.search.corpus import Corpus
from catalog.search.model import FacetValue
from catalog.search.vocabulary import labels
from sites.site import Site

MAX_PAGES = 5000  # a larger site is represented by this many
MAX_CHARACTERS = 12_000_000  # of the pages' distinct words

_WORD = regex.compile(rf"[{words.LETTERS}]+(?:(?:_|['’](?!s\b))[{words.LETTERS}]+)*")


class Lexicon:
    def __init__(self, stamp: Hashable, pages: Iterable[dict[str, Any]]) -> None:
        self.stamp, self.whole = stamp, True
        self.analyzers: set[str] = set()
        self.pages_with: Counter[str] = Counter()  # by word, in small letters
        self.labels = labels.Labels()
        characters = 0
        for count, page in enumerate(pages, 1):
            ((analyzer, vocabulary),) = page["stemmed"]["words"].items()
            self.analyzers.add(analyzer)
            unquoted = _WORD.findall(page.get("unquoted_words", "").lower())
            self.pages_with.update(set(_WORD.findall(vocabulary.lower())).difference(unquoted))
            self.labels.add(as_shown(page))
            characters += len(vocabulary)
            if count >= MAX_PAGES or characters >= MAX_CHARACTERS:
                self.whole = False
                break
        self._words = sorted((words.fold(word), word) for word in self.pages_with if 1 < len(word) <= 40)

    def words_starting(self, prefix: str) -> dict[str, int]:
        first, last = (bisect.bisect_left(self._words, (edge,)) for edge in (prefix, prefix + "\U0010ffff"))
        return {word: self.pages_with[word] for _, word in self._words[first:last]}


_LEXICONS: dict[tuple[str, str, str], Lexicon] = {}
_BUILDING: dict[tuple[str, str, str], threading.Lock] = {}


def lexicon_of(engine: Engine, generation: View) -> Lexicon:
    """Each site keeps that of its latest view. Threads that ask at once share one reading."""
    key = (engine.url, engine.prefix, generation.site)
    with _BUILDING.setdefault(key, threading.Lock()):
        if key not in _LEXICONS or _LEXICONS[key].stamp != generation.stamp:
            source = ["stemmed.words", "unquoted_words", *labels.SOURCE]
            with contextlib.closing(Corpus(engine, {generation.site: generation}).scan(source)) as scan:
                _LEXICONS[key] = Lexicon(generation.stamp, scan)
        return _LEXICONS[key]


def stop_words_of(site: Site, lexicon: Lexicon) -> set[str]:
    built_in = (word for analyzer in lexicon.analyzers for word in languages.stop_words(analyzer))
    stopped = built_in if site.stop_words is None else map(words.fold, site.stop_words)
    return set(stopped) - set(map(words.fold, site.go_words))


def keywords(engine: Engine, site: Site, generation: View, size: int = 50) -> list[FacetValue]:
    """The words that most pages hold, with the number of those pages. Stop words and numbers are none."""
    lexicon = lexicon_of(engine, generation)
    stopped = stop_words_of(site, lexicon)
    ranked = sorted(lexicon.pages_with.items(), key=lambda item: (-item[1], item[0]))
    kept = (item for item in ranked if len(item[0]) > 1 and item[0][0].isalpha() and words.fold(item[0]) not in stopped)
    return [FacetValue(word, count) for (word, count), _ in zip(kept, range(size), strict=False)]
