"""Which missing pages the owner's own rules account for. The guard does not count those as lost."""

import functools
from urllib.parse import urlsplit

from catalog.index.building import Entry
from catalog.index.store import Store, Sweeps, robots_key
from pipelines.publishing.inventory import Inventory
from pipelines.publishing.model.keeping.tables import Table
from pipelines.scoping import scope_of
from sites.settings.crawl import is_web
from sites.urls.scope import Scope, origin_of


class Excuses:
    def __init__(self, store: Store, sweeps: Sweeps, scope: Scope, inventory: Inventory) -> None:
        self._store, self._sweeps, self._scope, self._inventory = store, sweeps, scope, inventory
        self._scope_on = functools.cache(self._scope_with_twin)

    def __call__(self, key: str, page: Entry) -> bool:
        new_key = self._inventory.key(page.url)
        joined_to_another = new_key != key and self._inventory.is_page(new_key)
        refused = self._is_refused(page.url) or (page.type != "html" and self._scope.skipped_type(page.type))
        return joined_to_another or bool(refused) or self._inventory.is_covered(key) or self._is_cut_off(key)

    def _is_refused(self, url: str, kind: str = "page") -> bool:
        scope = self._scope_on(origin_of(url))
        return bool(scope.denial(url) if kind == "listing" else scope.refusal(url))

    def _scope_with_twin(self, origin: str) -> Scope:
        """That a start no longer redirects to its twin is the server's doing, and no rule of the owner's."""
        site = self._scope.site
        moves = [(start, origin + urlsplit(start).path) for start in site.start if is_web(start)]
        return scope_of(site, [*self._scope.moves, *moves])

    def _is_cut_off(self, key: str) -> bool:
        """Whether a limit, or a rule on a page that led to it, kept the crawl away."""
        site, passed = self._scope.site, set()
        while key in self._unreached and key not in passed:
            passed.add(key)
            url, kind, depth, key = self._unreached[key]
            too_deep = site.max_depth is not None and depth > site.max_depth
            turned_off = kind == "listing" and not site.sitemaps and key in ("", robots_key(origin_of(url)))
            if too_deep or turned_off or self._sweeps.limit == "max_pages" or self._is_refused(url, kind):
                return True
        return False

    @functools.cached_property
    def _unreached(self) -> Table[tuple[str, str, int, str]]:
        """The URL, kind, depth and parent of each record from earlier crawls. Read only when a page is missing."""
        unreached = self._inventory.tables.scratch(tuple[str, str, int, str])
        for each in self._store.unreached(self._sweeps.finished):
            if each.kind != "robots":
                unreached[each.key] = each.url, each.kind, each.depth, each.parent
        return unreached
