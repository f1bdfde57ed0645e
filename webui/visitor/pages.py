"""The pages that visitors see."""

import logging
from datetime import UTC, datetime

from flask import Blueprint, Response, abort, g, redirect, request, send_file, send_from_directory
from flask.typing import ResponseReturnValue

from catalog.engine.client import EngineError
from catalog.history.news import NewsItem
from catalog.search.model import BUILT_IN_FACETS, WINDOW
from sites.errors import SiteseekError
from webui.identity.sso import sign_ins
from webui.identity.tokens import BadToken, ExpiredToken, read_token
from webui.searches.lookups import Scope, checked_profile, offered_fields, offered_sites, read_news, run_search
from webui.searches.parameters import search_request
from webui.searches.usage import count_search
from webui.serving.context import TOKEN_COOKIE, current
from webui.serving.cookies import set_cookie
from webui.visitor import advanced, fields, navigation
from webui.visitor.templating import render_page, search_url

log = logging.getLogger(__name__)
blueprint = Blueprint("pages", __name__)

MAX_COOKIE_BYTES = 4000  # browsers drop a longer one without a word
LOST_SESSION = "lost"  # as the value of `session`: the visitor may be a member whose token failed


@blueprint.get("/")
def home() -> ResponseReturnValue:
    return redirect(search_url())


@blueprint.get("/search")
def search() -> ResponseReturnValue:
    if "range" in request.args:
        return redirect(search_url(field=fields.with_range(request.args, request.args.getlist("field"))))
    scope = current().scope
    asked = search_request(request.args, scope.profile)
    answer = run_search(scope, asked, site_facet=True)
    count_search(scope, asked, answer, "page")
    if not answer.ready:
        return render_page("sign_in.html" if answer.sign_in else "not_ready.html", scope)
    if not asked.query:
        return render_page("home.html", scope, news=_news(scope))
    results = answer.results
    last = navigation.last_page(asked, results)
    if asked.page > last:
        return redirect(search_url(page=last))
    sites = [name for name in scope.sites if name in answer.generations]
    chosen = asked.chosen | {"site": sites} if sites else asked.chosen
    return render_page(
        "results.html",
        scope,
        asked=asked,
        results=results,
        filters=navigation.filters(chosen, results),
        filtered=bool(chosen),
        pages=navigation.page_numbers(asked.page, last),
        unfiltered_url=search_url("pages.search", **dict.fromkeys((*BUILT_IN_FACETS, "field"))),
        orders=navigation.orders(asked, results),
        feed_url=navigation.feed_url(results),
        sign_in_lost=request.args.get("session") == LOST_SESSION and not scope.roles,
        last_page=last,
        first_rank=(asked.page - 1) * asked.size + 1,
        window=WINDOW,
        news=_news(scope),
    )


@blueprint.get("/help")
def syntax() -> ResponseReturnValue:
    scope = current().scope
    checked_profile(scope)
    try:
        own = offered_fields(scope)
    except EngineError:  # the tips are worth showing without them
        own = []
    return render_page("help.html", scope, fields=own)


@blueprint.get("/advanced")
def advanced_form() -> ResponseReturnValue:
    if query := advanced.compose(request.args):
        return redirect(search_url(q=query))
    scope = current().scope
    return render_page(
        "advanced.html",
        scope,
        left_empty="all" in request.args,
        form=advanced.fields_of(request.args.get("q", "")),
        types=advanced.TYPES,
        orders=[order for field in offered_fields(scope) for order in fields.orders_of(field).items()],
        sites={name: name in scope.sites for name in offered_sites(scope)},
    )


@blueprint.post("/session")
def session() -> ResponseReturnValue:
    """Keep a posted token in a cookie, since following a link sends no Authorization header. An empty one signs out.

    Any site may post here: the token is its own proof, and a forged post can only give away the forger's roles.
    """
    token = request.form.get("token", "").strip()
    if len(token) > MAX_COOKIE_BYTES:
        raise BadToken(f"The token is longer than {MAX_COOKIE_BYTES} bytes. Issue it with fewer roles.")
    try:
        if token:
            g.accepted = token, min(read_token(token, current().config.web).expires, 2**32)
    except ExpiredToken:
        if not request.values.get("q", "").strip():
            raise
        return redirect(search_url(session=LOST_SESSION), 303)
    return redirect(search_url(), 303)


@blueprint.after_request
def _replace_session(response: Response) -> Response:
    """Every post ends the session before it, even one that is refused: another visitor may be at the browser now."""
    if request.endpoint == "pages.session" and request.method == "POST":
        token, expires = g.get("accepted", ("", 0))
        set_cookie(response, TOKEN_COOKIE, token, expires=datetime.fromtimestamp(expires, UTC))
        if signed_in := current().sign_in:
            sign_ins.SignIns(current().config).end(signed_in.key)
        if current().config.sso.issuer:
            set_cookie(response, sign_ins.COOKIE, "")
        response.headers["Cache-Control"] = "private, no-store"
    return response


@blueprint.get("/logo")
def logo() -> ResponseReturnValue:
    profile = checked_profile(current().scope)
    if not profile.logo or profile.logo_url:
        abort(404)
    try:
        response = send_file(profile.logo)
    except OSError as error:
        log.error("The logo %s cannot be read: %s. Correct the profile's logo.", profile.logo, error.strerror)
        abort(404)
    response.headers["Cache-Control"] = "private, no-cache"
    response.headers["Content-Security-Policy"] = "default-src 'none'; style-src 'unsafe-inline'; sandbox"
    return response


@blueprint.get("/theme/<path:name>")
def theme_file(name: str) -> ResponseReturnValue:
    """Styles, fonts and images for the owner's templates."""
    if not (folder := current().config.web.templates):
        abort(404)
    return send_from_directory(folder / "static", name)


def _news(scope: Scope) -> list[NewsItem]:
    """Results are worth showing without it."""
    if not scope.profile.news:
        return []
    try:
        return read_news(scope)
    except SiteseekError as error:
        log.error("The news cannot be read. %s", error)
        return []
