"""The generations that one request may touch, and the ways to ask the engine about them."""

import contextlib
import functools
import re
import threading
from collections import Counter
from collections.abc import Callable, Collection, Generator, Hashable, Iterable, Mapping, Sequence
from typing import Any, Generic, TypeVar

from cachetools import LRUCache

from catalog.engine import reads
from catalog.engine.client import Engine
from catalog.index.door import View
from catalog.index.rights.sight import RESTRICTED
from catalog.language import porter
from catalog.language.words import MAX_LETTERS, fold

Query = dict[str, Any]
Key = TypeVar("Key", bound=Hashable)
Value = TypeVar("Value")
Tallies = Mapping[Hashable, Callable[[], Query]]  # a query is made only if the count for its key is not remembered

SAMPLE_SITES = 4
MANY_SITES = 12
LARGE = 5000  # pages of a site
_FEW = 24  # queries, which together stay within the engine's limit on clauses
_PLAIN = re.compile(f"[a-z]{{1,{MAX_LETTERS}}}")
_SHARDS_AT_ONCE = 32
_ANALYZE_BATCH = _COUNT_BATCH = 500


class Memo(Generic[Value]):
    """A bounded cache for all threads. What is keyed by a stamp never goes stale."""

    def __init__(self, size: int, size_of: Callable[[Value], int] | None = None) -> None:
        self._values: LRUCache[Hashable, Value] = LRUCache(size, size_of)
        self._lock = threading.Lock()

    def get(self, key: Hashable) -> Value | None:
        with self._lock:
            return self._values.get(key)

    def put(self, key: Hashable, value: Value) -> Value:
        with self._lock, contextlib.suppress(ValueError):  # it alone is too large
            self._values[key] = value
        return value


_ANALYZERS: Memo[dict[str, int]] = Memo(10_000)
_STEMS: Memo[frozenset[str]] = Memo(100_000)
_TALLIES: Memo[int] = Memo(200_000)


@functools.lru_cache(maxsize=65536)
def _english_stems(word: str) -> frozenset[str] | None:
    """None if only the engine can tell."""
    return frozenset([porter.stem(word)]) if _PLAIN.fullmatch(word) else None


