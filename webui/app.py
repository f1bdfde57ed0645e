"""The application factory."""

import contextlib
from pathlib import Path

from flask import Flask, g, request

from webui import admin
from webui.api import indexnow, metrics, records, writes
from webui.api import routes as api
from webui.identity.proxy import BehindProxy
from webui.identity.tokens import token_secret
from webui.searches import usage
from webui.serving import errors, headers
from webui.serving.context import current
from webui.serving.rate_limit import RateLimit
from webui.serving.service import Service
from webui.serving.turns import Turns
from webui.visitor import pages, signing_in, syndication, templating, translating, widget

YEAR_SECONDS = 365 * 24 * 3600
UNCOUNTED = {"static", "admin_files.static", "widget.script", "pages.theme_file", "api.health"}
QUICK = {"api.suggest", "api.click", "api.profile", "syndication.suggestions"}


class _App(Flask):
    def get_send_file_max_age(self, filename: str | None) -> int | None:
        """A URL from `asset` changes with its file, so it never goes stale."""
        return YEAR_SECONDS if request.endpoint == "static" and "v" in request.args else None


def create_app(config_path: Path | None = None) -> Flask:
    """A WSGI application that follows the configuration file. The engine need not be running."""
    token_secret()  # a weak secret is refused now, not at a member's first search
    app = _App("webui")
    service = app.extensions["siteseek"] = Service(config_path)
    app.wsgi_app = BehindProxy(app.wsgi_app, service)  # type: ignore[method-assign]
    translating.install(app)
    templating.install(app, service)
    headers.install(app)
    errors.install(app)
    usage.install(app, service)
    admin.install(app)
    _limit_visitors(app)
    for area in (api, writes, records, indexnow, metrics, pages, signing_in, syndication, widget):
        app.register_blueprint(area.blueprint)
    return app


def _limit_visitors(app: Flask) -> None:
    limit, turns = RateLimit(), Turns()

    @app.before_request
    def admit() -> None:
        # A browser reports a refused preflight as a network failure, and would never see the 429.
        if request.endpoint not in UNCOUNTED and request.method != "OPTIONS":
            context = current()
            limit.spend(context.client, context.config.web.rate_limit)
            g.turn = contextlib.ExitStack()
            g.turn.enter_context(turns.take(context.client, context.config.web, quick=request.endpoint in QUICK))

    @app.teardown_request
    def make_way(error: BaseException | None) -> None:
        if "turn" in g:
            g.turn.close()
