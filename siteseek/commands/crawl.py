from typing import Annotated

import typer

from siteseek.terminal import ConfigOption, ForceOption, JsonOption, SitesArgument


def command(
    sites: SitesArgument = None,
    force: ForceOption = False,
    full: Annotated[bool, typer.Option("--full", help="Fetch and read every page again, changed or not.")] = False,
    config: ConfigOption = None,
    json: JsonOption = False,
) -> None:
    """Crawl and publish now. One site's failure does not stop the others."""
    from catalog.engine.connect import connect
    from crawlers.jobs.launch import crawl_sites
    from crawlers.jobs.queueing import queue_crawl
    from sites.config import load_config
    from siteseek.progress import finish, showing_progress

    settings = load_config(config)
    chosen = settings.sites_to_crawl(sites)
    engine = connect(settings.engine)
    runs = [queue_crawl(engine, settings, name, force=force, full=full) for name in chosen]
    with showing_progress(engine, runs):
        runs = crawl_sites(engine, runs)
    finish(runs, [run.summary() for run in runs] if json else None)
