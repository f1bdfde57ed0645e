"""A page with translations is shown once: in the visitor's language, if that version matches too."""

from collections.abc import Sequence
from typing import Any

from catalog.search.corpus import Corpus, Memo, Query
from catalog.search.model import WINDOW
from catalog.search.results.sources import WITHOUT_SOURCE
from catalog.search.scoring.plan import PIN_SCORE

MAX_WISHES = 8
MAX_VERSIONS = 400  # that are read for one page of results
AS_GOOD = 0.6  # of the best version's score. Where some of the words will do, a version may have only the least
WORKS: Query = {"works": {"cardinality": {"field": "work", "precision_threshold": WINDOW}}}
_AKIN = {"no": ("nb", "nn"), "nb": ("no", "nn"), "nn": ("no", "nb")}

Found = dict[str, Any]

_PRESENT: Memo[bool] = Memo(1000)


def are_present(corpus: Corpus) -> bool:
    """Whether there are any to fold. The engine can fold none while an index of 0.1.0 is searched too."""
    if (present := _PRESENT.get(corpus.stamp)) is None:
        without_work: Query = {"bool": {"must_not": {"exists": {"field": "work"}}}}
        translated, old = corpus.count([{"exists": {"field": "edition"}}, without_work])
        present = _PRESENT.put(corpus.stamp, bool(translated and not old))
    return present


def folding(body: Query) -> Query:
    """The same search, with only the best version of each work."""
    total = {"filter": body.get("post_filter", {"match_all": {}}), "aggs": WORKS}
    return body | {
        "collapse": {"field": "work"},
        "aggs": body["aggs"] | {"total": total},
        "docvalue_fields": ["url", "edition"],
    }


def total(reply: dict[str, Any]) -> int:
    return int(reply["aggregations"]["total"]["works"]["value"])


def as_wished(corpus: Corpus, body: Query, found: list[Found], languages: Sequence[str], *, loose: bool) -> list[Found]:
    """The hits of a folding search, each in the query's language, the visitor's, or that of most pages."""
    tags = filter(None, [corpus.spoken, *languages[:MAX_WISHES], *corpus.main_analyzers(1)])
    wishes = list(dict.fromkeys(each for tag in tags for each in (tag, *_AKIN.get(_language(tag), ()))))

    def rank(hit: Found) -> tuple[int, bool]:
        edition = hit["fields"]["edition"][0]
        place = next((place for place, tag in enumerate(wishes) if _language(tag) == _language(edition)), len(wishes))
        return place, edition not in wishes

    best = {_work(hit): hit for hit in found}
    if not (works := [_work(hit) for hit in found if "edition" in hit["fields"] and _may_improve(rank(hit), wishes)]):
        return found
    wanted = sorted(set(map(_language, wishes)))
    editions = [{"terms": {"edition": wanted}}, *({"prefix": {"edition": f"{each}-"}} for each in wanted)]
    limits = [{"terms": {"work": works}}, {"bool": {"should": editions}}, body.get("post_filter", {"match_all": {}})]
    query = {"bool": {"must": body["query"], "filter": limits}}
    others = WITHOUT_SOURCE | {"query": query, "size": MAX_VERSIONS, "docvalue_fields": ["url", "work", "edition"]}
    chosen = dict(best)
    for version in corpus.ask(others)["hits"]["hits"]:
        work = _work(version)
        if rank(version) < rank(chosen[work]) and _may_replace(best[work]["_score"], version["_score"], loose):
            chosen[work] = version
    return list(chosen.values())


def _may_improve(rank: tuple[int, bool], wishes: Sequence[str]) -> bool:
    """Another region's version is worth asking for only if the visitor named a region."""
    place, is_inexact = rank
    return place > 0 or (is_inexact and any("-" in tag and _language(tag) == _language(wishes[0]) for tag in wishes))


def _may_replace(best: float, other: float, loose: bool) -> bool:
    """A pinned page gives way only to another."""
    if best >= PIN_SCORE:
        return other >= PIN_SCORE
    return not loose or other >= AS_GOOD * best


def _work(hit: Found) -> int:
    return int(hit["fields"]["work"][0])


def _language(tag: str) -> str:
    return tag.partition("-")[0]
