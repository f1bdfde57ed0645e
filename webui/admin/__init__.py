"""The admin pages: a blueprint for each area, all behind one guard."""

import logging
from urllib.parse import urlsplit

from flask import Blueprint, Flask, flash, redirect, request
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import HTTPException

from sites.errors import ConfigError, SiteseekError
from webui.admin import discovery, insight
from webui.admin.editing import own_fields, profiles, settings
from webui.admin.layout import page, template_values
from webui.admin.login import access, sessions
from webui.admin.sites import catalogs, generations, hiding, inspection, library, runs
from webui.serving.headers import never_stored
from webui.serving.rate_limit import TooFast

log = logging.getLogger(__name__)

AREAS = (
    access,
    library,
    runs,
    generations,
    inspection,
    hiding,
    settings,
    own_fields,
    profiles,
    insight,
    catalogs,
    discovery,
)


def install(app: Flask) -> None:
    sessions.install(app)
    # The login page needs the styles, so they are served from outside /admin.
    app.register_blueprint(Blueprint("admin_files", __name__, static_folder="static", static_url_path="/static/admin"))
    admin = Blueprint("admin", __name__, url_prefix="/admin", template_folder="templates")
    admin.before_request(access.guard)
    admin.after_request(never_stored)
    admin.context_processor(template_values)
    admin.register_error_handler(SiteseekError, _failed)
    admin.register_error_handler(HTTPException, _refused)
    for area in AREAS:
        admin.register_blueprint(area.blueprint)
    app.register_blueprint(admin)


def _failed(error: SiteseekError) -> ResponseReturnValue:
    """An action that fails leads back to the page with its button. Only the owner is told a cause."""
    if isinstance(error, TooFast):
        return page("error.html", message=str(error)), 429, {"Retry-After": str(error.wait)}
    if not sessions.is_logged_in():
        log.error("%s", error)
        return page("error.html", message="The server's log has the cause."), 503
    if request.method != "POST":
        return page("error.html", message=str(error)), 400 if isinstance(error, ConfigError) else 503
    flash(str(error)[:1000], "bad")
    return redirect(access.own_page(urlsplit(request.referrer or "")._replace(scheme="", netloc="").geturl()), 303)


def _refused(error: HTTPException) -> ResponseReturnValue:
    return page("error.html", message=error.description, missing=error.code == 404), error.code or 500
