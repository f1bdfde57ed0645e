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
from catalog.search.corpus import Corpus, Memo
from catalog.search.model import FacetValue
from catalog.search.vocabulary import labels
from sites.site import Site

MAX_PAGES = 5000  # a larger site is represented by this many
MAX_CHARACTERS = 12_000_000  # of the pages' distinct words
MAX_KEPT = 12 * MAX_CHARACTERS  # of all audiences of one site
_OVERHEAD = 10_000

_WORD = regex.compile(rf"[{words.LETTERS}]+(?:(?:_|['’](?!s\b))[{words.LETTERS}]+)*")


class Lexicon:
    def __init__(self, pages: Iterable[dict[str, Any]]) -> None:
        self.whole = True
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
        self.characters = characters
        self._words = sorted((words.fold(word), word) for word in self.pages_with if 1 < len(word) <= 40)

    def words_starting(self, prefix: str) -> dict[str, int]:
        first, last = (bisect.bisect_left(self._words, (edge,)) for edge in (prefix, prefix + "\U0010ffff"))
        return {word: self.pages_with[word] for _, word in self._words[first:last]}


class _Kept:
    """Those of one edition of a site, by stamp."""

    def __init__(self, edition: Hashable) -> None:
        self.edition, self.reading = edition, threading.Lock()
        self.lexicons: Memo[Lexicon] = Memo(MAX_KEPT, lambda each: min(each.characters, MAX_CHARACTERS) + _OVERHEAD)


_KEPT: dict[tuple[str, str, str], _Kept] = {}
_LOCK = threading.Lock()


def lexicons_of(engine: Engine, generation: View) -> list[Lexicon]:
    """One for each part of the view. Each site keeps those of its latest edition, and threads share one reading."""
    key = (engine.url, engine.prefix, generation.site)
    with _LOCK:
        if key not in _KEPT or _KEPT[key].edition != generation.edition:
            _KEPT[key] = _Kept(generation.edition)
        kept = _KEPT[key]
    return [kept.lexicons.get(part.stamp) or _read(engine, part, kept) for part in generation.parts()]


def _read(engine: Engine, part: View, kept: _Kept) -> Lexicon:
    source = ["stemmed.words", "unquoted_words", *labels.SOURCE]
    with kept.reading, contextlib.closing(Corpus(engine, {part.site: part}).scan(source)) as scan:
        return kept.lexicons.get(part.stamp) or kept.lexicons.put(part.stamp, Lexicon(scan))


def stop_words_of(site: Site, lexicons: Iterable[Lexicon]) -> set[str]:
    analyzers = {analyzer for lexicon in lexicons for analyzer in lexicon.analyzers}
    built_in = (word for analyzer in analyzers for word in languages.stop_words(analyzer))
    stopped = built_in if site.stop_words is None else map(words.fold, site.stop_words)
    return set(stopped) - set(map(words.fold, site.go_words))


def keywords(engine: Engine, site: Site, generation: View, size: int = 50) -> list[FacetValue]:
    """The words that most pages hold, with the number of those pages. Stop words and numbers are none."""
    lexicons = lexicons_of(engine, generation)
    stopped, pages_with = stop_words_of(site, lexicons), sum((each.pages_with for each in lexicons), Counter[str]())
    ranked = sorted(pages_with.items(), key=lambda item: (-item[1], item[0]))
    kept = (item for item in ranked if len(item[0]) > 1 and item[0][0].isalpha() and words.fold(item[0]) not in stopped)
    return [FacetValue(word, count) for (word, count), _ in zip(kept, range(size), strict=False)]
