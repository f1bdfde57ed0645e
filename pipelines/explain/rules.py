"""What other rules would do to the URLs that a site is known to have. Nothing is fetched."""

import time
from collections import defaultdict
from collections.abc import Iterator

import msgspec

from catalog.engine.client import Engine
from catalog.index.store import Store
from pipelines.scoping import scope_of
from sites.site import Site
from sites.urls.identity import Identity

MAX_URLS = 200_000
MAX_SECONDS = 30


class Effect(msgspec.Struct, kw_only=True):
    tested: int = 0
    complete: bool = True  # false if a limit ended the test
    excluded: list[tuple[str, str]] = []  # each URL with the rule that would keep it out
    admitted: list[tuple[str, str]] = []  # each with the rule that keeps it out now
    merged: list[list[str]] = []  # pages that would become one
    split: list[list[str]] = []  # spellings of one page that would become several


def effect_of_rules(engine: Engine, name: str, present: Site, draft: Site) -> Effect:
    store, effect = Store(engine, name), Effect()
    if not (sweeps := store.sweeps()).latest:
        return effect
    old_scope, new_scope = scope_of(present, sweeps.moves), scope_of(draft, sweeps.moves)
    old_identity, new_identity = Identity(present), Identity(draft)
    keys: dict[str, tuple[str, str]] = {}
    deadline = time.monotonic() + MAX_SECONDS
    for url in _known_urls(store, sweeps.finished):
        if not (old_scope.on_host(url) or old_scope.folder_of(url)):
            continue
        if effect.tested >= MAX_URLS or time.monotonic() > deadline:
            effect.complete = False
            break
        effect.tested += 1
        before, after = old_scope.refusal(url), new_scope.refusal(url)
        if after and not before:
            effect.excluded.append((url, after))
        elif before and not after:
            effect.admitted.append((url, before))
        elif not after:
            keys[url] = old_identity.key(url), new_identity.key(url)
    effect.excluded.sort()
    effect.admitted.sort()
    effect.merged = _joined({url: (new, old) for url, (old, new) in keys.items()})
    effect.split = _joined(keys)
    return effect


def _known_urls(store: Store, since: int) -> Iterator[str]:
    """Links count too, since a URL that the rules keep out, or another spelling of a page, has no record."""
    seen: set[str] = set()
    for record in store.records(since):
        for url in [*([record.url] if record.kind == "page" else []), *record.links]:
            if url not in seen:
                seen.add(url)
                yield url


def _joined(keys: dict[str, tuple[str, str]]) -> list[list[str]]:
    """The groups of URLs that share their first key but not their second, with one URL for each second key."""
    groups: dict[str, dict[str, str]] = defaultdict(dict)
    for url, (shared, own) in sorted(keys.items()):
        groups[shared].setdefault(own, url)
    return [list(group.values()) for group in groups.values() if len(group) > 1]
