"""Publish a site from its store."""

from datetime import UTC, datetime, timedelta
from importlib.metadata import version

from catalog.history.runs import Run
from catalog.index import building
from catalog.index.generations import live_generation
from catalog.index.lease import Lease
from catalog.index.store import Store
from pipelines.publishing.assembly import pages_of
from pipelines.publishing.guard.excuses import Excuses
from pipelines.publishing.inventory import Inventory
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
    """Publish what the latest finished crawl reached, and set the run's state."""
    engine, store = lease.engine, Store(lease.engine, run.site)
    if not (sweeps := store.sweeps()).finished:
        raise SiteseekError(f"No crawl of {run.site} has finished here yet. Run `siteseek crawl {run.site}`.")
    store.refresh()
    scope, live = scope_of(site, sweeps.moves), live_generation(engine, run.site)
    with Spool(bytes) as contents:
        inventory = Inventory(store.records(sweeps.finished, content=True), scope, contents)
        if not inventory.pages and not live:
            raise NothingToPublish("No page could be indexed.")
        source = building.digest(f"{version('siteseek')} {building.layout(engine)} {inventory.fingerprint()}".encode())
        if live and live.source == source and run.kind == "crawl" and not run.full:
            keep_live(lease, run, live)
        else:
            documents = map(building.document_of, pages_of(run.site, inventory))
            excuses = Excuses(store, sweeps, scope, inventory)
            release(lease, run, documents, inventory.audiences, source=source, excused=excuses)
    if run.succeeded and sweeps.finished > 1:
        store.forget(sweeps.finished, datetime.now(UTC) - UNREACHED_RECORDS_STAY)
