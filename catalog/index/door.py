"""The one door to the live pages. It applies a visitor's roles, hidden pages, `deny` and unavailable_after.

All that reads pages for a visitor takes Views, which are made only here. It filters by `View.barred`, and keys
what it keeps by `View.stamp`.
"""

import threading
from collections.abc import Collection, Hashable, Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import Any
from weakref import WeakKeyDictionary

import msgspec

from catalog.engine import indices
from catalog.engine.client import Engine
from catalog.index import hidden
from catalog.index.generations import Generation, admits, aliased_generations
from catalog.index.hidden import HiddenList
from catalog.index.withheld import Query, Withheld, with_expiry, withheld_from
from sites.site import Site

_SITES_AT_ONCE = 4


class View(Generation, frozen=True, kw_only=True):
    """A generation as it may be read at this moment."""

    withheld: Withheld

    @property
    def barred(self) -> list[Query]:
        """No page that matches one of these is shown or counted."""
        return self.withheld.queries()

    @property
    def stamp(self) -> Hashable:
        """Two views with one stamp show the same pages."""
        return self.index, self.revision, self.withheld.digest, self.withheld.expired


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
    withheld = _memory_of(engine).withheld(engine, hidden.revision_in(engine, aliases), admitted)
    return {name: View(**msgspec.structs.asdict(live[name]), withheld=withheld[name]) for name in admitted}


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


class _Memory:
    """What one connection last worked out. A thread that finds it outdated waits, and is never given the old."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self._hidden = HiddenList()
        self._sites: dict[str, tuple[Any, Withheld]] = {}  # each with all that it follows from

    def listed(self, engine: Engine, revision: str) -> HiddenList:
        if self._hidden.revision != revision:
            self._hidden = hidden.read(engine, revision)
        return self._hidden

    def withheld(self, engine: Engine, revision: str, sites: dict[str, tuple[Generation, Site]]) -> dict[str, Withheld]:
        grounds = {
            name: (generation.index, revision, site.deny, hidden.identity_rules(site))
            for name, (generation, site) in sites.items()
        }
        found = {name: self._known(name, grounds[name]) for name in sites}
        if all(each and each.is_current(sites[name][0]) for name, each in found.items()):
            return {name: each for name, each in found.items() if each}

        def renewed(name: str) -> Withheld:
            generation, site = sites[name]
            if (known := self._known(name, grounds[name])) is None:
                known = withheld_from(engine, generation, listed, site)
            elif known.revision < generation.revision:
                known = withheld_from(engine, generation, listed, site, known)
            elif known.is_outdated:
                known = with_expiry(engine, generation, known)
            self._sites[name] = grounds[name], known
            return known

        with self.lock, ThreadPoolExecutor(_SITES_AT_ONCE) as threads:
            listed = self.listed(engine, revision)
            return dict(zip(sites, threads.map(renewed, sites), strict=True))

    def _known(self, name: str, grounds: Any) -> Withheld | None:
        known = self._sites.get(name)
        return known[1] if known and known[0] == grounds else None


_memories: WeakKeyDictionary[Engine, _Memory] = WeakKeyDictionary()


def _memory_of(engine: Engine) -> _Memory:
    return _memories.get(engine) or _memories.setdefault(engine, _Memory())
