"""Search for browsers and feed readers: the OpenSearch description, and results as an Atom feed."""

from datetime import UTC, datetime

import msgspec
from flask import Blueprint, Response, request

from webui.searches.lookups import checked_profile, run_search, run_suggest
from webui.searches.parameters import search_request
from webui.serving.context import current
from webui.visitor.navigation import last_page
from webui.visitor.templating import render_page

blueprint = Blueprint("syndication", __name__)

NEVER = datetime.fromtimestamp(0, UTC)


@blueprint.get("/opensearch.xml")
def description() -> Response:
    context = current()
    checked_profile(context.scope)
    document = render_page("opensearch.xml", context.scope, origin=context.origin)
    return Response(document, mimetype="application/opensearchdescription+xml")


@blueprint.get("/opensearch/suggest")
def suggestions() -> Response:
    text = request.args.get("q", "")
    completions = [suggestion.text for suggestion in run_suggest(current().scope, text)]
    return Response(msgspec.json.encode([text, completions]), mimetype="application/x-suggestions+json")


@blueprint.get("/search.atom")
def feed() -> Response:
    context = current()
    asked = search_request(request.args, context.scope.profile)
    if not request.args.get("as_typed", "").strip():  # a subscriber wants what matches, not a fallback's guesses
        asked = msgspec.structs.replace(asked, as_typed=True)
    answer = run_search(context.scope, asked)
    published = {site: generation.created for site, generation in answer.generations.items()}
    document = render_page(
        "feed.xml",
        context.scope,
        origin=context.origin,
        asked=asked,
        results=answer.results,
        last_page=last_page(asked, answer.results),
        updated=max(published.values(), default=NEVER),
        entries=[(hit, _moment(hit.date) or published.get(hit.site, NEVER)) for hit in answer.results.hits],
    )
    return Response(document, mimetype="application/atom+xml")


def _moment(text: str | None) -> datetime | None:
    """Atom needs a time and a zone, which a page's own date may lack."""
    try:
        moment = datetime.fromisoformat(text or "")
    except ValueError:
        return None
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
