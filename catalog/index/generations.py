"""Generations: the indices of a site's pages, one of which its alias points at."""

import secrets
from collections.abc import Collection, Iterable, Mapping
from datetime import UTC, date, datetime
from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary

import msgspec

from catalog.engine import indices
from catalog.engine.client import Engine

if TYPE_CHECKING:
    from catalog.index.building import Entry

# Raised when searches start to rely on what older generations lack. 1: the fields `vocabulary` and `codes`.
ANALYSIS = 1


class Size(msgspec.Struct, frozen=True):
    pages: int
    characters: int

    @classmethod
    def of(cls, entries: Iterable["Entry"]) -> "Size":
        return sum((cls(1, entry.characters) for entry in entries), cls(0, 0))

    def __add__(self, other: "Size") -> "Size":
        return Size(self.pages + other.pages, self.characters + other.characters)

    def __sub__(self, other: "Size") -> "Size":
        return Size(self.pages - other.pages, self.characters - other.characters)


class Peak(msgspec.Struct, frozen=True):
    """The generation that was live before the site began to shrink."""

    index: str
    size: Size
    until: date  # the last day on which it is kept


class Generation(msgspec.Struct, kw_only=True, frozen=True):
    """What an index records about itself. One that is not `complete` was abandoned, or is being written."""

    index: str
    site: str
    created: datetime
    complete: bool = False
    audiences: list[list[str]] = []  # a visitor needs one role of each list
    access: dict[str, list[str]] | None = None  # the rules that its pages obey. None if 0.1.0 made it
    published: datetime | None = None  # where an imported one was crawled
    run: str = ""
    replaces: str = ""  # the index that was live when it was made
    pages: int = 0
    characters: int = 0
    records: Size = Size(0, 0)  # the part of those two that was pushed
    pushes: int = 0  # the number of the last push that it shows. Records without one came in a catalog
    revision: int = 0  # counts the changes in place, to it and to those that it was cloned from
    deletions: int = 0  # documents replaced or deleted since the last build from nothing
    layout: str = ""  # fingerprint of the mapping
    analysis: int = ANALYSIS
    source: str = ""  # fingerprint of the release and the settings that it was made from
    model: str = ""  # the id of its site model, if it has one
    added: int = 0  # these three compare it with the one that it replaces
    changed: int = 0
    removed: int = 0
    held: str = ""  # why the guard held it back; empty once it has been live
    week: dict[date, Size] = {}  # the site's size on the days before it, since the owner last overruled the guard
    peak: Peak | None = None

    @property
    def crawled(self) -> Size:
        return Size(self.pages, self.characters) - self.records


_last_seen: WeakKeyDictionary[Engine, tuple[set[str], list[Generation]]] = WeakKeyDictionary()


def site_pattern(engine: Engine, site: str) -> str:
    # A site's name has no dot, so one site's pattern never matches another's indices.
    return f"{engine.prefix}-pages-{site}.*"


def new_index_name(engine: Engine, site: str) -> str:
    return site_pattern(engine, site).replace("*", f"{datetime.now(UTC):%Y%m%d-%H%M%S}-{secrets.token_hex(4)}")


def revision_alias(engine: Engine, generation: Generation) -> str:
    """It shows no page. A search learns of a revision from its name."""
    return f"{engine.prefix}-revision-{generation.site}.{generation.revision}"


def generations_of(engine: Engine, site: str) -> list[Generation]:
    """Newest first."""
    found = [generation for generation in _read(engine, site_pattern(engine, site)) if generation.site == site]
    return sorted(found, key=lambda generation: generation.created, reverse=True)


def live_generation(engine: Engine, site: str) -> Generation | None:
    return next(iter(_read(engine, indices.site_alias(engine, site))), None)


def generation_named(engine: Engine, index: str) -> Generation | None:
    return next(iter(_read(engine, index)), None)


def live_generations(engine: Engine) -> dict[str, Generation]:
    """By site. An index never changes its audience, so a swap cannot come between the two."""
    aliases = indices.site_alias(engine, "*")
    live = engine.request("GET", f"/{aliases}/_alias", missing_ok=True) or {}  # /_alias/... needs rights on all indices
    return aliased_generations(engine, live)


def aliased_generations(engine: Engine, live: Mapping[str, Any]) -> dict[str, Generation]:
    """`live_generations`, for a caller who has the engine's reply about the aliases of the live indices.

    Every search asks this. Mappings are slow to read, so they are read only when an alias has moved.
    """
    marked = f"{engine.prefix}-revision-"
    names = {*live, *(name for each in live.values() for name in each["aliases"] if name.startswith(marked))}
    seen, known = _last_seen.get(engine, (set(), []))
    if names != seen or any(generation.held for generation in known):
        known = _read(engine, indices.site_alias(engine, "*"))
        _last_seen[engine] = names if live.keys() == {each.index for each in known} else {""}, known
    return {generation.site: generation for generation in known}


def admits(audiences: list[list[str]], roles: Collection[str]) -> bool:
    return all(any(role in roles for role in audience) for audience in audiences if audience)


def describe(generation: Generation, *, restricted: bool = False) -> dict[str, Any]:
    """The `_meta` of its index. A release that would show `restricted` pages to everyone must refuse it."""
    return {
        "format": indices.WITH_RIGHTS if restricted else indices.FORMAT,
        "generation": msgspec.to_builtins(generation),
    }


def _read(engine: Engine, target: str) -> list[Generation]:
    params = {"filter_path": "*.mappings._meta", "ignore_unavailable": True}
    found = []
    for index, body in (engine.request("GET", f"/{target}/_mapping", params=params, missing_ok=True) or {}).items():
        meta = body["mappings"]["_meta"]
        indices.check_format(index, meta)
        generation = msgspec.convert({"analysis": 0} | meta["generation"], Generation)
        if generation.index != index:  # a clone that still bears its source's description
            generation = Generation(index=index, site=generation.site, created=generation.created)
        found.append(generation)
    return found
