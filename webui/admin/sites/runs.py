"""A site's runs: start a crawl, watch it, stop it, and look back."""

from datetime import UTC, datetime

from flask import Blueprint, Response, abort, flash, request
from flask.typing import ResponseReturnValue

from catalog.history.runs import KEPT_PER_SITE, Run, get_run
from crawlers.jobs import queueing
from crawlers.jobs.scrapyd.client import job_log
from crawlers.jobs.status import site_status
from crawlers.jobs.stopping import stop_crawl
from sites.errors import SiteseekError
from webui.admin.layout import page, see, site_named
from webui.admin.sites import concerns
from webui.serving.context import current

blueprint = Blueprint("runs", __name__, url_prefix="/sites/<name>")

RUNS_SHOWN = 30
LOG_LINES_SHOWN = 60


@blueprint.get("/")
def history(name: str) -> ResponseReturnValue:
    site, context = site_named(name), current()
    active = queueing.unfinished_runs(context.engine, context.config, name)
    most = KEPT_PER_SITE if "all" in request.args else RUNS_SHOWN
    status = site_status(context.engine, context.config, name, most + 1)
    return page(
        "history.html",
        name=name,
        site=site,
        status=status,
        concerns=concerns.of_sites([name])[name],
        runs=status.runs[:most],
        has_more=len(status.runs) > most == RUNS_SHOWN,
        active=next(iter(active), None),
        is_due=status.next_crawl is not None and status.next_crawl <= datetime.now(UTC),
    )


@blueprint.post("/crawl")
def crawl(name: str) -> ResponseReturnValue:
    site_named(name)
    full, force = "full" in request.form, "force" in request.args
    run = queueing.start_crawl(current().engine, current().config, name, full=full, force=force)
    return see(".watch", name=name, run_id=run.id)


@blueprint.get("/runs/<run_id>")
def watch(name: str, run_id: str) -> ResponseReturnValue:
    site, context = site_named(name), current()
    queueing.unfinished_runs(context.engine, context.config, name)  # ends a run whose process has died
    run = _run(name, run_id)
    try:
        log = "\n".join(job_log(context.config, run).splitlines()[-LOG_LINES_SHOWN:]) if run.done else ""
    except SiteseekError as error:
        log = str(error)
    return page("run.html", name=name, site=site, run=run, is_job=run.is_job, log=log)


@blueprint.get("/runs/<run_id>/log")
def log(name: str, run_id: str) -> ResponseReturnValue:
    site_named(name)
    return Response(job_log(current().config, _run(name, run_id)) or "It has no log.\n", mimetype="text/plain")


@blueprint.post("/runs/<run_id>/stop")
def stop(name: str, run_id: str) -> ResponseReturnValue:
    site_named(name)
    if not (run := _run(name, run_id)).done:
        stop_crawl(current().engine, current().config, run)
        flash("The crawl is told to stop.", "plain")
    return see(".watch", name=name, run_id=run_id)


def _run(name: str, run_id: str) -> Run:
    run = get_run(current().engine, run_id[:100])
    return run if run and run.site == name else abort(404, "There is no such run. Old runs are deleted.")
