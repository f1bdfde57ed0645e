"""Profiles: their settings, a preview of the widget, and the snippet that embeds it."""

from functools import partial

from flask import Blueprint, abort, flash, request, url_for
from flask.typing import ResponseReturnValue
from markupsafe import escape

from sites.editing import edit_config
from sites.settings.base import is_name
from sites.settings.web import DEFAULT_PROFILE, Profile
from webui.admin.editing.forms import Form
from webui.admin.layout import page, see
from webui.searches.lookups import Scope, declared_visible
from webui.serving.context import current
from webui.visitor.trials import OutOfReach, try_feeds, try_logo

blueprint = Blueprint("profiles", __name__, url_prefix="/profiles")

MODES = {"inline": "Results in place", "box": "Box only", "dialog": "Dialog"}


@blueprint.get("/")
def index() -> ResponseReturnValue:
    return page("profiles.html", profiles=_profiles())


@blueprint.post("/")
def add() -> ResponseReturnValue:
    name = request.form.get("name", "").strip().lower()
    if not is_name(name) or name in _profiles():
        problem = "Another profile has this name." if is_name(name) else 'Use up to 100 letters, digits, "-" and "_".'
        return page("profiles.html", profiles=_profiles(), problem=problem), 400
    edit_config(current().config.path, {("web", "profiles", name): {}})
    flash(f"The profile {name} is added.")
    return see(".edit", name=name)


@blueprint.route("/<name>", methods=["GET", "POST"])
def edit(name: str) -> ResponseReturnValue:
    _check(name)
    context, form = current(), Form(Profile, ("web", "profiles", name))
    mode = given if (given := request.args.get("mode", "")) in MODES else "inline"
    if request.method == "POST" and _works(form, name) and form.save():
        flash("Saved.")
        return see(".edit", name=name, mode=request.args.get("mode"))
    options = {"data-mode": mode} | ({} if name == DEFAULT_PROFILE else {"data-profile": name})
    attributes = "".join(f' {key}="{value}"' for key, value in options.items())
    return page(
        "profile.html",
        name=name,
        form=form,
        modes=MODES,
        mode=mode,
        options=options,
        snippet=f'<script src="{escape(context.origin + url_for("widget.script"))}"{attributes} defer></script>',
        is_public=declared_visible(Scope(context.service, context.config, frozenset(), name)),
    ), form.status


@blueprint.post("/<name>/remove")
def remove(name: str) -> ResponseReturnValue:
    _check(name)
    edit_config(current().config.path, {("web", "profiles", name): None})
    flash(f"The profile {name} is removed.")
    return see(".index")


def _works(form: Form, name: str) -> bool:
    """Only what is new is tried, so that a feed that is down today does not stand in the way of another change."""
    if not (draft := form.preview()):
        return False
    old, new = _profiles()[name], draft.web.profiles.get(name, Profile())
    form.attempt("news", lambda: try_feeds([url for url in new.news if url not in old.news]))
    if new.logo and new.logo != old.logo:
        form.attempt("logo", partial(_try_logo, new.logo))
    return form.status == 200


def _try_logo(logo: str) -> None:
    try:
        try_logo(logo)
    except OutOfReach as error:
        flash(f"{error} See whether the search page shows the logo.", "warn")


def _profiles() -> dict[str, Profile]:
    """The default one serves whether or not the file has it."""
    return {DEFAULT_PROFILE: Profile()} | current().config.web.profiles


def _check(name: str) -> None:
    if name not in _profiles():
        abort(404, "There is no such profile. It may have been removed.")
