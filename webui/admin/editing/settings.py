"""Every setting of a site and of the installation."""

from flask import Blueprint, Response, abort, flash, request
from flask.typing import ResponseReturnValue

from es_mappings.dashboards import PRODUCTS, saved_objects
from sites.config import Config
from sites.errors import ConfigError
from sites.settings.base import Settings
from sites.settings.search import SearchSettings
from sites.site import Site
from webui.admin.editing.forms import Form, is_table
from webui.admin.layout import page, see, site_named
from webui.admin.login.credentials import Vault
from webui.serving.context import current
from webui.visitor.trials import try_templates

blueprint = Blueprint("settings", __name__)

TOPIC_TITLES = {"Render": "JavaScript", "Member": "Members", "Identity": "Duplicates", "Document": "Documents"}
TABLES = {name: kind for name, info in Config.model_fields.items() if is_table(kind := info.annotation)}


@blueprint.route("/sites/<name>/settings", methods=["GET", "POST"])
def of_site(name: str) -> ResponseReturnValue:
    site = site_named(name)
    form = Form(Site, ("sites", name), Site.model_fields.keys() - SearchSettings.model_fields.keys())
    if request.method == "POST" and (draft := form.preview()):
        form.attempt("start", lambda: _keep_a_start(site, draft.site(name)))
    if request.method == "POST" and form.status == 200 and form.save():
        flash("Saved. Narrower roles and access apply now, as does the schedule, and the rest with the next crawl.")
        return see(".of_site", name=name)
    topics = [topic for topic in reversed(Site.__bases__) if issubclass(topic, Settings)]
    sections = {_title(topic): fields for topic in topics if (fields := form.section(topic.model_fields))}
    return page("site_settings.html", name=name, site=site, form=form, sections=sections), form.status


@blueprint.route("/sites/<name>/tuning", methods=["GET", "POST"])
def tuning(name: str) -> ResponseReturnValue:
    site, form = site_named(name), Form(Site, ("sites", name), SearchSettings.model_fields)
    if request.method == "POST" and form.save():
        flash("Saved. It applies to the next search.")
        return see(".tuning", name=name)
    return page("tuning.html", name=name, site=site, form=form), form.status


@blueprint.route("/settings/<table>", methods=["GET", "POST"])
def of_installation(table: str) -> ResponseReturnValue:
    form = Form(TABLES.get(table) or abort(404), (table,))
    if request.method == "POST" and (draft := form.preview()):
        if (templates := draft.web.templates) and templates != current().config.web.templates:
            form.attempt("templates", lambda: try_templates(templates))
        # The password goes first, so that a folder that cannot take it does not lock the owner out.
        if draft.engine.data != current().config.engine.data:
            Vault(current().config).hand_to(Vault(draft))
        if form.status == 200 and form.save():
            flash("Saved.")
            return see(".of_installation", table=table)
    return page("settings.html", table=table, about=Config.model_fields[table].description, form=form), form.status


@blueprint.get("/dashboards/<product>.ndjson")
def dashboards(product: str) -> ResponseReturnValue:
    if product not in PRODUCTS:
        abort(404)
    headers = {"Content-Disposition": f'attachment; filename="siteseek-{product}.ndjson"'}
    text = saved_objects(product, current().config.engine.prefix)
    return Response(text, mimetype="application/x-ndjson", headers=headers)


@blueprint.app_template_global("admin_tables")
def _tables() -> list[str]:
    return sorted(TABLES, key=lambda name: name != "web")


def _keep_a_start(before: Site, after: Site) -> None:
    """An emptied field would end the site's crawls in silence."""
    if before.start and not after.start and not after.imported:
        raise ConfigError("A URL or a folder is required. For pushed records alone, take start out of the file.")


def _title(topic: type[Settings]) -> str:
    name = topic.__name__.removesuffix("Settings")
    return TOPIC_TITLES.get(name, name)
