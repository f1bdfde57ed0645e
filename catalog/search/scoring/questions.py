"""A question holds words that its answer need not use, and a long page can hold all of them by chance."""

import functools
from collections.abc import Mapping, Sequence
from typing import Any

import regex

from catalog.language import words
from catalog.meaning.cutting import QUESTION_END
from catalog.meaning.memory import where_kept
from catalog.search.corpus import Corpus, Query
from catalog.search.query import rewriting
from catalog.search.query.parser import Parsed
from catalog.search.query.syntax import SENTENCE, And, Node, Phrase, Word, all_of, is_sentence, leaves, wanted_words
from catalog.search.scoring.closeness import Closeness, measure
from catalog.search.scoring.matching import either, every, matching
from catalog.search.scoring.plan import Plan
from sites.settings.ranking import RankingSettings
from sites.site import Site

TOGETHER = 30  # distinct words of a page: about a paragraph
CONTENDERS = 3  # a page that has the words together, and still ranks below these, has them by chance
NEAR = 1.0  # in score. Where meaning has a say, so does such a page that is further behind the best
FEW = 30  # pages. More do not hold the same keywords by chance
UNSPACED_SENTENCE = 10  # characters
WEIGHT, ENGLISH_WEIGHT = 0.35, 0.6  # of meaning in a score. Models know English best
NAME_SHARE = 0.2  # of that, for a query with an identifier, which words find surely and a model only guesses at

_IDENTIFIER = regex.compile(r"_|\p{Ll}\p{Lu}")
_NAME = regex.compile(rf"\d|{_IDENTIFIER.pattern}|\w[.:/\\@]+\w")

Found = dict[str, Any]


class Question:
    """Any query. What is found out does not depend on paging, sorting or facets, so a visitor stays in one list."""

    def __init__(
        self, corpus: Corpus, sites: Mapping[str, Site], parsed: Parsed, tree: Node, settings: RankingSettings | None
    ) -> None:
        self._corpus, self._sites, self._tree, self._settings = corpus, sites, tree, settings
        children = tree.children if isinstance(tree, And) else (tree,)
        self._limits = [child for child in children if not leaves(child) or isinstance(child, Phrase)]
        typed = [child for child in children if isinstance(child, Word) and _is_plain(child)]
        # With any operator but a filter, an exclusion or a phrase, a query means what it says.
        if len(typed) + len(self._limits) < len(children) or "AND" in parsed.text.split():
            typed = []
        self._is_bare = len(typed) == len(children)
        self.text = parsed.text.strip() if self._is_bare else " ".join(word.text for word in wanted_words(tree))
        site = sites[next(iter(corpus.generations))]
        marked = wanted_words(rewriting.mark_stop_words(all_of(*typed), site, corpus.main_analyzers(1)))
        self.is_provisional = False  # its closeness was wanted, and not all of it could be had
        self.telling = [word for word in marked if not word.optional_in]
        self.is_sentence = self._is_bare and is_sentence(marked) and len(self.telling) > 1
        self.asks = bool(typed) and (  # and may have an answer
            bool(QUESTION_END.search(parsed.text))
            or (len(marked) > 2 and bool(marked[0].optional_in))
            or sum(len(word.text) for word in typed if words.is_unspaced(word.text)) >= UNSPACED_SENTENCE
        )
        # Keywords name what they seek.
        self.describes = self.asks or (len(marked) > 2 and len(self.telling) < len(marked))

    @functools.cached_property
    def closeness(self) -> Closeness | None:
        """It costs the model's time. A name or a number has no meaning but itself."""
        settings, corpus = self._settings, self._corpus
        if not settings or not settings.meaning or all(_is_name(word) for word in self.telling):
            return None
        limits = matching(all_of(*self._limits), corpus.main_analyzers(4)) if self._limits else None
        brief = not self.describes and len(self.telling) < SENTENCE
        weight = ENGLISH_WEIGHT if corpus.main_analyzers(1) == ["en"] else WEIGHT
        if any(_IDENTIFIER.search(word.text) for word in self.telling):
            weight *= NAME_SHARE
        found = where_kept(corpus.engine, measure, corpus.generations, settings, self.text, limits, weight, brief)
        self.is_provisional = not (found and found.is_whole)
        return found

    def is_matched_by_chance(self, pages: int) -> bool:
        """The very best page lacks one of the words, and no page that has them together comes near it."""
        if not self._is_bare or not (self.is_sentence or self._may_stand_apart(pages)):
            return False
        best, together = self._best(self.closeness), self._together()
        rivals = [hit for hit in best[1:] if not self.closeness or hit["_score"] > best[0]["_score"] - NEAR]
        witnesses = [*map(_only, best[:1]), *(every([_only(hit), together]) for hit in rivals)]
        return not any(self._corpus.count(witnesses, Plan(self._corpus, self._sites, self._tree).unranked()))

    def is_foreign(self) -> bool:
        """No page has most of its words, and yet meaning finds a page. So they are no typos."""
        if len(self.telling) < SENTENCE or not self.asks or not (self.closeness and self.closeness.sufficient):
            return False
        pages = self._corpus.count([matching(word, self._corpus.main_analyzers(4)) for word in self.telling])
        return pages.count(0) > len(pages) / 2

    def best_page_has_any(self, typed: Sequence[Node]) -> bool:
        """Whether one of these words is on the page that answers it best."""
        having = either([matching(word, self._corpus.main_analyzers(4)) for word in typed])
        return any(self._corpus.count([every([_only(hit), having]) for hit in self._best(None)[:1]]))

    def _may_stand_apart(self, pages: int) -> bool:
        """Keywords mean what they say, unless meaning can tell better."""
        if self.asks:
            return bool(self.closeness)
        if pages > FEW or len(self.telling) < 2 or not self._settings or not self._settings.meaning:
            return False
        near = {"match_phrase": {"text": {"query": self._phrase(), "slop": TOGETHER // 2}}}
        return not any(self._corpus.count([either([self._together(), near])])) and bool(self.closeness)

    def _best(self, closeness: Closeness | None) -> list[Found]:
        plan = Plan(self._corpus, self._sites, self._tree, rewriting.some_words, closeness)
        body = {**plan.search(), "size": CONTENDERS, "track_total_hits": False, "_source": False}
        found: list[Found] = self._corpus.ask(body)["hits"]["hits"]
        return found

    def _together(self) -> Query:
        """The stemmed field lists a page's words as they first occur, so a short page has all of its words together."""
        phrase = {"query": self._phrase(), "slop": TOGETHER}
        return either([{"match_phrase": {f"stemmed.words.{name}": phrase}} for name in self._corpus.main_analyzers(2)])

    def _phrase(self) -> str:
        return " ".join(dict.fromkeys(part for word in self.telling for part in word.parts))


def _is_plain(word: Word) -> bool:
    return word.is_plain and not (word.required or word.in_title)


def _is_name(word: Word) -> bool:
    return bool(_NAME.search(word.text))


def _only(hit: Found) -> Query:
    return every([{"term": {"_index": hit["_index"]}}, {"ids": {"values": [hit["_id"]]}}])
