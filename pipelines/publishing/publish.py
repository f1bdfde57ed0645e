"""Publish a site from its store."""

import functools
from datetime import UTC, datetime, timedelta
from importlib.metadata import version

from catalog.history.runs import Run
from catalog.index import building, hidden, overruling
from catalog.index.generations import live_generation
from catalog.index.lease import Lease
from catalog.index.store import Store
from pipelines.publishing.guard.excuses import Excuses
from pipelines.publishing.inventory import Inventory
from pipelines.publishing.model import keeping
from pipelines.publishing.model.learning import learn
from pipelines.publishing.model.site_model import Facts, page_of
from pipelines.publishing.release import keep_live, release
from pipelines.publishing.spool import Spool
from pipelines.scoping import scope_of
from sites.errors import SiteseekError
from sites.site import Site

# How long `why` can still say that nothing links to a page any more.
UNREACHED_RECORDS_STAY = timedelta(days=30)


class NothingToPublish(SiteseekError):
    """The site has no page, and no live index either."""


def publish(lease: Lease, run: Run, site: Site) -> None:
    """Publish what the latest finished crawl reached, and set the run's state. It needs the sole writer."""
    engine, store = lease.engine, Store(lease.engine, run.site)
    if not (sweeps := store.sweeps()).finished:
        raise SiteseekError(f"No crawl of {run.site} has finished here yet. Run `siteseek crawl {run.site}`.")
    if sweeps.open_since:
        overruling.put_back(store)
    store.refresh()
    scope, live = scope_of(site, sweeps.moves), live_generation(engine, run.site)
    with Spool(bytes) as contents:
        inventory = Inventory(store.records(sweeps.finished, content=True), scope, contents)
        inventory.hidden = hidden.read(engine).keys_under(site)
        if not inventory.pages and not live:
            raise NothingToPublish("No page could be indexed.")
        source = building.digest(f"{version('siteseek')} {building.layout(engine)} {inventory.fingerprint()}".encode())
        if live and live.source == source and run.kind == "crawl" and not run.full and keeping.load(engine, live):
            keep_live(lease, run, live)
        else:
            _publish_whole(lease, run, site, inventory, source, Excuses(store, sweeps, scope, inventory))
    if run.succeeded and sweeps.finished > 1:
        store.forget(sweeps.finished, datetime.now(UTC) - UNREACHED_RECORDS_STAY)


def _publish_whole(lease: Lease, run: Run, site: Site, inventory: Inventory, source: str, excuses: Excuses) -> None:
    """Learn the model and make each page. `release` writes, guards and swaps."""
    with Spool(Facts) as facts:
        # Not before the first document is asked for: the engine makes the new index meanwhile.
        model = functools.cache(lambda: learn(run.site, inventory, facts))
        pages = (page_of(key, inventory.record(key), model()) for key in inventory.pages)
        documents = map(building.document_of, filter(None, pages))
        release(
            lease,
            run,
            documents,
            inventory.audiences,
            site=site,
            source=source,
            excused=excuses,
            save_model=lambda: keeping.save(lease.engine, model()),
        )
