"""What the admin views share: rendering a page, and finding the site that a URL names."""

from typing import Any

from flask import abort, redirect, render_template, url_for
from werkzeug import Response

from sites.site import Site
from webui.admin import charts, formats
from webui.admin.login.sessions import form_token, is_logged_in
from webui.serving.context import current


def page(template: str, **values: Any) -> str:
    return render_template(f"admin/{template}", **values)


def template_values() -> dict[str, Any]:
    return {
        "settings": current().config,
        "origin": current().origin,
        "logged_in": is_logged_in(),
        "sign_in": current().sign_in,
        "form_token": form_token,
        "show": formats,
        "charts": charts,
    }


def see(endpoint: str, **values: Any) -> Response:
    """Where a form leads once it has done its work."""
    return redirect(url_for(endpoint, **values), 303)


def site_named(name: str) -> Site:
    """Every view asks this first, so only a configured name ever reaches the engine."""
    return current().config.sites.get(name) or abort(404, "There is no such site. It may have been removed.")
