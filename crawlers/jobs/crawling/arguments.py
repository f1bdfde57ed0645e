"""The arguments of `scrapy crawl site` and of a scrapyd job."""

from catalog.engine.connect import connect
from catalog.history.runs import get_run
from crawlers.crawl import Crawl
from crawlers.jobs.queueing import queue_crawl
from sites.config import load_config
from sites.errors import ConfigError, SiteseekError
from sites.settings.engine import EngineSettings


def crawl_from_arguments(
    site: str = "",
    config: str = "",
    force: str = "",
    full: str = "",
    run: str = "",
    engine: str = "",
    join: str = "",
    _job: str = "",
) -> Crawl:
    """Either `site`, with `config`, `force` and `full`; or a queued `run`, with the [engine] table as JSON.

    With `join`, the run is under way elsewhere, and this process helps with it.
    """
    if run:
        where = EngineSettings.model_validate_json(engine) if engine else load_config(config).engine
        connection = connect(where, start=not engine)
        queued = get_run(connection, run)
        if queued and queued.crew and _is_yes(join):
            return Crawl(connection, queued, joins=True)
        if queued is None or queued.state != "queued":
            raise SiteseekError(f"The run {run} is not waiting to start.")
        return Crawl(connection, queued)
    settings = load_config(config)
    if not site and len(settings.sites) != 1:
        raise ConfigError(f"Name the site with -a site=NAME. {settings.path} has: {', '.join(settings.sites)}.")
    name = site or next(iter(settings.sites))
    settings.sites_to_crawl([name])  # before the engine is started for a name that is wrong
    connection = connect(settings.engine)
    return Crawl(connection, queue_crawl(connection, settings, name, force=_is_yes(force), full=_is_yes(full)))


def _is_yes(value: str) -> bool:
    return value.lower() in ("1", "true", "yes")
