"""/indexnow, which a CMS tells of changed pages as it tells the public search engines."""

import msgspec
from flask import Blueprint, Response, request

from catalog.history.refreshes import TooManyWaiting
from crawlers.refreshing.indexnow import Refused
from webui.api.routes import json_reply
from webui.serving.context import current

blueprint = Blueprint("indexnow", __name__)


class _Submission(msgspec.Struct, rename="camel"):
    url_list: list[str]
    key: str
    host: str | None = None
    key_location: str | None = None


@blueprint.route("/IndexNow", methods=["GET", "POST"])
@blueprint.route("/indexnow", methods=["GET", "POST"])
def submit() -> Response:
    context = current()
    try:
        sent = _submission()
        urls = [url.strip() for url in sent.url_list]
        context.service.indexnow.submit(
            context.engine, context.config, urls, sent.key.strip(), sent.host or "", sent.key_location or ""
        )
    except Refused as error:
        return json_reply({"error": str(error)}, error.status)
    except TooManyWaiting:
        return json_reply({"error": "Too many pages wait to be fetched. Try again later."}, 429)
    context.service.refresher.wake()
    return json_reply({})


def _submission() -> _Submission:
    if request.method != "POST":
        args = request.args
        return _Submission(args.getlist("url"), args.get("key", ""), key_location=args.get("keyLocation"))
    try:
        return msgspec.json.decode(request.get_data().removeprefix(b"\xef\xbb\xbf"), type=_Submission)
    except (msgspec.DecodeError, UnicodeError) as error:
        raise Refused(400, f"The body should be JSON with host, key and urlList. {error}.") from None
