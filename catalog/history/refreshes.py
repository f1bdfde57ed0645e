"""The pages that wait to be refreshed: one list for each site. A page leaves it only once it has been published."""

import secrets
from collections.abc import Callable, Collection, Mapping

import msgspec

from catalog.engine import indices, reads
from catalog.engine.client import Engine, EngineError
from sites.errors import SiteseekError

MAX_WAITING = 20_000
KEPT_PROBLEMS = 200


class TooManyWaiting(SiteseekError):
    """Nothing was added."""


class Wish(msgspec.Struct):
    ticket: str  # a page that is asked for again gets a new one, since the fetch under way may be too early
    force: bool = False


class Queue(msgspec.Struct):
    waiting: dict[str, Wish] = {}  # by URL, oldest first
    problems: dict[str, str] = {}  # why the latest refresh of a URL changed nothing


def _index(engine: Engine) -> str:
    return f"{engine.prefix}-refreshes"


def add(engine: Engine, site: str, urls: Collection[str], *, force: bool = False) -> None:
    def edit(queue: Queue) -> None:
        for url in urls:
            earlier = queue.waiting.get(url)
            queue.waiting[url] = Wish(secrets.token_hex(6), force or bool(earlier and earlier.force))
        if len(queue.waiting) > MAX_WAITING:
            raise TooManyWaiting(f"{site} would have more than {MAX_WAITING:,} pages waiting. Ask later, or crawl it.")

    indices.ensure(engine, _index(engine), {"mappings": {"dynamic": False}})
    _change(engine, site, edit)


def queues(engine: Engine, sites: Collection[str]) -> dict[str, Queue]:
    found = reads.get_many(engine, _index(engine), sites, missing_ok=True)
    return {site: msgspec.convert(found.get(site, {}), Queue) for site in sites}


def finish(engine: Engine, site: str, done: Mapping[str, Wish], problems: Mapping[str, str]) -> None:
    def edit(queue: Queue) -> None:
        queue.waiting = {url: wish for url, wish in queue.waiting.items() if done.get(url) != wish}
        earlier = [(url, problem) for url, problem in queue.problems.items() if url not in done]
        queue.problems = dict([*earlier, *problems.items()][-KEPT_PROBLEMS:])

    _change(engine, site, edit)


def forget(engine: Engine, site: str) -> None:
    engine.request("DELETE", f"/{_index(engine)}/_doc/{site}", missing_ok=True)


def _change(engine: Engine, site: str, edit: Callable[[Queue], None]) -> None:
    while True:
        source, unchanged = reads.get_versioned(engine, _index(engine), [site]).get(site, ({}, None))
        edit(queue := msgspec.convert(source, Queue))
        try:
            engine.request("PUT", f"/{_index(engine)}/_doc/{site}", queue, params=unchanged or {"op_type": "create"})
            return
        except EngineError as error:
            if error.status != 409:
                raise
