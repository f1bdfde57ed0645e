"""Move a site's alias, and delete the generations that are no longer needed. Both need the site's lease."""

from collections.abc import Callable, Mapping
from typing import Any

import msgspec

from catalog.engine import indices
from catalog.engine.client import Engine, EngineDown, EngineError
from catalog.history import refreshes, watched
from catalog.history.runs import forget_runs, mark_overruled
from catalog.index import building, hidden
from catalog.index.generations import Generation, generations_of, live_generation, live_generations, site_pattern
from catalog.index.hidden import HiddenList
from catalog.index.lease import Lease
from catalog.index.revisions import sole_writer
from catalog.index.rights.carrying import carry_over
from catalog.index.rights.holdings import Holdings
from catalog.index.store import Store
from catalog.index.withheld import Query, withheld_from
from catalog.meaning.storage import forget_vectors
from sites.errors import SiteseekError
from sites.site import Site


def swap(lease: Lease, live: Generation | None, new: Generation, site: Site | None = None) -> None:
    """One atomic call, which fails whole unless `live` is still what the alias points at.

    The aliases leave out what the door withholds. With `site`, that includes what it denies or restricts.
    """
    engine = lease.engine
    while True:
        listed = hidden.read_for_aliases(engine)
        actions = _moving(engine, live, new, _aliases(engine, new, listed, site))
        lease.renew()
        try:
            if _carry_out(engine, actions, listed):
                return
        except EngineDown:  # it may be only the reply that was lost
            if not (now := live_generation(engine, new.site)) or now.index != new.index:
                raise
            return


def refilter(engine: Engine, sites: Mapping[str, Site], only: str = "") -> None:
    """Bring the filters of all aliases up to date with the hidden pages and these sites' rules. It needs no lease."""
    while True:
        listed, live = hidden.read_for_aliases(engine), live_generations(engine)
        try:
            aliases = engine.request("GET", f"/{indices.site_alias(engine, '*')}/_alias", missing_ok=True) or {}
            actions = []
            for name, generation in live.items():
                if only not in ("", name):
                    continue
                wanted = _aliases(engine, generation, listed, sites.get(name))
                present = aliases.get(generation.index, {}).get("aliases", {})
                names = (indices.site_alias(engine, name), indices.public_alias(engine))
                if any(present.get(alias) != wanted.get(alias) for alias in names):
                    actions += _moving(engine, generation, generation, wanted)
            if not actions or _carry_out(engine, actions, listed):
                return
        except EngineError:
            if live_generations(engine) == live:  # or else a swap came between
                raise


def _aliases(engine: Engine, generation: Generation, listed: HiddenList, site: Site | None) -> dict[str, Query]:
    """The options of each that it should have. The public one shows what a visitor without roles sees."""
    barred = withheld_from(engine, generation, listed, site).queries(lasting=True)
    # An alias has one write index at most, so two first publishes cannot both succeed.
    own = {"is_write_index": True} | ({"filter": {"bool": {"must_not": barred}}} if barred else {})
    aliases: dict[str, Query] = {indices.site_alias(engine, generation.site): own}
    if not generation.audiences and not (site and site.audience):
        restricted = Holdings(engine, generation, site).sight(()).queries()
        aliases[indices.public_alias(engine)] = {"filter": {"bool": {"must_not": [*barred, *restricted]}}}
    return aliases


def _moving(engine: Engine, live: Generation | None, new: Generation, aliases: dict[str, Query]) -> list[Query]:
    alias, public = indices.site_alias(engine, new.site), indices.public_alias(engine)
    actions: list[Query] = []
    if live:
        actions.append({"remove": {"index": live.index, "alias": alias, "must_exist": True}})
        if public in engine.request("GET", f"/{live.index}/_alias")[live.index]["aliases"]:
            actions.append({"remove": {"index": live.index, "alias": public}})
    return actions + [{"add": {"index": new.index, "alias": name, **options}} for name, options in aliases.items()]


def _carry_out(engine: Engine, actions: list[dict[str, Any]], listed: HiddenList) -> bool:
    """False, with nothing done, if a page was hidden or allowed again since `listed` was read."""
    try:
        engine.request("POST", "/_aliases", {"actions": [*hidden.still_at(engine, listed.revision), *actions]})
    except EngineError as error:
        if isinstance(error, EngineDown) or hidden.current_revision(engine) == listed.revision:
            raise
        return False
    return True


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


def rollback(
    engine: Engine,
    site: str,
    to: str | None = None,
    settings: Site | None = None,
    prepare: Callable[[Lease, Generation], Generation] = lambda lease, chosen: chosen,
) -> Generation:
    """Make the previous generation live, or the one whose index is named `to`, which may be a held one.

    A page that has been restricted since stays so. `prepare` may revise it further before it is shown.
    """
    with Lease(engine, site, "rollback") as lease, sole_writer(lease):
        generations, live = generations_of(engine, site), live_generation(engine, site)
        if to is None:
            chosen = previous_generation(generations, live)
        else:
            chosen = next((each for each in generations if each.index == to and each.complete), None)
        if chosen is None:
            missing = f'complete generation "{to}"' if to else "earlier generation"
            raise SiteseekError(f"{site} has no {missing}. `siteseek status {site}` lists those that it has.")
        if chosen != live:
            later = (each for each in generations if each.complete and (each == live or each.created > chosen.created))
            chosen = prepare(lease, carry_over(lease, list(later), chosen))
            swap(lease, live, chosen, settings)
        if chosen.held:
            chosen = msgspec.structs.replace(chosen, held="")
            building.save(engine, chosen)
            mark_overruled(engine, chosen.run, chosen.pages)
        return chosen


def remove_site(engine: Engine, site: str) -> list[str]:
    """Delete a site's generations, store, runs and vectors. Returns the names of the indices that there were."""
    with Lease(engine, site, "removal") as lease, sole_writer(lease):
        refreshes.forget(engine, site)
        watched.forget(engine, site)
        store = Store(engine, site)
        targets, params = f"{site_pattern(engine, site)},{store.index}", {"ignore_unavailable": True}
        found = sorted(engine.request("GET", f"/{targets}/_alias", params=params, missing_ok=True) or {})
        for index in found:
            indices.delete(engine, index)
        forget_runs(engine, site, keep=0)
        forget_vectors(engine, site)
        return found
