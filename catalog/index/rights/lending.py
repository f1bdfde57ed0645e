"""Link text that a page lent before it was restricted.

Publishing lends none to a wider audience. But rights also narrow between publishes, and a document does not say who
lent its link texts. It lists those with a word that the page lacks, and the lender's own text gives the lender away.
"""

from collections.abc import Mapping
from typing import Any

import msgspec
import regex

from catalog.engine import reads
from catalog.engine.client import Engine
from catalog.index.generations import Generation
from catalog.index.withheld import Query, values_of

MAX_TRIED = 5000  # distinct texts. With more, every one of them counts as lent by a restricted page
_AT_ONCE = 250
_OWN = ("text", "description", "keywords", "file_name", "url_words")
_WORD = regex.compile(r"[\p{L}\p{M}\p{N}]+")


class Borrowers(msgspec.Struct, frozen=True):
    query: Query

    def barred(self, typed: str) -> list[Query]:
        """Such a page is shown only for words that all stand in it, and never if its title may be lent too."""
        own = {"multi_match": {"query": typed, "type": "cross_fields", "operator": "and", "fields": ["text", "title"]}}
        is_safe = {"bool": {"filter": own, "must_not": {"term": {"lent_title": True}}}}
        return [{"bool": {"filter": self.query, "must_not": is_safe}} if typed else self.query]


def lent_fields(document: Mapping[str, Any]) -> dict[str, Any]:
    if not (link_texts := document.get("link_texts")):
        return {}
    own = " ".join([document.get(field, "") for field in _OWN]).casefold()
    words = {text: _WORD.findall(text.casefold()) for text in link_texts}
    strange = {word for word in set().union(*words.values()) if word not in own}
    fields = {
        "lent_texts": [text for text in link_texts if not strange.isdisjoint(words[text])],
        "lent_title": not strange.isdisjoint(_WORD.findall(document["title"].casefold())),
    }
    return {name: value for name, value in fields.items() if value}


def borrowers_from(engine: Engine, generation: Generation, lenders: list[Query], others: Query) -> Borrowers | None:
    """The pages with a link text that one of the `lenders` has, and none of the `others`."""
    if generation.access is None:  # its documents do not list them
        return Borrowers({"exists": {"field": "link_texts"}})
    texts = []
    for text, _ in values_of(engine, generation, "lent_texts"):
        texts.append(text)
        if len(texts) > MAX_TRIED:
            return Borrowers({"exists": {"field": "lent_texts"}})
    # A line of the template is in `about`, on the one page that keeps it findable.
    suspects = _written(engine, generation, texts, {"bool": {"should": lenders}}, ["text", "about"])
    lent = set(suspects).difference(_written(engine, generation, suspects, others, ["text"]))
    return Borrowers({"terms": {"lent_texts": sorted(lent)}}) if lent else None


def _written(engine: Engine, generation: Generation, texts: list[str], pages: Query, fields: list[str]) -> list[str]:
    found = []
    for start in range(0, len(texts), _AT_ONCE):
        batch = texts[start : start + _AT_ONCE]
        phrases = [{"multi_match": {"query": text, "type": "phrase", "fields": fields}} for text in batch]
        body = {"size": 0, "query": pages, "aggs": {"each": {"filters": {"filters": phrases}}}}
        buckets = reads.search(engine, [generation.index], body)["aggregations"]["each"]["buckets"]
        found += [text for text, bucket in zip(batch, buckets, strict=True) if bucket["doc_count"]]
    return found
