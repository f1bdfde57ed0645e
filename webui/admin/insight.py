"""What visitors look for, and mending a query that fails them with a synonym or a pin."""

import itertools
from typing import Any

from flask import Blueprint, flash, request
from flask.typing import ResponseReturnValue

from catalog.history import query_log
from catalog.history.insight import insight
from catalog.index.door import View, visible_generations
from catalog.search import page_text, search
from catalog.search.model import PageText, SearchRequest
from catalog.search.query.parser import parse
from catalog.search.query.syntax import And, Node, Or, Word
from sites.config import InvalidConfig
from sites.editing import edit_config
from sites.editing.toml import Changes, value_at
from webui.admin.editing.notations import read_row
from webui.admin.formats import sentence
from webui.admin.layout import page, see, site_named
from webui.serving.context import current

blueprint = Blueprint("insight", __name__, url_prefix="/insight")

PERIODS = {1: "24 hours", 7: "7 days", 30: "30 days", 90: "90 days"}


@blueprint.get("/")
def index() -> ResponseReturnValue:
    days = given if (given := request.args.get("days", 0, int)) in PERIODS else 30
    profile = request.args.get("profile", "")
    found = insight(current().engine, days, profile=profile)
    return page("insight.html", insight=found, periods=PERIODS, days=days, profile=profile)


@blueprint.post("/erase")
def erase() -> ResponseReturnValue:
    query_log.erase(current().engine)
    flash("The query log is deleted.")
    return see(".index")


@blueprint.get("/query")
def query() -> ResponseReturnValue:
    text = query_log.logged_form(request.args.get("q", ""))
    return _query_page(text) if text else see(".index")


@blueprint.post("/synonym")
def synonym() -> ResponseReturnValue:
    text, name = query_log.logged_form(request.form["q"]), request.form.get("site", "")
    if name:
        site_named(name)

    def add(file: dict[str, Any]) -> Changes:
        if not (tables := file.get("sites")):
            raise ValueError("add a site first")
        known = {each: table.get("synonyms", []) for each, table in tables.items() if name in ("", each)}
        return {("sites", each, "synonyms"): [*old, group] for each, old in known.items() if group not in old}

    try:
        if (typed := request.form.get("typed", text)) not in _plain_runs(text):
            raise ValueError("a synonym applies to plain words only, not in quotes or after an operator")
        group = list(dict.fromkeys([typed, *read_row(request.form["words"])]))
        if len(group) < 2:
            raise ValueError("give at least one other word or phrase")
        edit_config(current().config.path, add)
    except (InvalidConfig, ValueError) as error:
        return _query_page(text, words=error), 400
    flash("The synonym is saved, and applies from now on.")
    return see(".query", q=text)


@blueprint.post("/pin")
def pin() -> ResponseReturnValue:
    text, url = query_log.logged_form(request.form["q"]), request.form["url"].strip()
    if not (found := page_text(current().engine, _generations(), url)):
        return _query_page(text, url=ValueError("no indexed page has this URL; Inspect says why")), 400

    if not _would_be_pinned(text, found):
        return _query_page(text, url=ValueError("the query's own filters or exclusions rule this page out")), 400

    def add(file: dict[str, Any]) -> Changes:
        key = ("sites", found.site, "pins", text)
        pinned = value_at(file, key) or []
        others = [each for each in ([pinned] if isinstance(pinned, str) else pinned) if each != found.url]
        return {key: [found.url, *others]}

    try:
        edit_config(current().config.path, add)
    except InvalidConfig as error:
        return _query_page(text, url=error), 400
    flash(f"The page is pinned. The Tuning page of {found.site} lists all pins.")
    return see(".query", q=text)


def _query_page(text: str, **errors: Exception) -> str:
    """`find` looks for the page to pin with other words than the visitors'."""
    context, other = current(), request.args.get("find", "").strip()
    generations = _generations()
    asked = SearchRequest(query=other or text)
    results = search(context.engine, context.config.sites, generations, asked, context.config.ranking)
    return page(
        "query.html",
        text=text,
        other=other,
        runs=_plain_runs(text),
        results=results,
        insight=insight(context.engine, min(context.config.insight.keep_days + 1, 90), query=text),
        errors={name: _cause(error) for name, error in errors.items()},
    )


def _plain_runs(text: str) -> list[str]:
    """The stretches of a query that a synonym can stand for."""
    runs: list[str] = []
    pending = [tree] if (tree := parse(text).tree) else []
    for node in pending:
        for is_plain, run in itertools.groupby(node.children if isinstance(node, And) else [node], _takes_synonyms):
            if is_plain:
                runs.append(" ".join(word.text for word in run if isinstance(word, Word)))
            else:
                pending.extend(child for each in run if isinstance(each, Or) for child in each.children)
    return list(dict.fromkeys(runs))


def _takes_synonyms(node: Node) -> bool:
    return isinstance(node, Word) and node.is_plain and not node.in_title


def _would_be_pinned(text: str, found: PageText) -> bool:
    context = current()
    site = context.config.sites[found.site].model_copy(update={"pins": {text: [found.url]}})
    asked = SearchRequest(query=text, size=1, as_typed=True)
    results = search(context.engine, {found.site: site}, {found.site: _generations()[found.site]}, asked)
    return any(hit.pinned for hit in results.hits)


def _generations() -> dict[str, View]:
    return visible_generations(current().engine, current().config.sites, None)


def _cause(error: Exception) -> str:
    return sentence(error.problems[0][1] if isinstance(error, InvalidConfig) else str(error))
