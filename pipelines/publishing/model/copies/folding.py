"""Fold the copies among a site's pages, one small group at a time."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator

import msgspec

from catalog.content import Content
from pipelines.publishing.inventory import Inventory
from pipelines.publishing.model.circles import among
from pipelines.publishing.model.copies.canonicals import believed
from pipelines.publishing.model.copies.exact import CANONICAL_VERSION, Age, Copies, Fold, Load
from pipelines.publishing.model.copies.near_duplicates import NearDuplicates, cue_of, group_of
from pipelines.publishing.model.keeping.ledgers import Groups
from pipelines.publishing.model.keeping.tables import Tables
from pipelines.publishing.model.outline import Outline
from sites.audience import Audience, is_within

# For a few changes, no more pages than this are compared with each other.
MAX_COMPARED = 200
# Pages are grouped by more than their title if more than this many share it.
CROWD = 50


class Standing(msgspec.Struct, omit_defaults=True, gc=False):
    url: str  # the shortest spelling by which it is linked
    shown_url: str = ""  # if its canonical spelling is another
    is_canonical: bool = False
    aliases: list[str] = []  # the keys of the redirects and exact copies that lead to it


class Folds:
    """One round of folding. No winner of a round is folded in it."""

    def __init__(self, tables: Tables, name: str) -> None:
        self._folds, self._losers = tables.table(f"{name} folds", Fold), Groups(tables, f"{name} losers")
        self.get = self._folds.get
        self.losers = self._losers.members

    def __setitem__(self, key: str, fold: Fold | None) -> None:
        self._folds[key] = fold
        self._losers.give(key, [fold.winner] if fold else [])

    def changed(self) -> set[str]:
        """Losers and winners, old and new."""
        changes = self._folds.changes()
        folds = [*changes.values(), *map(self.get, changes)]
        return {*changes, *(fold.winner for fold in folds if fold)}


class Folding:
    """Its rounds are exact copies, near duplicates and stubs, in that order. Each folds pages of one audience."""

    def __init__(self, inventory: Inventory, age: Callable[[Audience], Age]) -> None:
        self._inventory, self._age, self._tables = inventory, age, (tables := inventory.tables)
        self.standings = tables.table("standings", Standing)
        self.exact, self.near, self.stubs = (Folds(tables, name) for name in ("exact", "near", "stub"))
        self._alike = Groups(tables, "alike", MAX_COMPARED)
        self._sharers = tables.scratch(int)
        self._crowded: set[str] = set()

    def fold_exact_copies(self) -> Iterator[tuple[str, Outline | None]]:
        """Yields each key that may have changed, with its outline if it is a page that stays."""
        inventory = self._inventory
        for family in inventory.families():
            pages = [key for key in family if inventory.is_page(key)]
            if len(pages) > MAX_COMPARED and not self._tables.is_whole:
                self._tables.give_up()
                for key in inventory.changed.intersection(family):
                    yield from self._fold_family([key], [key] if key in pages else [])
            else:
                yield from self._fold_family(family, pages)
        self._crowded = set(self._tables.settled("crowded", list[str], self._find_crowded))

    def offer(self, key: str, own: Content | None) -> None:
        """As a near duplicate. `own` is without the template."""
        group = self._among_peers(key, group_of(own)) if own else ""
        if own and group in self._crowded:
            group += cue_of(own)
        self._alike.give(key, [group] if group else [])
        self.near[key] = None

    def fold_near_duplicates(self, own: Load) -> None:
        for group in self._alike.visited():
            if (members := self._alike.of(group)) is None:
                self._tables.give_up()
                continue
            near = NearDuplicates()
            for key in members if len(members) > 1 else ():
                standing, age = self.standings[key], self._age(self._inventory.audience_of(key))
                near.add(key, standing.url, own(key), standing.is_canonical, age(standing.url))
            folds = near.folds(own)
            for key in members:
                self.near[key] = folds.get(key)

    def resolve(self, key: str) -> str | None:
        """The page that a link leads to, after redirects and exact copies."""
        page = self._inventory.page_at(key)
        return fold.winner if page and (fold := self.exact.get(page)) else page

    def folds_of(self, key: str) -> list[Fold]:
        """One for each round that took it further. The last names the page that is shown."""
        found: list[Fold] = []
        for folds in (self.exact, self.near, self.stubs):
            if fold := folds.get(found[-1].winner if found else key):
                found.append(fold)
        return found

    def copies_of(self, key: str, *, stubs: bool = True) -> list[str]:
        found = [key]
        for folds in (self.stubs, self.near, self.exact)[not stubs :]:
            found += [loser for each in found for loser in folds.losers(each)]
        return sorted(found[1:])

    def with_relatives(self, keys: Iterable[str]) -> set[str]:
        """These, those that were folded or unfolded, and all that are one page with any of them."""
        keys = {*keys, *self.exact.changed(), *self.near.changed(), *self.stubs.changed()}
        keys.update([fold.winner for key in keys for fold in self.folds_of(key)])
        return keys.union(*map(self.copies_of, keys))

    def _fold_family(self, family: list[str], pages: list[str]) -> Iterator[tuple[str, Outline | None]]:
        inventory = self._inventory
        urls, audiences = ({key: of(key) for key in pages} for of in (inventory.url_of, inventory.audience_of))
        views = self._views_of_restricted(urls, audiences)
        copies: dict[Audience, Copies] = defaultdict(lambda: Copies(inventory.resolve, inventory.key))
        for key in (key for key in pages if key not in views):
            if len(urls) == 1:
                copies[audiences[key]].observe_alone(key, urls[key], inventory.outline(key).canonical)
            else:
                copies[audiences[key]].observe(key, urls[key], inventory.text(key))
        folds: dict[str, Fold] = {}
        for audience, its in copies.items():
            folds |= its.folds(inventory.text, self._age(audience))
        for key, original in views.items():
            while original in views:
                original = views[original]
            folds[key] = Fold(folds[original].winner if original in folds else original, CANONICAL_VERSION)
        aliases = defaultdict(list)
        for key in family:
            if page := inventory.page_at(key):
                aliases[folds[page].winner if page in folds else page].append(key)
        for key in family:
            self.exact[key] = folds.get(key)
            if key not in urls or key in folds:
                self.standings[key] = Standing(urls[key]) if key in urls else None
                yield key, None
                continue
            its = copies[audiences[key]]
            url, shown, outline = urls[key], its.shown_url(key), inventory.outline(key)
            others = sorted(set(aliases[key]) - {key})
            self.standings[key] = Standing(url, shown if shown != url else "", its.is_canonical(key), others)
            if self._tables.is_whole and (group := self._among_peers(key, outline.group)):
                self._sharers[group] = (self._sharers.get(group) or 0) + 1
            yield key, outline

    def _views_of_restricted(self, urls: dict[str, str], audiences: dict[str, Audience]) -> dict[str, str]:
        """A print view is no way around the rules for the page that it names as canonical, so it goes with that."""
        inventory, views = self._inventory, dict[str, str]()
        claims: dict[str, dict[str, str]] = defaultdict(dict)
        for key in urls if len(set(audiences.values())) > 1 else ():
            target = (canonical := inventory.text(key).canonical) and inventory.resolve(canonical)
            if target in urls and audiences[target] != audiences[key] and is_within(audiences[target], audiences[key]):
                claims[target][key] = urls[key]
        for target, sources in claims.items():
            views |= dict.fromkeys(believed(target, urls[target], sources, inventory.text), target)
        return views

    def _among_peers(self, key: str, group: str) -> str:
        return group and among(self._inventory.audience_of(key), group)

    def _find_crowded(self) -> list[str]:
        return sorted(group for group in self._sharers if self._sharers[group] > CROWD)
