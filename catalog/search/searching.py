"""One search: the query as typed, then each fallback in turn until one finds something."""

import functools
import time
from collections.abc import Mapping
from typing import Any

from catalog.engine.client import Engine
from catalog.index.door import View
from catalog.search.corpus import Corpus, Query
from catalog.search.fields.schema import Schema
from catalog.search.model import MAX_SIZE, WINDOW, BadSearch, FieldInfo, Hit, Mode, Results, SearchRequest
from catalog.search.query import rewriting
from catalog.search.query.limits import MAX_READ
from catalog.search.query.parser import Parsed, parse
from catalog.search.query.syntax import Node, Word, all_words
from catalog.search.results import answers, snippets, sources, translations
from catalog.search.results.facets import Facets
from catalog.search.results.marking import Marker
from catalog.search.scoring.closeness import Closeness
from catalog.search.scoring.plan import Loosen, Plan
from catalog.search.scoring.questions import Question
from catalog.search.understanding import language_of, needs_correction, understand
from catalog.search.vocabulary import spelling
from catalog.search.wording.widening import has_compound
from sites.settings.ranking import RankingSettings
from sites.site import Site

_SHOWN = ("site", "url", "type", "title", "language", "analyzer", "date", "size", "fields")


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
    if not generations:
        return Results(total=0)
    corpus = Corpus(engine, generations)
    schema = Schema(corpus, sites, request.chosen.get("site", ()))
    parsed, results = parse(request.query, schema.readers), Results(total=0)
    if parsed.tree:
        typed = " ".join(word.text for word in all_words(parsed.tree))
        corpus = Corpus(engine, {name: view.for_words(typed) for name, view in generations.items()})
        corpus = corpus.speaking(language_of(corpus, parsed))
        parsed, readings = understand(corpus, parsed)
        if parsed.tree:
            results = _Search(corpus, sites, schema, request, ranking).answer(parsed, parsed.tree)
        results.readings = results.readings or readings
    results.fields = schema.described()
    results.notice, results.seconds = parsed.notice, round(time.perf_counter() - started, 4)
    return results


def fields_of(engine: Engine, sites: Mapping[str, Site], generations: Mapping[str, View]) -> list[FieldInfo]:
    """The owner's fields that a search of these generations has."""
    return Schema(Corpus(engine, generations), sites).described() if generations else []


def _check(request: SearchRequest) -> None:
    if len(request.query) > MAX_READ:
        raise BadSearch(f"A query has up to {MAX_READ:,} characters. Shorten it.", "q")
    if not 0 <= request.size <= MAX_SIZE or request.page < 1:
        raise BadSearch(f"A page holds up to {MAX_SIZE} results, and the first page is 1.")
    if (request.page - 1) * request.size >= WINDOW:
        advice = "Add a word or a filter to narrow the search."
        raise BadSearch(f"Only the first {WINDOW:,} results can be shown. {advice}", "page")


