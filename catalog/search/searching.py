"""One search: the query as typed, then each fallback in turn until one finds something."""

import functools
import time
from collections.abc import Mapping
from typing import Any

from catalog.engine.client import Engine
from catalog.index.door import View
from catalog.search.corpus import Corpus, Query
from catalog.search.model import MAX_SIZE, WINDOW, BadSearch, Hit, Mode, Results, SearchRequest
from catalog.search.query import rewriting
from catalog.search.query.limits import MAX_READ
from catalog.search.query.parser import Parsed, parse
from catalog.search.query.syntax import Node, Word
from catalog.search.results import facets, snippets, translations
from catalog.search.results.marking import Marker
from catalog.search.scoring import questions
from catalog.search.scoring.plan import Loosen, Plan
from catalog.search.understanding import language_of, needs_correction, understand
from catalog.search.vocabulary import spelling
from sites.settings.ranking import RankingSettings
from sites.site import Site

_SHOWN = ("site", "url", "type", "title", "language", "analyzer", "date", "size")


def search(
    engine: Engine,
    sites: Mapping[str, Site],
    generations: Mapping[str, View],
    request: SearchRequest,
    ranking: RankingSettings | None = None,
) -> Results:
    """Search these generations and no others. Without `ranking`, words alone count."""
    started = time.perf_counter()
    _check(request)
    parsed = parse(request.query)
    results = Results(total=0)
    if generations and parsed.tree:
        corpus = Corpus(engine, generations)
        corpus = corpus.speaking(language_of(corpus, parsed))
        parsed, readings = understand(corpus, parsed)
        results = _Search(corpus, sites, request, ranking).answer(parsed, parsed.tree) if parsed.tree else results
        results.readings = results.readings or readings
    results.notice, results.seconds = parsed.notice, round(time.perf_counter() - started, 4)
    return results


def _check(request: SearchRequest) -> None:
    if len(request.query) > MAX_READ:
        raise BadSearch(f"A query has up to {MAX_READ:,} characters. Shorten it.")
    if not 0 <= request.size <= MAX_SIZE or request.page < 1:
        raise BadSearch(f"A page holds up to {MAX_SIZE} results, and the first page is 1.")
    if (request.page - 1) * request.size >= WINDOW:
        raise BadSearch(f"Only the first {WINDOW:,} results can be shown. Add a word or a filter to narrow the search.")


