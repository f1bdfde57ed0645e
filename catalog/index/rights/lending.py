"""Link text that a page lent before it was restricted.

Publishing lends none to a wider audience. But rights also narrow between publishes, and a document does not say who
lent its link texts. It lists those with a word that the page lacks, and one that no open page has counts as a secret.
"""

import itertools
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
_OWN = ("description", "keywords", "file_name", "url_words")
_WRITTEN = ["text", "borrowed", "comments", "template_text"]
_WORD = regex.compile(r"[\p{L}\p{M}\p{N}]+")


class Borrowers(msgspec.Struct, frozen=True):
    query: Query
    titled: Query = msgspec.field(default_factory=lambda: {"term": {"lent_title": True}})

    def barred(self, typed: str) -> list[Query]:
        """Such a page is shown only for words that all stand in it, and never if its title may be lent too."""
        own = {"multi_match": {"query": typed, "type": "cross_fields", "operator": "and", "fields": ["text", "title"]}}
        is_safe = {"bool": {"filter": own, "must_not": self.titled}}
        return [{"bool": {"filter": self.query, "must_not": is_safe}} if typed else self.query]


def lent_fields(document: Mapping[str, Any]) -> dict[str, Any]:
    if not (link_texts := document.get("link_texts")):
        return {}
    names = (*_OWN, "title") if document.get("has_own_title") else _OWN
    words = {text: _WORD.findall(text.casefold()) for text in link_texts}
    strange = set().union(*words.values())
    # Most words stand in the short fields, and are not looked for in the text.
    for own in (*(document.get(name) for name in names), "\n".join(document.get("headings", ())), document["text"]):
        if own and strange:
            own = own.casefold()
            strange = {word for word in strange if word not in own}
    fields = {
        "lent_texts": [text for text in link_texts if not strange.isdisjoint(words[text])],
        "lent_title": not strange.isdisjoint(_WORD.findall(document["title"].casefold())),
    }
    return {name: value for name, value in fields.items() if value}


def borrowers_from(engine: Engine, generation: Generation, still_open: Query) -> Borrowers | None:
    """The pages with a link text that none of these has."""
    if generation.access is None:  # its documents do not list them
        return Borrowers({"exists": {"field": "link_texts"}}, {"bool": {"must_not": {"term": {"type": "html"}}}})
    texts = [text for text, _ in itertools.islice(values_of(engine, generation, "lent_texts"), MAX_TRIED + 1)]
    if len(texts) > MAX_TRIED:
        return Borrowers({"exists": {"field": "lent_texts"}})
    lent = []
    for start in range(0, len(texts), _AT_ONCE):
        batch = texts[start : start + _AT_ONCE]
        phrases = [{"multi_match": {"query": text, "type": "phrase", "fields": _WRITTEN}} for text in batch]
        body = {"size": 0, "query": still_open, "aggs": {"each": {"filters": {"filters": phrases}}}}
        buckets = reads.search(engine, [generation.index], body)["aggregations"]["each"]["buckets"]
        lent += [text for text, bucket in zip(batch, buckets, strict=True) if not bucket["doc_count"]]
    return Borrowers({"terms": {"lent_texts": lent}}) if lent else None
