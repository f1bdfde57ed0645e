"""Looking into the crawl: why a URL is or is not indexed, the report, and the tester for rules."""

from flask import Blueprint, Response, flash, request
from flask.typing import ResponseReturnValue

from catalog.index.swap import refilter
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

RULES = ("allow", "deny", "same_page", "presets")


@blueprint.get("/why")
def explain() -> ResponseReturnValue:
    context, url, name = current(), request.args.get("url", "").strip(), request.args.get("site") or None
    if name:
        site_named(name)
    return page("why.html", url=url, answer=why(context.engine, context.config, url, name) if url else None)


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
