"""Completions for what a visitor has typed so far: the site's words by frequency, then titles and headings."""

import heapq
from collections import Counter
from collections.abc import Mapping

import regex

from catalog.engine.client import Engine
from catalog.index.door import View
from catalog.language import words
from catalog.search.corpus import Corpus, Query
from catalog.search.model import Suggestion
from catalog.search.query.syntax import Phrase, Word
from catalog.search.query.tokens import split_words
from catalog.search.scoring.matching import matching, phrase_in
from catalog.search.vocabulary.labels import Label, label_key
from catalog.search.vocabulary.lexicon import Lexicon, lexicons_of, stop_words_of
from sites.site import Site

MAX_TEXT = 200
_LAST_WORD = regex.compile(rf"(?r)[{words.LETTERS}][{words.LETTERS}_'’]*$")


def suggest(
    engine: Engine, sites: Mapping[str, Site], generations: Mapping[str, View], text: str, size: int = 8
) -> list[Suggestion]:
    """A word has no URL; a title has its page's, and a heading its section's. Equal ones are offered once."""
    text = regex.sub(r"[\s\p{Cc}\p{Cs}]+", " ", text[: MAX_TEXT + 1]).lstrip()
    if not generations or len(text) > MAX_TEXT or not (key := label_key(text)):
        return []
    corpus = Corpus(engine, generations)
    lexicons = {name: lexicons_of(engine, generation) for name, generation in generations.items()}
    labels = [label for parts in lexicons.values() for label in _labels(parts, key, 4 * size)]
    labels.sort(key=lambda label: (not label.key.startswith(key), label.standing, len(label.key)))
    pages = [Suggestion(label.text, label.link, label.page) for label in labels]
    if len(pages) < size and (large := [name for name in lexicons if not all(each.whole for each in lexicons[name])]):
        pages += _titles(corpus.only(large), text, size)
    distinct: dict[str, Suggestion] = {}
    for page in pages:
        distinct.setdefault(label_key(page.text), page)
    completed = _completions(corpus, sites, lexicons, text, size - min(len(distinct), size // 2))
    by_text = {text: Suggestion(text) for text in completed} | {page.text: page for page in distinct.values()}
    return list(by_text.values())[:size]


def _labels(parts: list[Lexicon], key: str, limit: int) -> list[Label]:
    """As if one lexicon held them all."""
    best: dict[str, Label] = {}
    for label in heapq.merge(*(part.labels.containing(key, limit) for part in parts), key=lambda label: label.order):
        best.setdefault(label.key, label)
    return list(best.values())[:limit]


def _completions(
    corpus: Corpus, sites: Mapping[str, Site], lexicons: Mapping[str, list[Lexicon]], text: str, size: int
) -> list[str]:
    if not (last := _LAST_WORD.search(text)):
        return []
    head, prefix = text[: last.start()], words.fold(last[0])
    counts: Counter[str] = Counter()
    for name, parts in lexicons.items():
        stopped = stop_words_of(sites[name], parts)
        for part in parts:
            counts.update({word: pages for word, pages in part.words_starting(prefix).items() if word not in stopped})
    before = split_words(head)[-1:]
    common = heapq.nsmallest(2 * size if before else size, counts, key=lambda word: (-counts[word], word))
    if before:  # after other words, what counts is how many pages go on that way
        queries = [_going_on(before[0], word) for word in common]
        together = dict(zip(common, corpus.count(queries, matching(Phrase(tuple(before)), [])), strict=True))
        common = sorted(filter(together.__getitem__, common), key=lambda word: -together[word])
    return [head + word for word in common[:size]]


def _going_on(before: Word, word: str) -> Query:
    """Text that must not be quoted completes nothing, or it could be read out word by word."""
    unquoted = {"match": {"unquoted_words": f"{before.text} {word}"}}
    return {"bool": {"filter": phrase_in("text", Phrase((before, Word(word)), slop=1)), "must_not": unquoted}}


def _titles(corpus: Corpus, text: str, size: int) -> list[Suggestion]:
    """From the engine, for a site that is too large to be in memory whole."""
    body = {
        "query": {"match_phrase_prefix": {"title": " ".join(words.parts(text))}},
        "size": size,
        "track_total_hits": False,
        "_source": False,
        "docvalue_fields": ["title.keyword", "url"],
    }
    found = [hit.get("fields", {}) for hit in corpus.ask(body)["hits"]["hits"]]
    return [Suggestion(each["title.keyword"][0], each["url"][0]) for each in found if len(each) == 2]
