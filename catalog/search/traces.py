"""What other pages have of a page's text."""

from collections.abc import Collection, Iterator

from catalog.index.documents import TEXTS
from catalog.language import words
from catalog.search.corpus import Corpus, Query

STRETCH, SHORTEST = 8, 4  # words
MAX_STRETCHES = 300
MAX_PAGES = 20  # a stretch that more pages have is a formula of the site, and no text of one page
_AT_ONCE = 300


def pages_repeating(corpus: Corpus, text: str) -> list[str]:
    """The URLs of the pages that have stretches of this text word for word. Those with the most come first."""
    stretches = list(dict.fromkeys(_stretches(text)))
    sample = stretches[:: len(stretches) // MAX_STRETCHES + 1]
    queries: list[Query] = [{"multi_match": {"query": each, "type": "phrase", "fields": TEXTS}} for each in sample]
    counts = corpus.count(queries)
    telling = [query for query, pages in zip(queries, counts, strict=True) if 0 < pages <= MAX_PAGES]
    if not telling:
        return []
    query = {"bool": {"should": [{"constant_score": {"filter": each}} for each in telling]}}
    hits = corpus.ask({"query": query, "size": MAX_PAGES, "sort": ["_score", "url"], "_source": ["url"]})["hits"][
        "hits"
    ]
    return list(dict.fromkeys(hit["_source"]["url"] for hit in hits))


def unknown_words(corpus: Corpus, candidates: Collection[str]) -> set[str]:
    """Those that are in no page's text."""
    listed, counts = sorted(candidates), []
    for start in range(0, len(listed), _AT_ONCE):
        counts += corpus.count([{"match": {"text": word}} for word in listed[start : start + _AT_ONCE]])
    return {word for word, pages in zip(listed, counts, strict=True) if not pages}


def _stretches(text: str) -> Iterator[str]:
    """They overlap by half, so a quotation of a dozen words holds one wherever it starts."""
    for line in text.split("\n"):
        # The index marks where a Chinese or Japanese clause ends, so its punctuation must stay in the phrase.
        unspaced = words.is_unspaced(line[:1]) and line.count(" ") < len(line) / 20
        units, joint, scale = (list(line), "", 2) if unspaced else (line.split(), " ", 1)
        length = STRETCH * scale
        last = max(0, len(units) - length)
        if len(units) >= SHORTEST * scale:
            yield from (joint.join(units[start : start + length]) for start in [*range(0, last, length // 2), last])
