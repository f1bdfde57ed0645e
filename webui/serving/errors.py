"""What a visitor is told when a request fails: JSON under /api/, else a page. The cause goes to the log alone."""

import logging

from flask import Flask, Response, g, make_response, request
from werkzeug.exceptions import HTTPException

from catalog.search.model import BadSearch
from sites.errors import SiteseekError
from webui.api.routes import json_reply
from webui.identity.tokens import CHALLENGE, BadToken
from webui.searches.lookups import Scope, Unknown, declared_visible
from webui.serving.context import current
from webui.serving.rate_limit import TooFast
from webui.visitor.templating import render_page

log = logging.getLogger(__name__)


def install(app: Flask) -> None:
    app.register_error_handler(SiteseekError, _failed)
    app.register_error_handler(HTTPException, _refused)


def _failed(error: SiteseekError) -> Response:
    match error:
        case BadSearch():
            return _reply(400, str(error), parameter=error.parameter)
        case BadToken():
            return _reply(401, str(error), CHALLENGE)
        case Unknown():
            return _reply(404, str(error), may_need_sign_in=True)
        case TooFast():
            return _reply(429, str(error), {"Retry-After": str(error.wait)})
    log.error("%s", error)
    return _reply(503, "Search is unavailable. Try again in a moment.", {"Retry-After": "10"})


def _refused(error: HTTPException) -> Response:
    """Also the 500 that Flask makes of an unexpected exception, once it has logged the trace."""
    headers = {name: value for name, value in error.get_headers() if name != "Content-Type"}
    return _reply(error.code or 500, error.description or error.name, headers)


def _reply(status: int, message: str, headers: dict[str, str] | None = None, **shown: object) -> Response:
    """`shown` lets a page give the cause in the visitor's language. `message` is English."""
    if request.path.startswith("/api/"):
        response = json_reply({"error": message}, status)
    else:
        g.built_in_templates = status == 500  # one of the owner's may be what failed
        document = render_page("error.html", _look(status), status=status, message=message, **shown)
        response = make_response(document, status)
    response.headers.update(headers or {})
    return response


def _look(status: int) -> Scope:
    """The page keeps the look of the profile that was asked for, unless that would show that a hidden one exists."""
    context = current()
    try:
        if status != 404 and declared_visible(context.scope):
            return context.scope
    except BadToken:
        pass
    return Scope(context.service, context.config, frozenset())
