"""POST /api/sites/NAME/records. It is one of the writes, and needs their secret."""

import logging
import threading
from collections import defaultdict
from concurrent.futures import Future
from typing import Any

import msgspec
from flask import Blueprint, Response, abort, request

from catalog.engine.client import Engine
from pipelines.publishing.publish import publish_pushed
from pipelines.publishing.pushed import MAX_AT_ONCE
from pipelines.publishing.revising import tidy
from pipelines.records.checking import Given
from pipelines.records.pushing import BadBatch, store_records
from sites.errors import SiteseekError
from sites.site import Site
from webui.api.routes import json_reply
from webui.api.writes import admit
from webui.serving.context import current

WAIT_SECONDS = 5  # for the records to be searchable. A crawl that is publishing holds them up for longer

log = logging.getLogger(__name__)
blueprint = Blueprint("records", __name__)
blueprint.before_request(admit)
_publishing: defaultdict[str, threading.Lock] = defaultdict(threading.Lock)  # by site


class _Batch(msgspec.Struct, forbid_unknown_fields=True):
    put: list[Any] = []
    delete: list[Any] = []


@blueprint.post("/api/sites/<name>/records")
def push(name: str) -> Response:
    context = current()
    if not (site := context.config.sites.get(name)):
        abort(404, f'There is no site "{name[:100]}". A table [sites.NAME] without a start makes one for records.')
    try:
        batch = msgspec.json.decode(request.get_data().removeprefix(b"\xef\xbb\xbf"), type=_Batch)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        abort(
            400, f'The body should be JSON of the form {{"put": [{{"url": ..., "text": ...}}], "delete": []}}. {error}.'
        )
    if (count := len(batch.put) + len(batch.delete)) > MAX_AT_ONCE:
        abort(400, f"A batch has up to {MAX_AT_ONCE:,} records, and this has {count:,}. Nothing was changed.")
    given = [Given(f"put[{n}]", each) for n, each in enumerate(batch.put)]
    given += [Given(f"delete[{n}]", {"url": each}, is_deleted=True) for n, each in enumerate(batch.delete)]
    try:
        receipt = store_records(context.engine, name, site, given)
    except BadBatch as error:
        abort(400, str(error))
    cause: Future[str] = Future()
    threading.Thread(target=_publish, args=(context.engine, name, site, cause), daemon=True).start()
    try:
        receipt.detail = cause.result(WAIT_SECONDS)
    except TimeoutError:
        receipt.detail = "They are stored, and will be searchable in a moment."
    receipt.searchable = not receipt.detail
    return json_reply(receipt, 200 if receipt.searchable else 202)


def _publish(engine: Engine, name: str, site: Site, cause: Future[str]) -> None:
    """Pushes that come meanwhile are published together."""
    try:
        with _publishing[name]:
            cause.set_result(publish_pushed(engine, name, site))
            tidy(engine, name)
    except SiteseekError as error:
        log.error("Records of %s: %s", name, error)
        if not cause.done():
            cause.set_result("They are stored. The next push or crawl makes them searchable.")
