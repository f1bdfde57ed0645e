"""A tree and the sites' settings -> one engine query, and what is needed to read its hits."""

import functools
import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal

import msgspec
import stringzilla

from catalog.search.corpus import Corpus, Query
from catalog.search.query import rewriting
from catalog.search.query.syntax import And, Node, Word, all_of, leaves, wanted_words
from catalog.search.scoring import ranking
from catalog.search.scoring.closeness import Closeness
from catalog.search.scoring.matching import PREFIX_EXPANSIONS, either, every, matching, url_like
from catalog.search.scoring.pins import pinned_urls
from catalog.search.scoring.weights import Weighted, rarities, weigh
from catalog.search.wording.breaks import break_words
from catalog.search.wording.widening import is_known_absent, widen
from sites.site import Site

MAX_CLAUSES = 900  # every engine accepts 1,024
RANKED_TERMS = 16
PIN_SCORE = 1e6
CANDIDATES = 1000  # in each shard of a large site. Only they are ranked in full
ROUGH_SHARE = 1e-9  # of a rough score. The other matches follow the candidates, in their rough order

Stage = Literal["whole", "rough", "fine"]
Loosen = Callable[[Node], Node]


class Group(msgspec.Struct, frozen=True):
    """What the settings of one or more sites make of the query."""

    tree: Node
    pins: tuple[str, ...]
    boosts: tuple[tuple[str, float], ...]


