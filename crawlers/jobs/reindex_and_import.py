"""The runs that publish without a crawl. Each returns its run once that has ended, in any state."""

from pathlib import Path

from catalog.engine.client import Engine
from catalog.history.runs import Run, create_run
from crawlers.jobs.begin_and_end import carry_out
from pipelines.portable.importing import Verified, configured, publish_catalog
from pipelines.publishing.publish import publish
from sites.site import Site


def reindex(engine: Engine, name: str, site: Site, *, force: bool = False, trigger: str = "command") -> Run:
    """Publish again from the store."""
    run = create_run(engine, name, site, kind="reindex", force=force, trigger=trigger)
    return carry_out(engine, run, lambda lease: publish(lease, run, site))


def import_catalog(
    engine: Engine,
    config_file: Path,
    catalog: Verified,
    *,
    name: str | None = None,
    force: bool = False,
    trigger: str = "command",
) -> Run:
    """Publish it as the site `name`, by default its own.

    A site that the configuration lacks is added to it. Raises ConfigError if that cannot be done.
    """
    name = catalog.manifest.site if name is None else name
    site, is_new = configured(config_file, name, catalog.manifest)
    run = create_run(engine, name, None, kind="import", trigger=trigger, force=force)
    if is_new:
        run.note(f"{name} was added to {config_file.name} as an imported site.")
    elif not site.imported:
        run.note(f"{name} is also crawled here, and its next crawl replaces these pages. `imported = true` stops that.")
    return carry_out(engine, run, lambda lease: publish_catalog(lease, run, catalog, site))
