"""Portable catalogs: download one, upload one, and receive one from `siteseek export --to`."""

from collections.abc import Mapping

from flask import Blueprint, Response, request
from flask.typing import ResponseReturnValue
from werkzeug.http import parse_cookie

from crawlers.jobs.reindex_and_import import import_catalog
from pipelines.portable.container import BadCatalog
from pipelines.portable.exporting import Export
from pipelines.portable.importing import verified
from pipelines.portable.sending import ROUTE, TOKEN_VARIABLE
from sites.config import Config
from sites.errors import ConfigError, SiteseekError
from sites.settings.base import is_name
from webui.admin.layout import page, see, site_named
from webui.admin.login.sessions import COOKIE, is_login_cookie
from webui.api.routes import json_reply
from webui.identity.tokens import bears_secret
from webui.serving.context import current

blueprint = Blueprint("catalogs", __name__)

UPLOAD_PATHS = (ROUTE, "/admin/import")


def may_upload(config: Config, headers: Mapping[str, str]) -> bool:
    """Judged from the headers alone, so that the server stores no large body for a stranger."""
    if not config.admin.enabled:
        return False
    cookie = parse_cookie(headers.get("COOKIE", "")).get(COOKIE, "")
    return bears_secret(headers.get("AUTHORIZATION", ""), TOKEN_VARIABLE) or is_login_cookie(config, cookie)


@blueprint.get("/sites/<name>/export")
def download(name: str) -> ResponseReturnValue:
    export = Export(current().engine, name, site_named(name))
    headers = {"Content-Disposition": f'attachment; filename="{name}.catalog"'}
    return Response(export.pieces(), mimetype="application/octet-stream", headers=headers)


@blueprint.route("/import", methods=["GET", "POST"])
def upload() -> ResponseReturnValue:
    if request.method != "POST":
        return page("import.html", errors={})
    context, name = current(), request.form.get("name", "").strip().lower()
    if not (file := request.files.get("catalog")):
        return page("import.html", errors={"catalog": "Choose a file."}), 400
    if name and not is_name(name):
        return page("import.html", errors={"name": 'Use up to 100 letters, digits, "-" and "_".'}), 400
    try:
        with verified(file.stream) as catalog:
            run = import_catalog(context.engine, context.config.path, catalog, name=name or None, trigger="admin")
    except BadCatalog as error:
        return page("import.html", errors={"catalog": str(error)}), 400
    return see("admin.runs.watch", name=run.site, run_id=run.id)


@blueprint.post(ROUTE.removeprefix("/admin"))
def receive() -> ResponseReturnValue:
    """The token alone opens it. A login does not, since this route has no protection against forged forms."""
    if not bears_secret(request.headers.get("Authorization", ""), TOKEN_VARIABLE):
        refusal = json_reply({"error": f"Send the server's {TOKEN_VARIABLE} as a bearer token."}, 401)
        return refusal, {"WWW-Authenticate": "Bearer"}
    context, force = current(), request.args.get("force", "").lower() in ("1", "true")
    try:
        with verified(request.stream) as catalog:
            run = import_catalog(context.engine, context.config.path, catalog, force=force, trigger="admin")
    except SiteseekError as error:
        return json_reply({"error": str(error)}, 400 if isinstance(error, BadCatalog | ConfigError) else 503)
    return json_reply(run.summary())
