"""The pages that are closest to a query in meaning, and what that adds to their scores.

Neither side's scores are stretched to a common range. A side that is sure has a page far ahead of its others, and one
that is guessing has many alike, so in their sum the surer side decides. A page gains the square of how far it
stands out, so that a clear lead counts most.
"""

import math
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from catalog.engine.client import Engine
from catalog.index.door import View
from catalog.meaning import memory, storage
from catalog.meaning.cutting import Span
from catalog.search.corpus import Corpus, Memo, Query
from sites.settings.ranking import RankingSettings

if TYPE_CHECKING:
    from catalog.meaning.table import Comparison, Table

# Closeness is counted in standard deviations of that of unrelated texts.
CANDIDATES = 40  # pages
DEPTH = 4.0  # behind the closest page, past which a page gains nothing
BAND = 1.5  # behind it, within which a page needs none of the words
LOOKS = (100, 1_000, 10_000)  # how many are shown to the door in turn, until enough have passed

# Among more passages, an unrelated one comes closer by chance: in one search of twenty, as close as this.
CHANCE_START, CHANCE_GROWTH = 1.0, 0.65  # the second for each step of the logarithm
CHANCE_LEAST, CHANCE_MOST = 2.5, 5.5
KEYWORDS_SHARE = 0.85  # of that. Fewer words meet fewer things
_MANY_PASSAGES = math.ceil(math.exp((CHANCE_MOST - CHANCE_START) / CHANCE_GROWTH))

_SHOWN: Memo[int] = Memo(1000)


class Candidate(NamedTuple):
    closeness: float
    site: str
    key: str


class Closeness:
    def __init__(
        self,
        compared: Mapping[str, "Comparison"],
        candidates: list[Candidate],
        least: float,
        weight: float,
        is_whole: bool,
    ) -> None:
        self.is_whole = is_whole  # every site had its vectors, and they were up to date
        best = candidates[0].closeness
        base = max(best - DEPTH, candidates[CANDIDATES].closeness if len(candidates) > CANDIDATES else 0)
        close = [each for each in candidates[:CANDIDATES] if each.closeness > base]
        self._spans = {(each.site, each.key): compared[each.site].closest_span(each.key) for each in close}
        self.lifts = {each.key: weight * (each.closeness - base) ** 2 for each in reversed(close)}
        self.sufficient = [each.key for each in close if each.closeness >= max(least, best - BAND)]

    def span(self, site: str, key: str) -> Span | None:
        """Of the closest passage of its text, for a page that is among the closest."""
        return self._spans.get((site, key))


def measure(
    engine: Engine,
    generations: Mapping[str, View],
    settings: RankingSettings,
    text: str,
    limits: Query | None,
    weight: float,
    brief: bool,
) -> Closeness | None:
    """Among the pages within `limits`. None without vectors, without their model, or without a core to spare."""
    corpus = Corpus(engine, generations)
    with memory.spare_core() as is_spare:
        if not is_spare or not (loaded := memory.loaded(engine, settings, generations)):
            return None
        from catalog.meaning.table import Comparison

        questions = {model: model.question(text) for model in {each.model for each in loaded.values()}}
        compared = {site: Comparison(each.table, questions[each.model]) for site, each in loaded.items()}
    behind = {site for site, each in loaded.items() if each.follows != storage.state_of(generations[site])}
    is_open = not (limits or behind) and corpus.is_whole
    for count in LOOKS:
        found = [Candidate(near, site, key) for site, each in compared.items() for near, key in each.closest(count)]
        found = sorted(found, reverse=True)[:count]
        passed = found if is_open else _through_the_door(corpus, found, limits, compared, behind)
        if len(passed) > CANDIDATES or len(found) < count or (passed and found[-1][0] < passed[0][0] - DEPTH):
            break
    passages = sum(_passages_shown(corpus.only([site]), each.table) for site, each in loaded.items())
    chance = CHANCE_START + CHANCE_GROWTH * math.log(max(passages, 1))
    least = max(CHANCE_LEAST, min(chance, CHANCE_MOST) * (KEYWORDS_SHARE if brief else 1))
    is_whole = not behind and len(loaded) == len(generations)
    return Closeness(compared, passed, least, weight, is_whole) if passed else None


def _passages_shown(corpus: Corpus, table: "Table") -> int:
    """As far as their number matters. That of barred pages must not change what a visitor is given."""
    (view,) = corpus.generations.values()
    if corpus.is_whole or view.pages > _MANY_PASSAGES:
        return len(table.spans)
    if (count := _SHOWN.get((corpus.stamp, table.version))) is None:
        hits = corpus.ask({"size": _MANY_PASSAGES, "sort": "_doc", "_source": False})["hits"]["hits"]
        count = _SHOWN.put((corpus.stamp, table.version), sum(table.size_of(hit["_id"]) for hit in hits))
    return count


def _through_the_door(
    corpus: Corpus, found: list[Candidate], limits: Query | None, compared: Mapping[str, "Comparison"], behind: set[str]
) -> list[Candidate]:
    """Those that the visitor may see. Where a site's vectors are `behind` it, a page must not have changed since."""
    query = {"bool": {"filter": [{"ids": {"values": [each.key for each in found]}}, *([limits] if limits else [])]}}
    body = {
        "query": query,
        "size": len(found),
        "track_total_hits": False,
        "_source": storage.MARKED if behind else False,
    }
    site_of = {view.index: site for site, view in corpus.generations.items()}
    pages: dict[tuple[str, str], dict[str, Any]] = {
        (site_of[hit["_index"]], hit["_id"]): hit.get("_source", {}) for hit in corpus.ask(body)["hits"]["hits"]
    }

    def is_unchanged(site: str, key: str) -> bool:
        return site not in behind or compared[site].table.mark(key) == storage.mark_of(pages[site, key])

    return [each for each in found if (each.site, each.key) in pages and is_unchanged(each.site, each.key)]
