"""A site's generations: what each added, changed and lost, and which is live."""

from dataclasses import dataclass

from flask import Blueprint, abort, flash, request
from flask.typing import ResponseReturnValue

from catalog.index.building import entries_of
from catalog.index.generations import Generation, generations_of, live_generation
from catalog.index.swap import previous_generation
from pipelines.publishing.pushed import rollback
from webui.admin import formats
from webui.admin.layout import page, see, site_named
from webui.serving.context import current

blueprint = Blueprint("generations", __name__, url_prefix="/sites/<name>/generations")


@dataclass(frozen=True)
class Difference:
    """Sorted URLs."""

    lost: list[str]
    added: list[str]
    changed: list[str]


@blueprint.get("")
def index(name: str) -> ResponseReturnValue:
    site = site_named(name)
    generations, live = _complete(name), live_generation(current().engine, name)
    return page("generations.html", name=name, site=site, generations=generations, live=live)


@blueprint.get("/<index>")
def compare(name: str, index: str) -> ResponseReturnValue:
    """The live one is compared with the one before it, and any other with the live one."""
    site, generations, live = site_named(name), _complete(name), live_generation(current().engine, name)
    shown = next((each for each in generations if each.index == index), None)
    if shown is None:
        abort(404, "There is no such generation. Each run deletes those that are no longer needed.")
    base = previous_generation(generations, live) if live and live.index == index else live
    difference = _difference(base, shown)
    return page("compare.html", name=name, site=site, shown=shown, base=base, live=live, difference=difference)


@blueprint.post("")
def publish(name: str) -> ResponseReturnValue:
    """The form names the generation, so that a double click does not go back twice."""
    site = site_named(name)
    live = rollback(current().engine, name, request.form["index"], site)
    flash(f"Visitors now search the {formats.count(live.pages, 'page')} of {formats.moment(live.created)}.")
    return see(".index", name=name)


def _complete(name: str) -> list[Generation]:
    return [generation for generation in generations_of(current().engine, name) if generation.complete]


def _difference(base: Generation | None, shown: Generation) -> Difference:
    engine = current().engine
    old, new = dict(entries_of(engine, base) if base else ()), dict(entries_of(engine, shown))
    return Difference(
        lost=sorted(entry.url for key, entry in old.items() if key not in new),
        added=sorted(entry.url for key, entry in new.items() if key not in old),
        changed=sorted(entry.url for key, entry in new.items() if old.get(key, entry) != entry),
    )
