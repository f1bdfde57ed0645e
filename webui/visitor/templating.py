"""Templates: where they are found, and what each of them is given."""

import functools
import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

from flask import Flask, g, render_template, request, url_for
from flask_babel import get_locale
from jinja2 import BaseLoader, ChoiceLoader, Environment, FileSystemLoader, PrefixLoader

from webui.searches.lookups import Scope
from webui.serving.service import Service
from webui.visitor import fields, presenting
from webui.visitor.colors import color_properties

BUILT_IN = Path(__file__).parents[1] / "templates"
STATIC = Path(__file__).parents[1] / "static"
# These parameters say which search the visitor is in, so they go along to every other page.
CARRIED = ("profile", "lang", "session")
SEARCH_PARAMETERS = (*CARRIED, "q", "site", "type", "language", "year", "field", "sort", "size", "as_typed")


class _OwnersFirst(BaseLoader):
    """Looks in `web.templates`, then among the built-in templates, and notices a file that is added or edited."""

    def __init__(self, service: Service) -> None:
        self._service = service

    def get_source(self, environment: Environment, template: str) -> tuple[str, str | None, Callable[[], bool]]:
        place = self._place(template)
        folders = [place, BUILT_IN] if place else [BUILT_IN]
        source, path, unchanged = FileSystemLoader(folders, "utf-8-sig").get_source(environment, template)
        return source, path, lambda: self._place(template) == place and unchanged()

    def _place(self, template: str) -> Path | None:
        folder = None if g.get("built_in_templates") else self._service.config.web.templates
        return folder if folder and (folder / template).is_file() else None


def install(app: Flask, service: Service) -> None:
    app.jinja_loader = ChoiceLoader([PrefixLoader({"siteseek": FileSystemLoader(BUILT_IN)}), _OwnersFirst(service)])
    app.jinja_env.auto_reload = app.jinja_env.trim_blocks = app.jinja_env.lstrip_blocks = True
    app.jinja_env.filters.update(presenting.FILTERS, field_value=fields.field_value)
    app.jinja_env.globals.update(
        asset=asset, page_url=page_url, search_url=search_url, kept=kept, kept_search=lambda: kept(*SEARCH_PARAMETERS)
    )
    app.add_template_global(color_properties)


def render_page(template: str, scope: Scope, **values: Any) -> str:
    """The caller has made sure that the visitor may see the scope's profile."""
    profile = scope.profile
    g.language, g.logo_url = profile.language, profile.logo_url
    query = request.values.get("q", "").strip()
    return render_template(
        template, profile=profile, profile_name=scope.profile_name, query=query, language=get_locale(), **values
    )


def asset(name: str) -> str:
    """The URL of a built-in static file. It changes with the file, so browsers may keep it."""
    return url_for("static", filename=name, v=_digest(name))


def kept(*names: str) -> dict[str, list[str]]:
    """The values that this request has for these parameters, and for the carried ones."""
    given = {name: [value for value in request.values.getlist(name) if value.strip()] for name in (*CARRIED, *names)}
    return {name: values for name, values in given.items() if values}


def page_url(endpoint: str, **values: Any) -> str:
    parameters: dict[str, Any] = kept() | values
    return url_for(endpoint, **parameters)


def search_url(endpoint: str = "pages.search", **changes: Any) -> str:
    """The first page of the present search with some parameters changed. None removes one."""
    return page_url(endpoint, **(kept(*SEARCH_PARAMETERS) | changes))


@functools.cache
def _digest(name: str) -> str:
    return hashlib.sha256((STATIC / name).read_bytes()).hexdigest()[:10]
