"""Looking into the crawl: why a URL is or is not indexed, the report, and the tester for rules."""

from flask import Blueprint, Response, flash, request
from flask.typing import ResponseReturnValue

from catalog.history.refreshes import TooManyWaiting
from catalog.index.swap import refilter
from crawlers.refreshing.asking import ask, outcomes, wait_for
from pipelines.explain.report import report, to_csv
from pipelines.explain.rules import effect_of_rules
from pipelines.explain.why import why
from sites.config import load_config
from sites.errors import ConfigError
from sites.site import Site
from webui.admin.editing.forms import Form
from webui.admin.layout import page, see, site_named
from webui.serving.context import current

blueprint = Blueprint("inspection", __name__)

REFRESH_SECONDS = 20
RULES = ("allow", "deny", "same_page", "presets")


@blueprint.get("/why")
def explain() -> ResponseReturnValue:
    context, url, name = current(), request.args.get("url", "").strip(), request.args.get("site") or None
    if name:
        site_named(name)
    answer = why(context.engine, context.config, url, name) if url else None
    can_refresh = answer and answer.site and answer.outcome != "hidden" and not site_named(answer.site).imported
    return page("why.html", url=url, answer=answer, can_refresh=can_refresh)


@blueprint.post("/refresh")
def refresh() -> ResponseReturnValue:
    context, url = current(), request.form["address"]
    try:
        asked = ask(context.engine, context.config, [url])
    except (ConfigError, TooManyWaiting) as error:
        flash(str(error), "bad")
        return see(".explain", url=url)
    context.service.refresher.wake()
    if not asked[0].is_queued:
        flash("The site's rules leave this page out, so it was not fetched.", "bad")
    elif not wait_for(context.engine, asked, REFRESH_SECONDS):
        flash("The page is still being refreshed. Reload this in a moment.", "plain")
    elif problems := [each.problem for each in outcomes(context.engine, context.config, asked) if each.problem]:
        flash(f"It was not refreshed. {problems[0][:1000]}", "bad")
    else:
        flash("The page was refreshed.")
    return see(".explain", url=url)


@blueprint.get("/sites/<name>/report")
def findings(name: str) -> ResponseReturnValue:
    site = site_named(name)
    return page("report.html", name=name, site=site, report=report(current().engine, name, site))


@blueprint.get("/sites/<name>/report.csv")
def spreadsheet(name: str) -> ResponseReturnValue:
    text = to_csv([report(current().engine, name, site_named(name))])
    headers = {"Content-Disposition": f'attachment; filename="{name}-report.csv"'}
    return Response(text.encode("utf-8-sig"), mimetype="text/csv", headers=headers)  # Excel needs the mark


@blueprint.route("/sites/<name>/rules", methods=["GET", "POST"])
def rules(name: str) -> ResponseReturnValue:
    site, form, effect = site_named(name), Form(Site, ("sites", name), RULES), None
    if request.method == "POST" and "save" in request.form:
        if form.save():
            flash("The rules are saved. Denied pages are out of search already, and the next crawl follows the rest.")
            refilter(current().engine, load_config(current().config.path).sites)
            return see(".rules", name=name)
    elif request.method == "POST" and (draft := form.preview()):
        try:
            effect = effect_of_rules(current().engine, name, site, draft.sites[name])
        except ConfigError as error:  # a pattern that is too slow
            form.errors.append(str(error))
    return page("rules.html", name=name, site=site, form=form, effect=effect), form.status
