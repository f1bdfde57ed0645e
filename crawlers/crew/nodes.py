"""The scrapyd nodes that help with a crawl. Scrapy is not imported."""

from concurrent.futures import ThreadPoolExecutor

from catalog.engine.client import Engine
from catalog.history.runs import Run
from crawlers.jobs.scrapyd.client import Scrapyd, job_arguments
from sites.errors import SiteseekError
from sites.settings.scrapyd import ScrapydSettings


def workers_of(run: Run) -> list[str]:
    return _settings(run).workers if run.crew else []


def recruit(engine: Engine, run: Run) -> list[str]:
    """Give each worker a job that joins the run. Returns why those that take none do not."""
    arguments = {**job_arguments(engine, run), "join": "yes"}

    def schedule(number: int, url: str) -> str:
        try:
            Scrapyd.at(url, _settings(run)).schedule(_job(run, number), arguments, urgent=True)
        except SiteseekError as error:
            return f"The crawl went on without a worker. {error}"
        return ""

    workers = workers_of(run)
    with ThreadPoolExecutor(min(len(workers), 16)) as threads:
        return list(filter(None, threads.map(schedule, range(len(workers)), workers)))


def dismiss(run: Run) -> None:
    """Cancel the workers' jobs, since any of them may have come to lead. One that does not answer is passed over."""
    for number, url in enumerate(workers_of(run)):
        try:
            Scrapyd.at(url, _settings(run)).cancel(_job(run, number))
        except SiteseekError:
            continue


def _settings(run: Run) -> ScrapydSettings:
    assert run.crew
    return ScrapydSettings.model_validate_json(run.crew.scrapyd)


def _job(run: Run, number: int) -> str:
    return f"{run.id}-{number + 1}"
