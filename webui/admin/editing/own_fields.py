"""A site's own fields: what it has, what its pages offer, and a form that tries one on a page."""

from typing import Any

from flask import Blueprint, flash, request
from flask.typing import ResponseReturnValue
from pydantic import ValidationError

from catalog.index.door import view_of
from catalog.search.corpus import Corpus
from catalog.search.fields.coverage import coverage, sample_urls
from crawlers.refreshing.trial import Tried, try_pages
from pipelines.explain.why import as_url
from pipelines.fields.offers import offers_from
from pipelines.fields.values import values_of
from sites.editing import edit_config
from sites.editing.toml import inline, value_at
from sites.errors import ConfigError, SiteseekError
from sites.settings.fields import FieldSettings, OwnField
from sites.site import Site
from webui.admin.editing.forms import Form
from webui.admin.formats import sentence
from webui.admin.layout import page, see, site_named
from webui.serving.context import current

blueprint = Blueprint("own_fields", __name__)

SAMPLE = 20
OFFERED_KEYS = ("jsonld", "meta", "type", "split")
SAVED = "Saved. Pages get the field with the next crawl."


@blueprint.route("/sites/<name>/fields", methods=["GET", "POST"])
def index(name: str) -> ResponseReturnValue:
    site, corpus = site_named(name), _corpus(name)
    values: dict[str, Any] = {}
    if request.method == "POST":
        starts = [start for start in site.start if "://" in start]
        urls = _asked_urls(name, site) or (corpus and sample_urls(corpus, SAMPLE)) or starts[:SAMPLE]
        tried = try_pages(current().config, name, urls, site)
        read = [each.held for each in tried if each.content]
        values = {
            "offers": offers_from(read, site),
            "read": len(read),
            "failed": [each for each in tried if each.problem],
        }
    lines = {each: inline(field.model_dump(exclude_defaults=True)).as_string() for each, field in site.fields.items()}
    covered = coverage(corpus, site) if corpus else {}
    return page("own_fields.html", name=name, site=site, lines=lines, coverage=covered, **values)


@blueprint.post("/sites/<name>/fields/add")
def add(name: str) -> ResponseReturnValue:
    """An offered field is saved as it is. Any other starts as an empty form."""
    site, field = site_named(name), _checked(request.form.get("field", "").strip().lower())
    declaration = {key: request.form[key] for key in OFFERED_KEYS if key in request.form}
    if declaration and field not in site.fields:
        edit_config(current().config.path, {("sites", name, "fields", field): declaration})
        flash(SAVED)
    return see(".edit", name=name, field=field)


@blueprint.route("/sites/<name>/field/<field>", methods=["GET", "POST"])
def edit(name: str, field: str) -> ResponseReturnValue:
    site, key = site_named(name), ("sites", name, "fields", _checked(field))
    form, trials = Form(OwnField, key), []
    if request.method == "POST" and "save" in request.form:
        if form.save():
            # A field that records alone give needs no key at all.
            edit_config(current().config.path, lambda file: {key: {}} if value_at(file, key) is None else {})
            flash(SAVED)
            return see(".index", name=name)
    elif request.method == "POST" and (config := form.preview()):
        draft = FieldSettings(fields={field: config.sites[name].fields.get(field, OwnField())})
        corpus = _corpus(name)
        try:
            urls = _asked_urls(name, site) or (sample_urls(corpus, SAMPLE // 4) if corpus else [])
            if not urls:
                raise ConfigError("The site has not been crawled yet, so give the URL of a page.")
            trials = [_trial(each, draft, field) for each in try_pages(current().config, name, urls, draft)]
        except SiteseekError as error:
            form.errors.append(str(error))
    return page("own_field.html", name=name, site=site, field=field, form=form, trials=trials), form.status


@blueprint.post("/sites/<name>/field/<field>/remove")
def remove(name: str, field: str) -> ResponseReturnValue:
    if field in site_named(name).fields:
        edit_config(current().config.path, {("sites", name, "fields", field): None})
    flash("The field is removed, and is out of search already.")
    return see(".index", name=name)


def _checked(field: str) -> str:
    try:
        FieldSettings(fields={field: OwnField()})
    except ValidationError as error:
        raise ConfigError(sentence(error.errors()[0]["msg"].removeprefix("Value error, "))) from None
    return field


def _corpus(name: str) -> Corpus | None:
    view = view_of(current().engine, name, site_named(name))
    return Corpus(current().engine, {name: view}) if view else None


def _asked_urls(name: str, site: Site) -> list[str]:
    return [as_url(url, {name: site})] if (url := request.form.get("address", "").strip()) else []


def _trial(tried: Tried, draft: FieldSettings, field: str) -> dict[str, Any]:
    if not tried.content:
        return {"url": tried.url, "problem": tried.problem}
    values = values_of(draft, tried.url, tried.content)
    return {
        "url": tried.url,
        "written": tried.content.fields.get(field, []),
        "value": values.found.get(field),
        "currency": values.currencies.get(field, ""),
        "problem": values.problems.get(field, ""),
    }
