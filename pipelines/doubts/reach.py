"""While a page is in doubt, the links of both its versions are followed. Take back what only the loser led to."""

from collections import defaultdict

import msgspec

from catalog.index.store import Record, Store, listing_key
from sites.robots import forbidding
from sites.urls.identity import Identity
from sites.urls.scope import Scope


def unreach(store: Store, scope: Scope, sweep: int, dropped: set[tuple[str, str]]) -> bool:
    """`dropped` has the key of a page, and that of a link that it does not have after all. True if that cut any off."""
    if not dropped or not (cut := _found_through(store, sweep, dropped)):
        return False
    key, links = Identity(scope.site).key, defaultdict[str, list[str]](list)
    for record in store.records(sweep):
        if record.kind != "page" or not forbidding("nofollow", [*record.robots, *record.header_robots]):
            targets = {*map(key, record.links), *(listing_key(key(url)) for url in record.listings)}
            links[record.key if record.key in cut else ""].extend(targets & cut)
    reached = links[""]
    while reached:
        if (each := reached.pop()) in cut:
            cut.remove(each)
            reached += links[each]
    store.write_all(_from_before(record, sweep) for record in store.records(sweep) if record.key in cut)
    store.refresh()
    return bool(cut)


def _found_through(store: Store, sweep: int, dropped: set[tuple[str, str]]) -> set[str]:
    children = defaultdict[str, list[str]](list)
    for record in store.records(sweep):
        children[record.parent].append(record.key)
    found: set[str] = set()
    waiting = [key for parent, keys in children.items() for key in keys if (parent, _bare(key)) in dropped]
    while waiting:
        found.add(key := waiting.pop())
        waiting += children.pop(key, [])
    return found


def _bare(key: str) -> str:
    return key.removeprefix(listing_key(""))


def _from_before(record: Record, sweep: int) -> Record:
    return msgspec.structs.replace(record, sweep=sweep - 1)
