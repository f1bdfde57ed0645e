"""The whole text of one indexed page, as far as the page lets it be quoted."""

from collections.abc import Mapping
from typing import Any

import msgspec

from catalog.engine.client import Engine
from catalog.index.documents import TEXTS, whole_text
from catalog.index.door import View
from catalog.index.quoting import as_shown, shortened
from catalog.search.corpus import Corpus
from catalog.search.model import PageText
from sites.urls.routes import pages_behind, shell_of

_LONGEST_KEYWORD = 8000  # `url` is indexed up to this length
_LONG_URLS = 1000


def page_text(engine: Engine, generations: Mapping[str, View], url: str) -> PageText | None:
    """The page with the URL, or the link, that a hit gave."""
    if not generations:
        return None
    corpus = Corpus(engine, generations)
    link = url.strip().partition(":~:text=")[0]
    urls = [link, *pages_behind(link), shell_of(link)]
    query: dict[str, Any] = {"terms": {"url": [each[:_LONGEST_KEYWORD] for each in urls]}}
    if len(shell_of(link)) > _LONGEST_KEYWORD:
        unindexed = {"bool": {"must_not": {"exists": {"field": "url"}}}}
        found = corpus.ask({"query": unindexed, "size": _LONG_URLS, "_source": ["url"]})["hits"]["hits"]
        query = {"ids": {"values": [hit["_id"] for hit in found if hit["_source"]["url"] in urls]}}
    body = {"query": query, "size": len(urls), "_source": [*PageText.__struct_fields__, *TEXTS, "quotable"]}
    if not (pages := [hit["_source"] for hit in corpus.ask(body)["hits"]["hits"]]):
        return None
    page = as_shown(next((each for likely in urls for each in pages if each["url"] == likely), pages[0]))
    return msgspec.convert(page | {"text": shortened(whole_text(page), page.get("max_snippet"))}, PageText)
