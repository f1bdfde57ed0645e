"""/metrics, for Prometheus. Without the token it speaks only of sites that an anonymous visitor may search."""

import logging
from collections.abc import Iterator

from flask import Blueprint, Response, abort, current_app, request
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, CollectorRegistry, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from catalog.history.runs import Run, latest_runs
from catalog.index.door import visible_generations
from catalog.index.generations import Generation, admits, live_generations
from sites.errors import SiteseekError
from webui.identity.tokens import bearer_token, bears_secret
from webui.searches.usage import usage_of
from webui.serving.context import current

log = logging.getLogger(__name__)
blueprint = Blueprint("metrics", __name__)

TOKEN_VARIABLE = "SITESEEK_METRICS_TOKEN"
ENDINGS = ("published", "unchanged", "held", "failed")


@blueprint.get("/metrics")
def metrics() -> Response:
    access, authorization = current().config.insight.metrics, request.headers.get("Authorization", "")
    if access == "off":
        abort(404)
    sees_all = bears_secret(authorization, TOKEN_VARIABLE)
    # A wrong token is refused, or the private sites would be missing from the graphs with no sign of why.
    if not sees_all and (access == "token" or bearer_token(authorization)):
        message = f"Send the value of {TOKEN_VARIABLE} as a bearer token.\n"
        return Response(message, 401, {"WWW-Authenticate": "Bearer"}, mimetype="text/plain")
    registry = CollectorRegistry()
    registry.register(_State(sees_all))
    text = generate_latest(usage_of(current_app).registry) + generate_latest(registry)
    return Response(text, content_type=CONTENT_TYPE_PLAIN_0_0_4)


class _State(Collector):
    def __init__(self, sees_all: bool) -> None:
        self._sees_all = sees_all

    def collect(self) -> Iterator[Metric]:
        lost = usage_of(current_app).writer.lost
        yield CounterMetricFamily("siteseek_query_log_lost", "Entries that could not be written.", lost)
        try:
            sites, is_up = list(self._sites()), True
        except SiteseekError as error:
            log.error("%s", error)
            sites, is_up = [], False
        yield GaugeMetricFamily("siteseek_engine_up", "1 if the engine answers.", is_up)
        yield from sites

    def _sites(self) -> Iterator[Metric]:
        context = current()
        live = live_generations(context.engine)
        views = {} if self._sees_all else visible_generations(context.engine, context.config.sites, ())
        names = [
            name
            for name, site in context.config.sites.items()
            if self._sees_all or admits([site.audience, *(live[name].audiences if name in live else [])], ())
            if name not in views or not views[name].sight.unseen  # its figures would count restricted pages
        ]
        yield from _of_generations(names, live)
        yield from _of_runs(latest_runs(context.engine, names, ended=True))


def _of_generations(names: list[str], live: dict[str, Generation]) -> Iterator[Metric]:
    yield _gauge("site_pages", "Pages in the live index.", {n: live[n].pages if n in live else 0 for n in names})
    made = {name: live[name].created.timestamp() for name in names if name in live}
    yield _gauge("site_generation_timestamp_seconds", "When the live generation was made.", made)


def _of_runs(runs: dict[str, Run]) -> Iterator[Metric]:
    ends = {name: (run.ended or run.created).timestamp() for name, run in runs.items()}
    yield _gauge("last_run_timestamp_seconds", "When the latest run ended.", ends)
    yield _gauge("last_run_duration_seconds", "How long it took.", {name: run.seconds for name, run in runs.items()})
    yield _gauge("last_run_fetched", "URLs that it fetched.", {name: run.fetched for name, run in runs.items()})
    yield _gauge("last_run_errors", "Fetches that failed in it.", {name: run.errors for name, run in runs.items()})
    states = GaugeMetricFamily("siteseek_last_run_state", "1 for the state that it ended in.", labels=["site", "state"])
    for name, run in runs.items():
        for state in ENDINGS:
            states.add_metric([name, state], run.state == state)
    yield states


def _gauge(name: str, meaning: str, by_site: dict[str, float]) -> Metric:
    family = GaugeMetricFamily(f"siteseek_{name}", meaning, labels=["site"])
    for site, value in by_site.items():
        family.add_metric([site], value)
    return family