class _Search:
    def __init__(
        self,
        corpus: Corpus,
        sites: Mapping[str, Site],
        schema: Schema,
        request: SearchRequest,
        ranking: RankingSettings | None,
    ) -> None:
        self.corpus, self.sites, self.request, self.ranking = corpus, sites, request, ranking
        self.schema, self.order = schema, schema.order(request.sort)
        self.facets = Facets(schema, request.chosen, corpus.generations)
        self._questions: list[Question] = []

    def answer(self, parsed: Parsed, tree: Node) -> Results:
        results = self._first_that_finds(parsed, spelling.expand_fuzzy(self.corpus, tree))
        results.provisional = any(question.is_provisional for question in self._questions)
        return results

    def _question(self, parsed: Parsed, tree: Node) -> Question:
        self._questions.append(Question(self.corpus, self.sites, parsed, tree, self.ranking))
        return self._questions[-1]

    def _first_that_finds(self, parsed: Parsed, tree: Node) -> Results:
        question = self._question(parsed, tree)
        exact = self._run("all", tree, question)
        if self.request.as_typed:
            return exact
        if exact.total:
            if exact.hits and exact.total <= spelling.rare(self.corpus):
                # A spelling that is much more common will be on the largest sites, if not on those that matched.
                likely = {*self.corpus.sample().generations, *(hit.site for hit in exact.hits)}
                exact.suggestion = self._correction(parsed, tree, self.corpus.only(sorted(likely)))
            if not exact.suggestion and question.is_matched_by_chance(exact.total):
                return self._run("any", tree, question, rewriting.some_words)
            return exact
        suggestion = None if question.is_foreign() else self._correction(parsed, tree, self.corpus)
        if suggestion and (corrected := self._corrected(tree, suggestion)):
            return corrected
        if has_some := rewriting.some_words(tree) != tree or has_compound(self.corpus, tree):
            some = self._run("any", tree, question, rewriting.some_words)
            if some.total:
                return some
        if rewriting.similar_words(tree) != tree:
            similar = self._run("similar", tree, None, self._similar_words)
            if similar.total:
                return similar
        if not has_some and question.closeness and question.closeness.sufficient:  # one word is likelier misspelt
            close = self._run("meaning", tree, question, rewriting.some_words)
            if close.total:
                return close
        return exact

    def _corrected(self, typed: Node, suggestion: str) -> Results | None:
        mended, readings = understand(self.corpus, parse(suggestion, self.schema.readers))
        if not mended.tree:
            return None
        tree = spelling.expand_fuzzy(self.corpus, mended.tree)
        question = self._question(mended, tree)
        if question.is_sentence and not needs_correction(self.corpus, question, typed, tree):
            return None
        results = self._run("corrected", tree, question)
        is_open = question.asks or (question.is_sentence and results.total <= spelling.rare(self.corpus))
        if is_open and (not results.total or question.is_matched_by_chance(results.total)):
            results = self._run("corrected", tree, question, rewriting.some_words)
        results.suggestion, results.readings = suggestion, readings
        return results if results.total else None

    def _correction(self, parsed: Parsed, tree: Node, corpus: Corpus) -> str | None:
        marked = rewriting.mark_stop_words(tree, self.sites[next(iter(corpus.generations))], corpus.analyzers())
        return spelling.correct(corpus, parsed, marked, self.facets.choice())

    def _similar_words(self, tree: Node) -> Node:
        return spelling.expand_fuzzy(self.corpus, rewriting.similar_words(tree), guessed=True)

    def _run(self, mode: Mode, tree: Node, question: Question | None, loosen: Loosen | None = None) -> Results:
        request = self.request
        closeness = question.closeness if question and (loosen or question.describes) else None
        plan = Plan(self.corpus, self.sites, tree, loosen, closeness)
        # Several words that are all needed rule out most sites. One word, or any of several, seldom does.
        selective = not loosen and not isinstance(tree, Word)
        if plan.is_hopeless() or not (matched := self.corpus.narrowed(plan.unranked) if selective else self.corpus):
            return Results(total=0, mode=mode, facets=self.facets.none())
        skipped, folds = (request.page - 1) * request.size, translations.are_present(self.corpus)
        quotes = bool(closeness and question and question.asks) and self._shows_answers()
        body = {
            **({"query": plan.query()} if self.order or folds else plan.search()),
            "from": skipped,
            "size": min(request.size + (quotes and request.size == 1), WINDOW - skipped),  # an answer needs a rival
            "track_total_hits": WINDOW,
            **sources.WITHOUT_SOURCE,
            **self.facets.request(by_work=folds),
        }
        if self.order:
            body |= {"sort": self.order, "track_scores": True}
        body = translations.folding(body) if folds else body
        reply = matched.ask(body)
        found, total = reply["hits"]["hits"], reply["hits"]["total"]["value"]
        if folds:
            found = translations.as_wished(matched, body, found, request.languages, loose=loosen is not None)
            total = translations.total(reply)
        found = sources.with_sources(matched, found, [*_SHOWN, *snippets.SOURCE])
        hits = self._hits(plan, found[: request.size], closeness)
        results = Results(
            total=min(total, WINDOW), mode=mode, hits=hits, facets=self.facets.read(reply["aggregations"])
        )
        if mode == "any" and (alone := plan.by_meaning_alone()):
            results.mode = "meaning" if any(matched.count([alone], self.facets.choice())) else mode
        if quotes and question and closeness and hits and not hits[0].pinned:
            marker = self._marker(plan, hits[0].site, found[0]["_source"]["analyzer"], 1)
            results.answer = answers.answer(self.corpus.engine, found, hits[0].site, question, marker)
        return results

    def _shows_answers(self) -> bool:
        is_first = self.request.page == 1 and self.request.sort == "relevance"
        return is_first and bool(self.ranking and self.ranking.answers)

    def _marker(self, plan: Plan, site: str, analyzer: str, hits: int) -> Marker:
        return Marker(plan.terms(site), functools.partial(self.corpus.stems, analyzer), hits)

    def _hits(self, plan: Plan, found: list[dict[str, Any]], closeness: Closeness | None) -> list[Hit]:
        site_of = {generation.index: name for name, generation in self.corpus.generations.items()}

        @functools.cache
        def marker(site: str, analyzer: str) -> Marker:
            return self._marker(plan, site, analyzer, len(found))

        hits = []
        for each in found:
            page, site = each["_source"], site_of[each["_index"]]
            closest = closeness.span(site, each["_id"]) if closeness else None
            shown = snippets.snippet(page, marker(site, page["analyzer"]), closest)
            hit = Hit(
                url=page["url"],
                link=shown.link,
                site=site,
                type=page["type"],
                title=page["title"],
                snippet=shown.html,
                section=shown.section,
                passage=shown.passage,
                language=page.get("language", ""),
                date=page.get("date"),
                size=page["size"],
                score=each["_score"],
                pinned=plan.is_pinned(site, page["url"]),
                fields=self.schema.of_hit(site, page.get("fields", {})),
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
