"""The site library: list, add and remove sites."""

from flask import Blueprint, flash, request
from flask.typing import ResponseReturnValue

from catalog.history.runs import latest_runs
from catalog.index.generations import live_generation, live_generations
from catalog.index.lease import SiteBusy, holder_of
from catalog.index.swap import remove_site
from crawlers.jobs import queueing
from crawlers.jobs.schedule import is_scheduled
from sites.config import InvalidConfig
from sites.editing import add_site, edit_config
from sites.editing.adding import typed_start
from sites.editing.toml import Changes, Key
from sites.errors import ConfigError, SiteseekError
from webui.admin.formats import sentence
from webui.admin.layout import page, see, site_named
from webui.admin.sites import concerns
from webui.serving.context import current

blueprint = Blueprint("library", __name__)

PER_PAGE = 50


@blueprint.get("/")
def index() -> ResponseReturnValue:
    return _library()


@blueprint.post("/")
def add() -> ResponseReturnValue:
    context = current()
    start, name = request.form.get("start", "").strip(), request.form.get("name", "").strip().lower()
    try:
        typed_start(start, context.config.path)
        name = add_site(context.config.path, [start], name or None)
    except InvalidConfig as error:
        key, cause = error.problems[0]
        if key not in ("start", f"sites.{name}"):
            raise
        return _library({"start" if key == "start" else "name": sentence(cause)}), 400
    if name in context.config.sites:
        flash(f"That is a start of {name} already.", "plain")
        return see("admin.runs.history", name=name)
    try:
        run = queueing.start_crawl(context.engine, context.service.config, name)
    except SiteseekError as error:
        flash(f"{name} is added, but its crawl has not begun. {error}", "warn")
        return see("admin.runs.history", name=name)
    flash(f"{name} is added.")
    return see("admin.runs.watch", name=name, run_id=run.id)


@blueprint.route("/sites/<name>/remove", methods=["GET", "POST"])
def remove(name: str) -> ResponseReturnValue:
    site, context = site_named(name), current()
    if request.method != "POST":
        return page("remove.html", name=name, site=site, live=live_generation(context.engine, name))
    if queueing.unfinished_runs(context.engine, context.config, name) or holder_of(context.engine, name):
        raise SiteBusy(f"{name} is busy. Stop its crawl or wait until it ends, and remove it then.")
    # The table goes first, so that the schedule does not bring the data back.
    edit_config(context.config.path, lambda _: _without(name))
    try:
        remove_site(context.engine, name)
    except SiteseekError as error:
        flash(f"{name} is removed, but its data is not. {error} `siteseek remove {name}` deletes it.", "warn")
    else:
        flash(f"{name} and its data are removed.")
    return see(".index")


def _without(name: str) -> Changes:
    changes: dict[Key, object] = {}
    for profile_name, profile in current().service.config.web.profiles.items():
        if name in profile.sites:
            if not (others := [site for site in profile.sites if site != name]):  # with none it would search all
                raise ConfigError(f"The profile {profile_name} searches only {name}. Change or remove it first.")
            changes["web", "profiles", profile_name, "sites"] = others
    return changes | {("sites", name): None}


def _library(errors: dict[str, str] | None = None) -> str:
    """It is shown without the engine too, since it leads to the settings that may bring the engine back."""
    context, wanted = current(), request.args.get("find", "").strip().lower()
    sites = context.config.sites
    names = [name for name, site in sites.items() if wanted in " ".join([name, *site.start]).lower()]
    last = max((len(names) + PER_PAGE - 1) // PER_PAGE, 1)
    number = min(max(request.args.get("page", 1, int), 1), last)
    shown = names[(number - 1) * PER_PAGE :][:PER_PAGE]
    try:
        queueing.unfinished_runs(context.engine, context.config)
        live, runs, trouble = live_generations(context.engine), latest_runs(context.engine, shown), None
        pressing = concerns.of_installation()
    except SiteseekError as error:
        live, runs, trouble, pressing = {}, {}, str(error), []
    return page(
        "library.html",
        names=shown,
        live=live,
        runs=runs,
        pages=sum(generation.pages for name, generation in live.items() if name in sites),
        number=number,
        last=last,
        trouble=trouble,
        concerns=pressing,
        awaits_a_run=not trouble and any(name not in runs and is_scheduled(sites[name]) for name in shown),
        errors=errors or {},
    )
