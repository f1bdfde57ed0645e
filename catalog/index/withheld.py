"""Which pages of a generation nobody is shown: the hidden, the denied, and those past their unavailable_after.

They stay in the generation, and whoever reads it leaves them out.
"""

import logging
import time
from collections.abc import Collection, Iterable, Iterator
from datetime import datetime
from typing import Any, Literal
from urllib.parse import urlsplit

import msgspec

from catalog.engine import reads
from catalog.engine.client import Engine
from catalog.index.generations import Generation
from catalog.index.hidden import HiddenList
from catalog.index.page import Copy
from sites.errors import ConfigError
from sites.site import Site
from sites.urls.scope import matches

log = logging.getLogger(__name__)

Query = dict[str, Any]
Reason = Literal["hidden", "denied", "borrower"]

UNINDEXED_URL: Query = {"bool": {"must_not": {"exists": {"field": "url"}}}}  # too long for that
_TERMS_AT_ONCE = 50_000  # the engine takes 65,536 in one query
_VALUES_AT_ONCE = 10_000


class Withheld(msgspec.Struct, frozen=True, kw_only=True):
    reasons: dict[str, Reason] = {}  # by key
    digest: int = 0  # of those keys
    expired: int = 0  # the latest unavailable_after that has passed, in milliseconds since 1970
    expiring: int = 0  # the next one to pass
    revision: int = 0  # of the generation

    def is_current(self, generation: Generation) -> bool:
        return self.revision >= generation.revision and not self.is_outdated

    @property
    def is_outdated(self) -> bool:
        return 0 < self.expiring <= _now()

    def queries(self, *, lasting: bool = False) -> list[Query]:
        """Each withheld page matches one. Those that are `lasting` go by the engine's clock, and cannot be cached."""
        queries = terms("_id", self.reasons)
        if lasting and (self.expired or self.expiring):
            queries.append({"range": {"unavailable_after": {"lte": "now"}}})
        elif self.expired:
            queries.append({"range": {"unavailable_after": {"lte": self.expired, "format": "epoch_millis"}}})
        return queries


class Located(msgspec.Struct):
    key: str
    url: str
    copies: list[Copy] = []
    link_texts: list[str] = []
    unavailable_after: datetime | None = None
    audience: str = ""


def withheld_from(
    engine: Engine, generation: Generation, hidden: HiddenList, site: Site | None, earlier: Withheld | None = None
) -> Withheld:
    """Without `site`, nothing is denied and URLs have their plain identity.

    `earlier` is the answer for an earlier revision. Only the pages that were written since are tried against `deny`.
    """
    lent = [key for entry in hidden.entries if generation.created <= entry.since for key in entry.borrowers]
    reasons: dict[str, Reason] = {}
    reasons |= {page.key: "borrower" for page in _find(engine, generation, terms("_id", lent))}
    reasons |= dict.fromkeys(_denied(engine, generation, site.deny, earlier) if site and site.deny else (), "denied")
    keys, urls = hidden.keys_under(site), {url for entry in hidden.entries for url in (entry.url, *entry.also)}
    for page in locate(engine, generation, keys, urls):
        # Some sites answer for a deleted page with their home page, and it is then folded into that.
        if page.key in keys or page.url in urls or not is_home(page.url, site):
            reasons[page.key] = "hidden"
    withheld = Withheld(reasons=reasons, digest=hash(frozenset(reasons)), revision=generation.revision)
    return with_expiry(engine, generation, withheld)


def with_expiry(engine: Engine, generation: Generation, withheld: Withheld) -> Withheld:
    now, field = _now(), "unavailable_after"
    aggs = {
        name: {
            "filter": {"range": {field: {side: now, "format": "epoch_millis"}}},
            "aggs": {"at": {end: {"field": field}}},
        }
        for name, side, end in (("expired", "lte", "max"), ("expiring", "gt", "min"))
    }
    body = {"size": 0, "query": {"exists": {"field": field}}, "aggs": aggs}
    found = reads.search(engine, [generation.index], body)["aggregations"]
    moments = {name: found[name]["at"]["value"] for name in aggs}
    return msgspec.structs.replace(
        withheld, **{name: 0 if at is None else max(int(at), 1) for name, at in moments.items()}
    )


def locate(engine: Engine, generation: Generation, keys: Collection[str], urls: Collection[str]) -> list[Located]:
    """The pages that have one of these keys or URLs, or that such a page was folded into."""
    return _find(engine, generation, [*terms("_id", keys), *terms("copy_keys", keys), *terms("url", urls)])


def locate_in_any_case(engine: Engine, generation: Generation, urls: Collection[str]) -> list[Located]:
    return _find(engine, generation, [{"term": {"url": {"value": url, "case_insensitive": True}}} for url in urls])


def is_home(url: str, site: Site | None) -> bool:
    return urlsplit(url)[2:] in (("", "", ""), ("/", "", "")) or bool(site and url in site.start)


def _now() -> int:
    return int(time.time() * 1000)


def _find(engine: Engine, generation: Generation, queries: list[Query]) -> list[Located]:
    if not queries:
        return []
    found = reads.scan(engine, generation.index, {"bool": {"should": queries}}, Located.__struct_fields__, batch=2000)
    return [msgspec.convert(source | {"key": key}, Located) for key, source in found]


def terms(field: str, values: Iterable[str]) -> list[Query]:
    listed = sorted(values)
    return [{"terms": {field: listed[at : at + _TERMS_AT_ONCE]}} for at in range(0, len(listed), _TERMS_AT_ONCE)]


def _denied(engine: Engine, generation: Generation, deny: list[str], earlier: Withheld | None) -> list[str]:
    """Their keys. The engine cannot run the owner's patterns, so they are tried here."""
    patterns = list(deny)
    if earlier:
        suspects = [*terms("_id", earlier.reasons), {"range": {"revision": {"gt": earlier.revision}}}]
    else:
        urls = [url for url, _ in values_of(engine, generation, "url") if _is_denied(url, patterns)]
        suspects, patterns = [*terms("url", urls), UNINDEXED_URL], list(deny)
    return [page.key for page in _find(engine, generation, suspects) if _is_denied(page.url, patterns)]


def _is_denied(url: str, patterns: list[str]) -> bool:
    """A pattern that is too slow is taken out of `patterns`: every search of the site is waiting for it."""
    for pattern in patterns:
        try:
            if matches(pattern, url):
                return True
        except ConfigError as error:
            log.error("%s Until then it does not take published pages out of search.", error)
            patterns.remove(pattern)
            return True
    return False


def values_of(
    engine: Engine, generation: Generation, field: str, pages: Query | None = None
) -> Iterator[tuple[str, int]]:
    """Each with its number of pages, from the field's own values. A scan would unpack the text of every page."""
    composite: Query = {"size": _VALUES_AT_ONCE, "sources": [{"value": {"terms": {"field": field}}}]}
    body = {"size": 0, "query": pages or {"exists": {"field": field}}, "aggs": {"values": {"composite": composite}}}
    while True:
        found = reads.search(engine, [generation.index], body, request_cache=False)["aggregations"]["values"]
        yield from ((bucket["key"]["value"], bucket["doc_count"]) for bucket in found["buckets"])
        if len(found["buckets"]) < _VALUES_AT_ONCE:
            return
        composite["after"] = found["after_key"]
