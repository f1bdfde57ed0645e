from siteseek.terminal import ConfigOption, ForceOption, JsonOption, SiteArgument


def command(
    site: SiteArgument, force: ForceOption = False, config: ConfigOption = None, json: JsonOption = False
) -> None:
    """Publish again from the store, without fetching."""
    from catalog.engine.connect import connect
    from crawlers.jobs.reindex_and_import import reindex
    from sites.config import load_config
    from siteseek.progress import finish

    settings = load_config(config)
    table = settings.sites_to_crawl([site])[site]
    run = reindex(connect(settings.engine), site, table, force=force)
    finish([run], run.summary() if json else None)