class Plan:
    def __init__(
        self,
        corpus: Corpus,
        sites: Mapping[str, Site],
        tree: Node,
        loosen: Loosen | None = None,
        closeness: Closeness | None = None,
    ) -> None:
        self._corpus, self._meaning = corpus, ranking.meaning(closeness.lifts if closeness else {})
        self._by_meaning = (
            {"ids": {"values": closeness.sufficient}} if loosen and closeness and closeness.sufficient else None
        )
        self._analyzers = corpus.main_analyzers() or ["other"]
        self._groups: dict[str, Group] = {}
        seen: list[tuple[tuple[Any, ...], Group]] = []
        newer = corpus.widened()
        for name in corpus.generations:
            site = sites[name]
            widened = newer if corpus.generations[name].analysis else None
            settings = (bool(widened), site.stop_words, site.go_words, site.synonyms, site.pins, site.boosts)
            if not (group := next((group for known, group in seen if known == settings), None)):
                seen.append((settings, group := self._group(site, tree, loosen, widened)))
            self._groups[name] = group
        self._distinct = list(dict.fromkeys(self._groups.values()))
        rarity = rarities(corpus, [group.tree for group in self._distinct], loose=loosen is not None)
        self._terms = {group: weigh(group.tree, rarity, self._analyzers[0]) for group in self._distinct}

    def _group(self, site: Site, tree: Node, loosen: Loosen | None, widened: Corpus | None) -> Group:
        pins = pinned_urls(site, tree)
        if widened:
            tree = widen(widened, break_words(widened, tree))
        tree = rewriting.mark_stop_words(tree, site, self._analyzers)
        if site.synonyms:
            tree = rewriting.add_synonyms(
                tree, site.synonyms, functools.partial(self._corpus.stems, self._analyzers[0])
            )
        return Group(loosen(tree) if loosen else tree, pins, tuple(site.boosts.items()))

    def terms(self, site: str) -> list[Weighted]:
        """What to mark on a page of this site."""
        terms = self._terms[self._groups[site]]
        return [each for each in terms if self._analyzers[0] not in getattr(each.term, "optional_in", ())] or terms

    def is_pinned(self, site: str, url: str) -> bool:
        return any(url in _spellings(pinned) for pinned in self._groups[site].pins)

    def is_hopeless(self) -> bool:
        """Whether it needs a word that is already known to be on no page."""
        if self._by_meaning or len(self._distinct) > 1 or (group := self._distinct[0]).pins:
            return False
        needed = group.tree.children if isinstance(group.tree, And) else (group.tree,)
        return any(
            isinstance(each, Word) and not each.optional_in and is_known_absent(self._corpus, each) for each in needed
        )

    def query(self, *, named: bool = False) -> Query:
        return self._staged("whole", named)

    def search(self) -> Query:
        """The part of a search that ranks. The engine takes it neither with another order nor with a collapse.

        A candidate's score is that of `query`. Their number is fixed, so that every page of results is of one list.
        """
        if not self._corpus.is_large:
            return {"query": self.query()}
        fine = {"rescore_query": self._staged("fine"), "query_weight": ROUGH_SHARE, "score_mode": "max"}
        return {"query": self._staged("rough"), "rescore": {"window_size": CANDIDATES, "query": fine}}

    def _staged(self, stage: Stage, named: bool = False) -> Query:
        return self._by_group({group: self._fitted(group, stage, named) for group in self._distinct})

    def unranked(self) -> Query:
        """Matches at least the pages that `query` does, at less cost."""
        queries = {group: matching(group.tree, self._analyzers) for group in self._distinct}
        if any(group.pins or not _fits(query) for group, query in queries.items()):
            return {"match_all": {}}
        return self._by_group(queries)

    def by_meaning_alone(self) -> Query | None:
        """Matches the pages that `query` has though they have none of the words."""
        return {"bool": {"filter": self._by_meaning, "must_not": self.unranked()}} if self._by_meaning else None

    def _by_group(self, queries: dict[Group, Query]) -> Query:
        if len(queries) == 1:
            return queries[self._distinct[0]]
        # Each shard reduces the groups of other indices to nothing, so their clauses cost it nothing.
        return either([{"bool": {"filter": self._indices_of(group), "must": queries[group]}} for group in queries])

    def explain(self, site: str, total: float, scores: Mapping[str, float]) -> list[str]:
        """From a hit's score and those of the named parts of `query(named=True)`."""
        group = self._groups[site]
        own = f"{self._distinct.index(group)}:"
        parts = {name.removeprefix(own): score for name, score in scores.items() if name.startswith(own)}
        if "pin" in parts:
            return ["pinned to this query"]
        boosts = {part: factor for part, factor in group.boosts if parts.pop(f"*{part}", None) is not None}
        standing = total / sum(parts.values()) / math.prod(boosts.values())
        return [
            *(f"+ {score:.3f} {name}" for name, score in sorted(parts.items(), key=lambda item: -item[1])),
            f"x {standing:.3f} standing: links from other pages, text of its own, and its kind",
            *(f'x {factor:g} boost for "{part}"' for part, factor in boosts.items()),
        ]

    def _indices_of(self, group: Group) -> Query:
        indices = [self._corpus.generations[name].index for name, each in self._groups.items() if each == group]
        return {"terms": {"_index": indices}}

    def _fitted(self, group: Group, stage: Stage, named: bool) -> Query:
        """A long query over many languages gives up the rarest languages' stems, then the least words' ranking."""
        analyzers, ranked = self._analyzers, RANKED_TERMS
        while True:
            query = self._query(group, stage, analyzers, ranked, f"{self._distinct.index(group)}:" if named else None)
            if _fits(query) or not analyzers:
                return query
            if len(analyzers) > 1 or not ranked:
                analyzers = analyzers[: len(analyzers) * 2 // 3]
            else:
                ranked //= 2

    def _query(self, group: Group, stage: Stage, analyzers: Sequence[str], ranked: int, label: str | None) -> Query:
        def name(query: Query, text: str) -> Query:
            return query if label is None else {"bool": {"must": query, "_name": label + text}}

        rough = functools.partial(ranking.rough_signals, loose=not isinstance(group.tree, And | Word))
        signals_of = rough if stage == "rough" else ranking.signals
        signals = signals_of(wanted_words(group.tree), self._terms[group][:ranked], analyzers) | self._meaning
        if label is None:
            should = [query for queries in signals.values() for query in queries]
        else:
            should = [name(either(queries), text) for text, queries in signals.items()]
        query: Query = {"bool": {"should": should}}
        if stage != "fine":
            close = [every([self._by_meaning, *_limits(group, analyzers)])] if self._by_meaning else []
            query["bool"]["filter"] = either([matching(group.tree, analyzers), *close])
        boosts = [
            {"filter": name(url_like("", *part.split("*"), ""), f"*{part}"), "weight": factor}
            for part, factor in group.boosts
        ]
        standing = ranking.ROUGH_STANDING if stage == "rough" else ranking.STANDING
        query = {"function_score": {"query": query, "functions": [standing, *boosts]}}
        if group.pins:
            query = either([query, name(_pinned(group, analyzers), "pin")])
        return query


def _pinned(group: Group, analyzers: Sequence[str]) -> Query:
    pages = [
        {"constant_score": {"filter": {"terms": {"url": _spellings(url)}}, "boost": PIN_SCORE * rank}}
        for rank, url in enumerate(reversed(group.pins), 1)
    ]
    return {"bool": {"must": either(pages), "filter": _limits(group, analyzers)}}


def _limits(group: Group, analyzers: Sequence[str]) -> list[Query]:
    """Filters and exclusions hold for a page that need not have the words too."""
    children = group.tree.children if isinstance(group.tree, And) else (group.tree,)
    limits = [child for child in children if rewriting.restricts(child) or not leaves(child)]
    return [matching(all_of(*limits), analyzers)] if limits else []


def _spellings(url: str) -> list[str]:
    return [url.rstrip("/"), url.rstrip("/") + "/"]


def _fits(query: Query) -> bool:
    """Nearly every query is shown to by its text alone, in which each clause ends with a brace, a comma or a space."""
    text = stringzilla.Str(msgspec.json.encode(query))
    most = sum(map(text.count, (b"}", b'","', b" "))) + PREFIX_EXPANSIONS * text.count(b"max_expansions")
    return most <= MAX_CLAUSES or _clauses(query) <= MAX_CLAUSES


def _clauses(query: Any) -> int:
    """At least as many as the engine counts: one for each word that is looked up."""
    if isinstance(query, list):
        return sum(map(_clauses, query))
    if isinstance(query, str):
        return 1
    if not isinstance(query, dict):
        return 0
    if "terms" in query:
        return 1
    if isinstance(text := query.get("query"), str):
        return text.count(" ") + 1 + (not text.isascii()) + int(query.get("max_expansions", 0))
    return sum(map(_clauses, query.values()))