class Corpus:
    """To all who ask through it, the pages that the door withholds do not exist."""

    def __init__(self, engine: Engine, generations: Mapping[str, View], spoken: str = "") -> None:
        if not generations:
            raise ValueError("A search that names no index would read every index.")
        self.engine, self.generations = engine, generations
        self.spoken = spoken  # the analyzer of the query's language, if its words show that
        self.indices = tuple(generation.index for generation in generations.values())

    @functools.cached_property
    def stamp(self) -> int:
        """The key for all that is kept of its answers."""
        return hash(tuple(view.stamp for view in self.generations.values()))

    @functools.cached_property
    def _barred(self) -> list[Query]:
        """Most sites bar the restricted pages and no more, and one clause serves for them all."""
        barred = {view.index: view.barred for view in self.generations.values()}
        if len(plain := [index for index in barred if barred[index] == [RESTRICTED]]) == len(barred):
            return [RESTRICTED]
        groups = [(plain, [RESTRICTED]), *(([index], its) for index, its in barred.items() if its != [RESTRICTED])]
        return [
            {"bool": {"filter": {"terms": {"_index": indices}}, "should": queries, "minimum_should_match": 1}}
            for indices, queries in groups
            if indices and queries
        ]

    @property
    def is_whole(self) -> bool:
        """Whether the engine's lists of terms, which know nothing of the door, hold no barred page's words."""
        return all(view.is_whole for view in self.generations.values())

    @property
    def is_large(self) -> bool:
        """Whether the work for each page outweighs that for each term of a query."""
        return any(view.pages > LARGE for view in self.generations.values())

    def _shown(self, query: Query | None) -> Query:
        query = query or {"match_all": {}}
        return {"bool": {"must": query, "must_not": self._barred}} if self._barred else query

    def only(self, sites: Iterable[str]) -> "Corpus":
        return Corpus(self.engine, {name: self.generations[name] for name in sites}, self.spoken)

    def speaking(self, analyzer: str) -> "Corpus":
        return Corpus(self.engine, self.generations, analyzer)

    def sample(self) -> "Corpus":
        """The largest sites: enough to tell common words from rare ones, at a cost that does not grow."""
        largest = sorted(self.generations, key=lambda name: (-self.generations[name].pages, name))
        return self.only(largest[:SAMPLE_SITES]) if len(largest) > SAMPLE_SITES else self

    def narrowed(self, query: Callable[[], Query]) -> "Corpus | None":
        """The sites with a match, if any has one. Every index pays for each clause of a ranked query, match or not,
        so among many sites it pays to ask a plain question first.
        """
        if len(self.indices) < MANY_SITES:
            return self
        indices = {"indices": {"terms": {"field": "_index", "size": len(self.indices), "execution_hint": "map"}}}
        reply = self.ask({"query": query(), "size": 0, "terminate_after": 1, "aggs": indices})
        found = {bucket["key"] for bucket in reply["aggregations"]["indices"]["buckets"]}
        sites = [name for name, generation in self.generations.items() if generation.index in found]
        return self.only(sites) if sites else None

    def ask(self, body: Query, **params: Any) -> dict[str, Any]:
        """One search. It answers from every shard, or raises.

        The engine's suggester and `min_doc_count: 0` read the terms of barred pages too. Unless the corpus
        `is_whole`, `pages_with_terms` or `shown_words` must confirm each before it is used.
        """
        if self._barred:
            body = body | {"query": self._shown(body.get("query"))}
        if body.get("size") != 0:
            body = reads.in_one_thread(self.engine, body)
        if len(self.indices) >= MANY_SITES:  # the engine's cache adds half to the time that a small shard takes
            params["request_cache"] = False
        return reads.search(self.engine, self.indices, body, max_concurrent_shard_requests=_SHARDS_AT_ONCE, **params)

    def scan(self, source: Sequence[str]) -> Generator[dict[str, Any], None, None]:
        """These fields of every page."""
        for index in self.indices:
            with contextlib.closing(reads.scan(self.engine, index, self._shown(None), source)) as pages:
                yield from (page for _, page in pages)

    def count(self, queries: Sequence[Query], within: Query | None = None) -> list[int]:
        """How many live pages match each query. The index's own statistics would count deleted pages too."""
        if not queries:
            return []
        if not within and self.is_large and len(queries) <= _FEW:  # or every page is tried against each
            within = {"bool": {"should": queries}}
        each = {"filters": {"filters": {str(place): query for place, query in enumerate(queries)}}}
        body = {"size": 0, "track_total_hits": False, "query": within or {"match_all": {}}, "aggs": {"each": each}}
        buckets = self.ask(body)["aggregations"]["each"]["buckets"]
        return [buckets[str(place)]["doc_count"] for place in range(len(queries))]

    def pages_with_terms(self, wanted: Collection[tuple[str, str]]) -> dict[tuple[str, str], int]:
        """For each field and term of the engine's own lists, how many pages that are shown have it."""
        return self._counted(wanted, lambda each: {"term": {each[0]: each[1]}})

    def shown_words(self, listed: Collection[str]) -> set[str]:
        """Those that a page that is shown has."""
        options = {"fields": ["text", "about"], "operator": "and"}
        counts = self._counted(listed, lambda word: {"multi_match": {"query": word, **options}})
        return {word for word, pages in counts.items() if pages}

    def _counted(self, wanted: Collection[Key], query: Callable[[Key], Query]) -> dict[Key, int]:
        counts = self.tally({("listed", each): functools.partial(query, each) for each in wanted})
        return {each: counts["listed", each] for each in wanted}

    def tally(self, wanted: Tallies, along: Tallies | None = None) -> dict[Hashable, int]:
        """As `count`, but remembered. If it takes a request, that brings the counts for `along` too."""
        known = {key: self.tallied(key) for key in wanted}
        if missing := {key: wanted[key] for key, count in known.items() if count is None}:
            missing |= {key: query for key, query in (along or {}).items() if self.tallied(key) is None}
            queries = [query() for query in missing.values()]
            batches = (queries[start : start + _COUNT_BATCH] for start in range(0, len(queries), _COUNT_BATCH))
            counts = [count for batch in batches for count in self.count(batch)]
            known |= {key: _TALLIES.put((self.stamp, key), count) for key, count in zip(missing, counts, strict=True)}
        return {key: known[key] or 0 for key in wanted}

    def tallied(self, key: Hashable) -> int | None:
        return _TALLIES.get((self.stamp, key))

    def analyzers(self) -> Counter[str]:
        """The number of pages that each language's analyzer has read."""
        return self._analyzers

    @functools.cached_property
    def _analyzers(self) -> Counter[str]:
        known = {view.index: _ANALYZERS.get(view.stamp) for view in self.generations.values()}
        if missing := [name for name, generation in self.generations.items() if known[generation.index] is None]:
            known |= self.only(missing)._read_analyzers()
        total: Counter[str] = Counter()
        for counts in known.values():
            total.update(counts)
        return total

    def main_analyzers(self, most: int | None = None) -> list[str]:
        """That of the query's language comes first, and then those that have read the most pages."""
        names = [name for name, _ in self.analyzers().most_common()]
        return sorted(names, key=lambda name: name != self.spoken)[:most]

    def _read_analyzers(self) -> dict[str, dict[str, int]]:
        inner = {"analyzers": {"terms": {"field": "analyzer", "size": 100}}}
        outer = {"indices": {"terms": {"field": "_index", "size": len(self.indices)}, "aggs": inner}}
        found: dict[str, dict[str, int]] = {index: {} for index in self.indices}
        for bucket in self.ask({"size": 0, "aggs": outer})["aggregations"]["indices"]["buckets"]:
            found[bucket["key"]] = {each["key"]: each["doc_count"] for each in bucket["analyzers"]["buckets"]}
        return {view.index: _ANALYZERS.put(view.stamp, found[view.index]) for view in self.generations.values()}

    def stems(self, analyzer: str, words: Collection[str]) -> dict[str, frozenset[str]]:
        """The stems of each word, by the stemmer that indexed the pages."""
        known = {word: _english_stems(word) if analyzer == "en" else None for word in words}
        known |= {word: _STEMS.get((self.engine.url, analyzer, word)) for word in words if not known[word]}
        missing = [word for word, stems in known.items() if stems is None]
        for start in range(0, len(missing), _ANALYZE_BATCH):
            known |= self._read_stems(analyzer, missing[start : start + _ANALYZE_BATCH])
        return {word: stems or frozenset() for word, stems in known.items()}

    def analyze(self, body: Query) -> list[dict[str, Any]]:
        """The tokens of a text. An older generation may lack a language's analyzer, so the newest kind is asked."""
        index = max(self.generations.values(), key=lambda view: view.analysis).index
        tokens: list[dict[str, Any]] = self.engine.request("POST", f"/{index}/_analyze", body)["tokens"]
        return tokens

    def widened(self) -> "Corpus | None":
        """The generations in which a word is looked for in its other forms and spellings, if there are any."""
        sites = [name for name, view in self.generations.items() if view.analysis]
        return self if len(sites) == len(self.generations) else self.only(sites) if sites else None

    def _read_stems(self, analyzer: str, words: list[str]) -> dict[str, frozenset[str]]:
        owners = [word for word in words for _ in range(len(word.encode("utf-16-le")) // 2 + 1)]
        found: dict[str, set[str]] = {word: set() for word in words}
        for token in self.analyze({"analyzer": analyzer, "text": " ".join(words)}):
            found[owners[token["start_offset"]]].add(fold(token["token"]))
        return {word: _STEMS.put((self.engine.url, analyzer, word), frozenset(found[word])) for word in words}
