"""The routes that change what is searched. They need the secret in SITESEEK_PUSH_TOKEN."""

import os

import msgspec
from flask import Blueprint, Response, abort, request

from catalog.history.refreshes import TooManyWaiting
from crawlers.refreshing.asking import ask
from sites.errors import ConfigError
from webui.api.routes import json_reply
from webui.identity.tokens import BadToken, bears_secret
from webui.serving.context import current

PUSH_TOKEN = "SITESEEK_PUSH_TOKEN"

blueprint = Blueprint("writes", __name__)


class _Refresh(msgspec.Struct, forbid_unknown_fields=True):
    urls: list[str]


@blueprint.before_request
def admit() -> None:
    if not os.environ.get(PUSH_TOKEN, "").strip():
        raise BadToken(f"Writes are off, since the server has no {PUSH_TOKEN}.")
    if not bears_secret(request.headers.get("Authorization", ""), PUSH_TOKEN):
        raise BadToken(f"Send the secret in the server's {PUSH_TOKEN} as `Authorization: Bearer SECRET`.")


@blueprint.post("/api/refresh")
def refresh() -> Response:
    """It answers once the request is safe, and does not wait for the pages."""
    context = current()
    try:
        urls = msgspec.json.decode(request.get_data().removeprefix(b"\xef\xbb\xbf"), type=_Refresh).urls
        asked = ask(context.engine, context.config, urls)
    except (msgspec.DecodeError, UnicodeError) as error:
        abort(400, f'The body should be JSON of the form {{"urls": ["https://..."]}}. {error}.')
    except ConfigError as error:
        abort(400, str(error))
    except TooManyWaiting as error:
        abort(429, str(error), retry_after=60)
    context.service.refresher.wake()
    answers = [{"url": each.url, "site": site, "queued": each.is_queued} for each in asked for site in each.sites]
    return json_reply(answers, 202)
