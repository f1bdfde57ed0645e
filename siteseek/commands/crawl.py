from typing import Annotated

import typer

from siteseek.terminal import ConfigOption, ForceOption, JsonOption, SitesArgument


def command(
    sites: SitesArgument = None,
    force: ForceOption = False,
    full: Annotated[bool, typer.Option("--full", help="Fetch and read every page again, changed or not.")] = False,
    no_wait: Annotated[
        bool, typer.Option("--no-wait", help="Return once the pages are searchable by words, before their vectors.")
    ] = False,
    config: ConfigOption = None,
    json: JsonOption = False,
) -> None:
    """Crawl and publish now. One site's failure does not stop the others."""
    from catalog.engine.connect import connect
    from crawlers.jobs.launch import crawl_sites
    from crawlers.jobs.queueing import queue_crawl
    from crawlers.jobs.stopping import CANCELLED, STOPPED
    from sites.config import load_config
    from siteseek.progress import exit_unless_succeeded, report, showing_progress
    from siteseek.vectors import wait_for_vectors

    settings = load_config(config)
    chosen = settings.sites_to_crawl(sites)
    engine = connect(settings.engine)
    runs = [queue_crawl(engine, settings, name, force=force, full=full) for name in chosen]
    with showing_progress(engine, runs):
        runs = crawl_sites(engine, runs)
    report(runs, [run.summary() for run in runs] if json else None)
    if not no_wait and not any(run.detail in (STOPPED, CANCELLED) for run in runs):
        wait_for_vectors(engine, settings, [run.site for run in runs if run.succeeded])
    exit_unless_succeeded(runs)
