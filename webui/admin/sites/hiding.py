"""Hidden pages: the list, and taking pages out of search or allowing them again."""

import threading

from flask import Blueprint, flash, request
from flask.typing import ResponseReturnValue

from catalog.index import hidden
from crawlers.jobs.reindex_and_import import reindex
from pipelines.takedown import hiding
from pipelines.takedown.link_text import sites_to_publish_again
from sites.errors import ConfigError
from webui.admin.layout import page, see
from webui.serving.context import current

blueprint = Blueprint("hiding", __name__, url_prefix="/hidden")


@blueprint.get("")
def index() -> ResponseReturnValue:
    return _page()


@blueprint.post("")
def hide() -> ResponseReturnValue:
    """The findings are too long for a message, so they are the reply itself. Sending the form again does no harm."""
    engine, config = current().engine, current().config
    try:
        results = hiding.hide(engine, config, request.form["urls"].splitlines())
    except ConfigError as error:
        return _page(error=str(error)), 400
    publishing = sites_to_publish_again(engine, config.sites)
    for name in publishing:
        job = (engine, name, config.sites[name])
        threading.Thread(target=reindex, args=job, kwargs={"trigger": "admin"}, daemon=True).start()
    return _page(results=results, publishing=publishing)


@blueprint.post("/unhide")
def unhide() -> ResponseReturnValue:
    (result,) = hiding.unhide(current().engine, current().config, [request.form["address"]])
    flash(result.summary[:1000])
    return see(".index")


def _page(**values: object) -> str:
    return page("hidden.html", entries=hidden.read(current().engine).entries[::-1], **values)
