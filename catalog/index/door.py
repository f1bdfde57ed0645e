"""The one door to the live pages. It applies the rights of sites and pages, hidden pages, `deny` and unavailable_after.

All that reads pages for a visitor takes Views, which are made only here. It filters by `View.barred`, and keys
what it keeps by `View.stamp`.
"""

import threading
from collections.abc import Collection, Hashable, Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import msgspec

from catalog.engine import indices
from catalog.engine.client import Engine
from catalog.index import hidden
from catalog.index.generations import Generation, admits, aliased_generations
from catalog.index.hidden import HiddenList
from catalog.index.rights.holdings import Holdings
from catalog.index.rights.sight import Sight
from catalog.index.withheld import Query, Withheld, locate, with_expiry, withheld_from
from sites.audience import both, includes
from sites.site import Site
from sites.urls.access import Access
from sites.urls.address import parse

_SITES_AT_ONCE = 4


class View(Generation, frozen=True, kw_only=True):
    """A generation as it may be read at this moment."""

    withheld: Withheld
    sight: Sight = Sight()
    narrowing: int = 0  # a digest of what newer `access` rules take away, if they take anything

    @property
    def barred(self) -> list[Query]:
        """No page that matches one of these is shown or counted."""
        return [*self.withheld.queries(), *self.sight.queries()]

    @property
    def is_whole(self) -> bool:
        """Whether this revision has no barred page."""
        return self.sight.is_whole and not (self.withheld.reasons or self.withheld.expired)

    @property
    def edition(self) -> Hashable:
        """What its stamp has in common with that of every other visitor."""
        return self.index, self.revision, self.withheld.digest, self.withheld.expired, self.narrowing

    @property
    def stamp(self) -> Hashable:
        """Two views with one stamp show the same pages."""
        return self.edition, self.sight.stamp

    def for_words(self, typed: str) -> "View":
        """For a query with these words, and no others. See `Borrowers`."""
        return self._seen_with(msgspec.structs.replace(self.sight, typed=typed)) if self.sight.borrowers else self

    def parts(self) -> list["View"]:
        """Each page is in one. What is kept of a part serves more visitors than what is kept of the whole."""
        return list(map(self._seen_with, self.sight.parts()))

    def _seen_with(self, sight: Sight) -> "View":
        return msgspec.structs.replace(self, sight=sight)


def visible_generations(engine: Engine, sites: Mapping[str, Site], roles: Collection[str] | None) -> dict[str, View]:
    """The live generations that a visitor with these roles may search. The owner, whose roles are None, sees all.

    Search these indices by name, not through the alias: the alias may move to pages with another audience.
    It takes one request, unless a generation, the hidden pages or a site's rules have changed.
    """
    targets = f"{indices.site_alias(engine, '*')},{hidden.revision_pattern(engine)}"
    params = {"filter_path": "*.aliases.*.is_write_index"}
    aliases = engine.request("GET", f"/{targets}/_alias", params=params, missing_ok=True) or {}
    live = aliased_generations(engine, {name: aliases[name] for name in aliases if name != hidden.index_name(engine)})
    admitted = {
        name: (live[name], site)
        for name, site in sites.items()
        if name in live and (roles is None or admits([site.audience, *live[name].audiences], roles))
    }
    known = _memory_of(engine).known(engine, hidden.revision_in(engine, aliases), admitted)
    return {name: _view(live[name], known[name], roles) for name in admitted}


def view_of(engine: Engine, name: str, site: Site) -> View | None:
    """One site's, for its owner."""
    return visible_generations(engine, {name: site}, None).get(name)


def without_hidden(engine: Engine, sites: Mapping[str, Site], urls: Collection[str]) -> set[str]:
    """Those of these URLs that are not hidden, for links that come from no generation."""
    memory = _memory_of(engine)
    with memory.lock:
        listed = memory.listed(engine, hidden.current_revision(engine))
    distinct = {repr(hidden.identity_rules(site)): site for site in sites.values()}
    rules = [None, *distinct.values()] if listed.entries else []
    return {
        url for url in urls if all(listed.keys_under(each).isdisjoint(hidden.keys_of([url], each)) for each in rules)
    }


def without_restricted(engine: Engine, sites: Mapping[str, Site], roles: Collection[str], urls: set[str]) -> set[str]:
    """Those of these URLs that neither `access` nor their own pages keep from this visitor, for the same links."""
    barred: set[str] = set()
    for site in sites.values():
        hosts, access = set(map(_host, site.start)), Access(site.access, site.default_documents)
        barred.update(url for url in urls if _host(url) in hosts and not includes(access.audience(url), roles))
    for name, view in visible_generations(engine, sites, roles).items() if urls else ():
        if view.sight.unseen:
            keys = {url: hidden.keys_of([url], sites[name]) for url in urls}
            for page in locate(engine, view, set().union(*keys.values()), urls):
                ruled = Access(sites[name].access, sites[name].default_documents).audience(page.url)
                if not includes(both(page.audience, ruled), roles):
                    its = {page.key, *(copy.key for copy in page.copies)}
                    barred.update(url for url in urls if url == page.url or its & keys[url])
    return urls - barred


def _host(url: str) -> str:
    return address.host.removeprefix("www.") if (address := parse(url)) else ""


class _Known(NamedTuple):
    grounds: Any  # all that the rest follows from, but for the revision and the time
    withheld: Withheld
    holdings: Holdings


def _view(generation: Generation, known: _Known, roles: Collection[str] | None) -> View:
    """Its `pages` are those that the visitor has the right to see."""
    sight = known.holdings.sight(roles)
    fields = msgspec.structs.asdict(msgspec.structs.replace(generation, pages=generation.pages - sight.unseen))
    return View(**fields, withheld=known.withheld, sight=sight, narrowing=known.holdings.digest)


class _Memory:
    """What one connection last worked out. A thread that finds it outdated waits, and is never given the old."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self._hidden = HiddenList()
        self._sites: dict[str, _Known] = {}

    def listed(self, engine: Engine, revision: str) -> HiddenList:
        if self._hidden.revision != revision:
            self._hidden = hidden.read(engine, revision)
        return self._hidden

    def known(self, engine: Engine, revision: str, sites: dict[str, tuple[Generation, Site]]) -> dict[str, _Known]:
        grounds = {
            name: (generation.index, revision, site.deny, site.access, hidden.identity_rules(site))
            for name, (generation, site) in sites.items()
        }
        found = {name: self._known(name, grounds[name]) for name in sites}
        if all(each and each.withheld.is_current(sites[name][0]) for name, each in found.items()):
            return {name: each for name, each in found.items() if each}

        def renewed(name: str) -> _Known:
            generation, site = sites[name]
            known = self._known(name, grounds[name])
            if not known or known.withheld.revision < generation.revision:
                withheld = withheld_from(engine, generation, listed, site, known.withheld if known else None)
                known = _Known(grounds[name], withheld, Holdings(engine, generation, site))
            elif known.withheld.is_outdated:
                known = known._replace(withheld=with_expiry(engine, generation, known.withheld))
            self._sites[name] = known
            return known

        with self.lock, ThreadPoolExecutor(_SITES_AT_ONCE) as threads:
            listed = self.listed(engine, revision)
            return dict(zip(sites, threads.map(renewed, sites), strict=True))

    def _known(self, name: str, grounds: Any) -> _Known | None:
        known = self._sites.get(name)
        return known if known and known.grounds == grounds else None


_memories: WeakKeyDictionary[Engine, _Memory] = WeakKeyDictionary()


def _memory_of(engine: Engine) -> _Memory:
    return _memories.get(engine) or _memories.setdefault(engine, _Memory())
