"""The JSON API. static/openapi.json describes it."""

import logging
from typing import Any

import msgspec
from flask import Blueprint, Response, request

from catalog.index.generations import live_generations
from sites.errors import SiteseekError
from webui.api.describing import described
from webui.searches.lookups import checked_profile, offered_fields, run_search, run_suggest
from webui.searches.parameters import search_request
from webui.searches.usage import count_click, count_search
from webui.serving.context import current

log = logging.getLogger(__name__)
blueprint = Blueprint("api", __name__)

# Named one by one: whatever is published here has to be kept.
HIT_FIELDS = (
    "url",
    "link",
    "site",
    "type",
    "title",
    "snippet",
    "section",
    "language",
    "date",
    "size",
    "pinned",
    "fields",
)
PROFILE_FIELDS = {"title", "fields", "results_per_page", "link_target", "language", "theme", "colors", "dark_colors"}


def json_reply(value: Any, status: int = 200) -> Response:
    return Response(msgspec.json.encode(value), status, content_type="application/json")


@blueprint.get("/api/search")
def search() -> Response:
    scope = current().scope
    asked = search_request(request.args, scope.profile)
    answer = run_search(scope, asked)
    count_search(scope, asked, answer, "api")
    results = answer.results
    return json_reply(
        {
            "total": results.total,
            "mode": results.mode,
            "suggestion": results.suggestion,
            "notice": results.notice,
            "readings": results.readings,
            "answer": results.answer,
            "hits": [{field: getattr(hit, field) for field in HIT_FIELDS} for hit in results.hits],
            "facets": results.facets,
            "fields": results.fields,
            "page": asked.page,
            "size": asked.size,
            "seconds": round(results.seconds, 4),
            "ready": answer.ready,
            "sign_in": answer.sign_in,
        }
    )


@blueprint.get("/api/suggest")
def suggest() -> Response:
    suggestions = run_suggest(current().scope, request.args.get("q", ""))
    return json_reply([{"text": each.text, "url": each.url, "page": each.page} for each in suggestions])


@blueprint.post("/api/click")
def click() -> Response:
    """Results link straight to their pages. A script reports the click on the side, so nothing here redirects."""
    count_click(current().scope)
    return Response(status=204)


@blueprint.get("/api/profile")
def profile() -> Response:
    """How a profile wants its results shown, for the widget and for an owner's own front end."""
    return json_reply(checked_profile(current().scope).model_dump(include=PROFILE_FIELDS))


@blueprint.get("/api/openapi.json")
def description() -> Response:
    return json_reply(described(offered_fields(current().scope), current().origin + request.script_root))


@blueprint.get("/healthz")
def health() -> Response:
    try:
        live_generations(current().engine)
    except SiteseekError as error:
        log.error("%s", error)
        return json_reply({"status": "unavailable"}, 503)
    return json_reply({"status": "ok"})