class _Search:
    def __init__(
        self, corpus: Corpus, sites: Mapping[str, Site], request: SearchRequest, ranking: RankingSettings | None
    ) -> None:
        self.corpus, self.sites, self.request, self.ranking = corpus, sites, request, ranking

    def answer(self, parsed: Parsed, tree: Node) -> Results:
        tree, question = spelling.expand_fuzzy(self.corpus, tree), self._study(parsed)
        exact = self._run("all", tree, question)
        if self.request.as_typed:
            return exact
        if exact.total:
            if exact.hits and exact.total <= spelling.rare(self.corpus):
                # A spelling that is much more common will be on the largest sites, if not on those that matched.
                likely = {*self.corpus.sample().generations, *(hit.site for hit in exact.hits)}
                exact.suggestion = self._correction(parsed, tree, self.corpus.only(sorted(likely)))
            if not exact.suggestion and question.by_chance:
                return self._run("any", tree, question, rewriting.some_words)
            return exact
        if (suggestion := self._correction(parsed, tree, self.corpus)) and (
            corrected := self._corrected(tree, suggestion)
        ):
            return corrected
        if rewriting.some_words(tree) != tree:
            meaning = questions.study_meaning(self.corpus, self.sites, parsed, self.ranking)
            some = self._run("any", tree, meaning, rewriting.some_words)
            if some.total:
                return some
        if rewriting.similar_words(tree) != tree:
            similar = self._run("similar", tree, question, self._similar_words)
            if similar.total:
                return similar
        return exact

    def _corrected(self, typed: Node, suggestion: str) -> Results | None:
        mended, readings = understand(self.corpus, parse(suggestion))
        if not mended.tree:
            return None
        tree = spelling.expand_fuzzy(self.corpus, mended.tree)
        is_sentence = questions.is_sentence_query(self.corpus, self.sites, mended)
        if is_sentence and not needs_correction(self.corpus, self.sites, typed, tree):
            return None
        question = self._study(mended)
        results = self._run("corrected", tree, question)
        if is_sentence and (not results.total or (question.by_chance and results.total <= spelling.rare(self.corpus))):
            meaning = questions.study_meaning(self.corpus, self.sites, mended, self.ranking)
            results = self._run("corrected", tree, meaning, rewriting.some_words)
        results.suggestion, results.readings = suggestion, readings
        return results if results.total else None

    def _study(self, parsed: Parsed) -> questions.Question:
        return questions.study(self.corpus, self.sites, parsed, self.ranking)

    def _correction(self, parsed: Parsed, tree: Node, corpus: Corpus) -> str | None:
        marked = rewriting.mark_stop_words(tree, self.sites[next(iter(corpus.generations))], corpus.analyzers())
        return spelling.correct(corpus, parsed, marked, facets.choice(self.request.chosen))

    def _similar_words(self, tree: Node) -> Node:
        return spelling.expand_fuzzy(self.corpus, rewriting.similar_words(tree), guessed=True)

    def _run(self, mode: Mode, tree: Node, question: questions.Question, loosen: Loosen | None = None) -> Results:
        request = self.request
        plan = Plan(self.corpus, self.sites, tree, loosen, question.closeness)
        # Several words that are all needed rule out most sites. One word, or any of several, seldom does.
        selective = not loosen and not isinstance(tree, Word)
        if not (matched := self.corpus.narrowed(plan.unranked) if selective else self.corpus):
            return Results(total=0, mode=mode, facets=facets.none())
        skipped, folds = (request.page - 1) * request.size, translations.are_present(self.corpus)
        body = {
            "query": plan.query(),
            "from": skipped,
            "size": min(request.size, WINDOW - skipped),
            "track_total_hits": WINDOW,
            "_source": [*_SHOWN, *snippets.SOURCE],
            **facets.request(request.chosen, by_work=folds),
        }
        if request.sort == "date":
            body |= {"sort": [{"date": {"order": "desc", "missing": "_last"}}, "_score"], "track_scores": True}
        body = translations.folding(body) if folds else body
        reply = matched.ask(body)
        found, total = reply["hits"]["hits"], reply["hits"]["total"]["value"]
        if folds:
            found = translations.as_wished(matched, body, found, request.languages, loose=loosen is not None)
            total = translations.total(reply)
        hits = self._hits(plan, found)
        return Results(total=min(total, WINDOW), mode=mode, hits=hits, facets=facets.read(reply["aggregations"]))

    def _hits(self, plan: Plan, found: list[dict[str, Any]]) -> list[Hit]:
        site_of = {generation.index: name for name, generation in self.corpus.generations.items()}

        @functools.cache
        def marker(site: str, analyzer: str) -> Marker:
            return Marker(plan.terms(site), functools.partial(self.corpus.stems, analyzer), len(found))

        hits = []
        for each in found:
            page, site = each["_source"], site_of[each["_index"]]
            shown = snippets.snippet(page, marker(site, page["analyzer"]))
            hit = Hit(
                url=page["url"],
                link=shown.link,
                site=site,
                type=page["type"],
                title=page["title"],
                snippet=shown.html,
                section=shown.section,
                language=page.get("language", ""),
                date=page.get("date"),
                size=page["size"],
                score=each["_score"],
                pinned=plan.is_pinned(site, page["url"]),
            )
            if self.request.explain:
                scores = self._signal_scores(plan.query(named=True), site, each["_id"])
                hit.explanation = plan.explain(site, hit.score, scores)
            hits.append(hit)
        return hits

    def _signal_scores(self, query: Query, site: str, key: str) -> dict[str, float]:
        body = {"query": {"bool": {"must": query, "filter": {"ids": {"values": [key]}}}}, "_source": False}
        (hit,) = self.corpus.only([site]).ask(body, include_named_queries_score=True)["hits"]["hits"]
        return dict(hit.get("matched_queries", {}))
