"""Move a site's alias, and delete the generations that are no longer needed. All of it needs the site's lease."""

from typing import Any

import msgspec

from catalog.engine import indices
from catalog.engine.client import Engine, EngineDown
from catalog.history.runs import forget_runs
from catalog.index import building
from catalog.index.generations import Generation, generations_of, live_generation, site_pattern
from catalog.index.lease import Lease
from catalog.index.store import Store
from sites.errors import SiteseekError


def swap(lease: Lease, live: Generation | None, new: Generation) -> None:
    """One atomic call, which fails whole unless `live` is still what the alias points at."""
    engine = lease.engine
    alias, public = indices.site_alias(engine, new.site), indices.public_alias(engine)
    actions: list[dict[str, Any]] = []
    if live:
        actions.append({"remove": {"index": live.index, "alias": alias, "must_exist": True}})
        if public in engine.request("GET", f"/{live.index}/_alias")[live.index]["aliases"]:
            actions.append({"remove": {"index": live.index, "alias": public}})
    # An alias has one write index at most, so two first publishes cannot both succeed.
    actions.append({"add": {"index": new.index, "alias": alias, "is_write_index": True}})
    if not new.audiences:
        actions.append({"add": {"index": new.index, "alias": public}})
    lease.renew()
    try:
        engine.request("POST", "/_aliases", {"actions": actions})
    except EngineDown:  # it may be only the reply that was lost
        if not (now := live_generation(engine, new.site)) or now.index != new.index:
            raise


def previous_generation(generations: list[Generation], live: Generation | None) -> Generation | None:
    """The one that `rollback` returns to. Not the next oldest: a killed run may have left one that was never live."""
    return next((each for each in generations if live and each.index == live.replaces), None)


def clean_up(lease: Lease, *keep: Generation | None) -> None:
    """Delete every generation but the live one and these."""
    engine, kept = lease.engine, {generation.index for generation in keep if generation}
    for index, found in engine.request("GET", f"/{site_pattern(engine, lease.site)}/_alias").items():
        if index not in kept and indices.site_alias(engine, lease.site) not in found["aliases"]:
            lease.renew()
            indices.delete(engine, index)


def rollback(engine: Engine, site: str, to: str | None = None) -> Generation:
    """Make the previous generation live, or the one whose index is named `to`, which may be a held one."""
    with Lease(engine, site, "rollback") as lease:
        generations, live = generations_of(engine, site), live_generation(engine, site)
        if to is None:
            chosen = previous_generation(generations, live)
        else:
            chosen = next((each for each in generations if each.index == to and each.complete), None)
        if chosen is None:
            missing = f'complete generation "{to}"' if to else "earlier generation"
            raise SiteseekError(f"{site} has no {missing}. `siteseek status {site}` lists those that it has.")
        if chosen != live:
            swap(lease, live, chosen)
        if chosen.held:
            chosen = msgspec.structs.replace(chosen, held="")
            building.save(engine, chosen)
        return chosen


def remove_site(engine: Engine, site: str) -> list[str]:
    """Delete a site's generations, store and runs. Returns the names of the indices that there were."""
    with Lease(engine, site, "removal"):
        store = Store(engine, site)
        targets, params = f"{site_pattern(engine, site)},{store.index}", {"ignore_unavailable": True}
        found = sorted(engine.request("GET", f"/{targets}/_alias", params=params, missing_ok=True) or {})
        for index in found:
            indices.delete(engine, index)
        forget_runs(engine, site, keep=0)
        return found
