"""A question holds words that its answer need not use, and a long page can hold all of them by chance."""

from collections.abc import Mapping, Sequence
from typing import Any

import msgspec

from catalog.meaning.model import Model, ready_model
from catalog.search.corpus import Corpus, Query
from catalog.search.query import rewriting
from catalog.search.query.parser import Parsed
from catalog.search.query.syntax import And, Node, Word, is_sentence, wanted_words
from catalog.search.query.tokens import split_words
from catalog.search.scoring.matching import either, every, matching
from catalog.search.scoring.plan import PIN_SCORE, Plan
from catalog.search.scoring.ranking import MEANING
from sites.settings.ranking import RankingSettings
from sites.site import Site

TOGETHER = 30  # distinct words of a page: about a paragraph
CONTENDERS = 3  # a page that has the words together, and still ranks below these, has them by chance
CANDIDATES = 30  # pages that are compared with the question by meaning
REACH = MEANING / 4  # a page that is further behind the best seldom catches up, so it is not worth the model's time
MAX_READ = 1000  # characters of a title and an opening

Found = dict[str, Any]


class Question(msgspec.Struct, frozen=True):
    """It does not depend on paging, sorting or chosen facets, so a visitor stays in one list of results."""

    closeness: dict[str, float] = {}  # in meaning, of the best pages, by their keys
    by_chance: bool = False  # none of the best pages has the words together, and the very best lacks one


def study(corpus: Corpus, sites: Mapping[str, Site], parsed: Parsed, settings: RankingSettings | None) -> Question:
    """Any query may be given. Only a sentence costs time, and only if a page has all its words."""
    if not parsed.tree or not (telling := _telling_words(corpus, sites, parsed)):
        return Question()
    all_words = Plan(corpus, sites, parsed.tree).unranked()
    if not any(corpus.count([all_words])):
        return Question()
    model = _model(corpus, settings)
    found = _candidates(corpus, sites, parsed.tree, model)
    closeness = _closeness(model, parsed.text, found) if model else {}
    best = sorted(found, key=lambda hit: -hit["_score"] - MEANING * closeness.get(hit["_id"], 0))
    together = _together(corpus, telling)
    witnesses = [*map(_only, best[:1]), *(every([_only(hit), together]) for hit in best[1:CONTENDERS])]
    return Question(closeness, by_chance=not any(corpus.count(witnesses, all_words)))


def is_sentence_query(corpus: Corpus, sites: Mapping[str, Site], parsed: Parsed) -> bool:
    return bool(_telling_words(corpus, sites, parsed))


def best_page_has_any(corpus: Corpus, sites: Mapping[str, Site], tree: Node, typed: Sequence[Node]) -> bool:
    """Whether one of these words of a question is on the page that answers it best."""
    having = either([matching(word, corpus.main_analyzers(4)) for word in typed])
    return any(corpus.count([every([_only(hit), having]) for hit in _candidates(corpus, sites, tree, None)[:1]]))


def _only(hit: Found) -> Query:
    return every([{"term": {"_index": hit["_index"]}}, {"ids": {"values": [hit["_id"]]}}])


def study_meaning(
    corpus: Corpus, sites: Mapping[str, Site], parsed: Parsed, settings: RankingSettings | None
) -> Question:
    """For a search that has already settled for some of the words, and so needs the closeness alone."""
    if not parsed.tree or not _telling_words(corpus, sites, parsed) or not (model := _model(corpus, settings)):
        return Question()
    return Question(_closeness(model, parsed.text, _candidates(corpus, sites, parsed.tree, model)))


def _model(corpus: Corpus, settings: RankingSettings | None) -> Model | None:
    return ready_model(settings) if settings and corpus.main_analyzers(1) == ["en"] else None


def _candidates(corpus: Corpus, sites: Mapping[str, Site], tree: Node, model: Model | None) -> list[Found]:
    body = {
        "query": Plan(corpus, sites, tree, rewriting.some_words).query(),
        "size": CANDIDATES if model else CONTENDERS,
        "track_total_hits": False,
        "_source": ["title", "stemmed.opening"] if model else False,
    }
    found: list[Found] = corpus.ask(body)["hits"]["hits"]
    return found


def _closeness(model: Model, text: str, found: list[Found]) -> dict[str, float]:
    if len(rivals := _rivals(found)) < 2:
        return {}
    keys, texts = [hit["_id"] for hit in rivals], [_introduction(hit) for hit in rivals]
    return dict(zip(keys, model.closeness(text, texts), strict=True))


def _rivals(found: list[Found]) -> list[Found]:
    unpinned = [hit for hit in found if hit["_score"] < PIN_SCORE]
    return [hit for hit in unpinned if hit["_score"] > unpinned[0]["_score"] - REACH]


def _introduction(hit: Found) -> str:
    page = hit["_source"]
    return "\n".join([page["title"], *page["stemmed"]["opening"].values()])[:MAX_READ]


def _telling_words(corpus: Corpus, sites: Mapping[str, Site], parsed: Parsed) -> list[Word]:
    """Those of a sentence that are not stop words. Keywords, and a query with any operator, mean what they say."""
    if parsed.tree != And(tuple(split_words(parsed.text))):
        return []
    site = sites[next(iter(corpus.generations))]
    marked = wanted_words(rewriting.mark_stop_words(parsed.tree, site, corpus.main_analyzers(1)))
    telling = [word for word in marked if not word.optional_in]
    return telling if is_sentence(marked) and len(telling) > 1 else []


def _together(corpus: Corpus, telling: list[Word]) -> Query:
    """The stemmed field lists a page's words as they first occur, so a short page has all of its words together."""
    phrase = {"query": " ".join(dict.fromkeys(part for word in telling for part in word.parts)), "slop": TOGETHER}
    return either([{"match_phrase": {f"stemmed.words.{name}": phrase}} for name in corpus.main_analyzers(2)])
