"""The headers of every reply: security, caching, and which other origins may read it."""

import secrets
from urllib.parse import urlsplit

from flask import Flask, Response, g, request
from werkzeug.routing import RequestRedirect

from sites.settings.web import ANY_ORIGIN, WebSettings, origin_of
from webui.serving.context import Context, current

ALWAYS = {"X-Content-Type-Options": "nosniff", "Referrer-Policy": "strict-origin-when-cross-origin"}
SIGN_IN = "Siteseek-Sign-In"
INERT = "default-src 'none'; frame-ancestors 'none'"


def install(app: Flask) -> None:
    app.add_template_global(nonce)
    app.after_request(_add_headers)


def nonce() -> str:
    """Lets one inline <style> or <script> of this reply run."""
    return str(g.setdefault("nonce", secrets.token_urlsafe(16)))


def _add_headers(response: Response) -> Response:
    """A view's own Content-Security-Policy or Cache-Control stands."""
    context, headers = current(), response.headers
    headers.extend(ALWAYS)
    if isinstance(request.routing_exception, RequestRedirect):
        # Werkzeug adds a slash with a whole URL, whose scheme and port are not the visitor's behind a proxy.
        response.location = urlsplit(request.routing_exception.new_url)._replace(scheme="", netloc="").geturl()
    is_page = response.mimetype == "text/html"
    headers.setdefault("Content-Security-Policy", _page_policy(context.config.web) if is_page else INERT)
    # No shared cache may keep a reply: the next visitor can have other roles, and a rollback must show at once.
    headers.setdefault("Cache-Control", "private, no-store" if context.has_credentials else "private, no-cache")
    if request.blueprint == "api":
        headers.extend(_cross_origin(context.config.web, request.headers.get("Origin")))
        headers.extend(_sign_in(context))
    return response


def _page_policy(web: WebSettings) -> str:
    inline = f" 'nonce-{g.nonce}'" if "nonce" in g else ""
    logo = f" {origin_of(g.logo_url)}" if g.get("logo_url") else ""
    # Only the search pages are meant to be shown in another site's frame.
    framers = " ".join(["'self'", *web.allowed_origins]) if request.blueprint == "pages" else "'none'"
    return (
        f"default-src 'self'; script-src 'self'{inline}; style-src 'self'{inline}; img-src 'self' data:{logo}; "
        f"object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors {framers}"
    )


def _sign_in(context: Context) -> dict[str, str]:
    """Tells the widget whether to offer a sign-in, and when it is another. No cookie comes from another site."""
    if not context.config.sso.issuer or request.headers.get("Sec-Fetch-Site") == "cross-site":
        return {}
    return {SIGN_IN: context.sign_in.key[:8] if context.sign_in else "none"}


def _cross_origin(web: WebSettings, origin: str | None) -> dict[str, str]:
    headers = {"Vary": "Origin"}
    if origin and origin != ANY_ORIGIN and origin in web.allowed_origins:
        headers |= {
            "Access-Control-Allow-Origin": origin,
            "Access-Control-Allow-Credentials": "true",
            "Access-Control-Expose-Headers": f"Access-Control-Allow-Credentials, {SIGN_IN}",  # for the widget
        }
    elif ANY_ORIGIN in web.allowed_origins:
        # Without credentials, so that a stranger's page cannot read results with a member's cookie.
        headers |= {"Access-Control-Allow-Origin": ANY_ORIGIN}
    else:
        return headers
    if request.method == "OPTIONS":
        headers |= {"Access-Control-Allow-Headers": "Authorization", "Access-Control-Max-Age": "7200"}
    return headers


def never_stored(response: Response) -> Response:
    response.headers["Cache-Control"] = "private, no-store"
    return response
