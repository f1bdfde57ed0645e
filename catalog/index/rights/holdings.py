"""For whom the pages of one revision are: as they were published, and as newer `access` rules narrow that."""

import threading
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator

from cachetools import LRUCache

from catalog.engine import reads
from catalog.engine.client import Engine
from catalog.index.generations import Generation
from catalog.index.rights.lending import borrowers_from
from catalog.index.rights.sight import RESTRICTED, Sight
from catalog.index.withheld import UNINDEXED_URL, Query, terms, values_of
from sites.audience import OPEN, Audience, both, includes, is_within, lists_of
from sites.site import Site
from sites.urls.access import Access, stricter

_NARROWED: Query = {"term": {"narrowed": True}}


class Holdings:
    def __init__(self, engine: Engine, generation: Generation, site: Site | None) -> None:
        self.pages = Counter(dict(values_of(engine, generation, "audience")))  # but for those in `narrowed`
        is_restricted = bool(self.pages)
        self.narrowed: dict[Audience, list[str]] = defaultdict(list)  # keys, by their audience under today's rules
        for key, published, now in sorted(_narrowed(engine, generation, site)) if site else ():
            self.narrowed[now].append(key)
            self.pages.subtract([published] if published else [])
        self.digest = hash(repr(self.narrowed)) if self.narrowed else 0
        earlier = values_of(engine, generation, "audience", _NARROWED) if is_restricted else ()
        self._late = {*self.narrowed, *(audience for audience, _ in earlier)}  # those of pages that lent as wider ones
        keys = terms("_id", (key for keys in self.narrowed.values() for key in keys))
        still_open = {"bool": {"must_not": [RESTRICTED, *keys]}}
        self._borrowers = borrowers_from(engine, generation, still_open) if self._late else None
        self._by_role: dict[str, list[Audience]] = defaultdict(list)
        for audience in {*self.pages, *self._late}:
            for role in frozenset().union(*lists_of(audience)):
                self._by_role[role].append(audience)
        self._total = self.pages.total() + sum(map(len, self.narrowed.values()))
        self._sights: LRUCache[frozenset[str], Sight] = LRUCache(256)
        self._lock = threading.Lock()

    def sight(self, roles: Collection[str] | None) -> Sight:
        """The owner's roles are None."""
        if roles is None:
            return Sight()
        relevant = frozenset(role for role in roles if role in self._by_role)
        with self._lock:
            if relevant not in self._sights:
                self._sights[relevant] = self._sight(relevant)
            return self._sights[relevant]

    def _sight(self, roles: frozenset[str]) -> Sight:
        own = {audience for role in roles for audience in self._by_role[role] if includes(audience, roles)}
        audiences = {audience: self.pages[audience] for audience in sorted(own) if audience in self.pages}
        seen = sum(audiences.values()) + sum(len(self.narrowed.get(audience, ())) for audience in own)
        return Sight(
            audiences=audiences,
            shut={audience: keys for audience, keys in self.narrowed.items() if audience not in own},
            borrowers=None if self._late <= own else self._borrowers,
            unseen=self._total - seen,
        )


def _narrowed(engine: Engine, generation: Generation, site: Site) -> Iterator[tuple[str, Audience, Audience]]:
    """Each key with its published audience, and that of today. The engine cannot match the rules as `Access` does."""
    if not (rules := stricter(site.access, generation.access or {})):
        return
    access = Access(rules, site.default_documents)
    urls = [url for url, _ in values_of(engine, generation, "url") if access.matching(url)]
    suspects = {"bool": {"should": [*terms("url", urls), UNINDEXED_URL]}}
    for key, page in reads.scan(engine, generation.index, suspects, ["url", "audience"], batch=2000):
        published, ruled = page.get("audience", OPEN), access.audience(page["url"])
        if not is_within(published, ruled):
            yield key, published, both(published, ruled)
