"""What each site's sitemaps and feeds said when they were last looked at."""

import hashlib
from datetime import datetime

import msgspec

from catalog.engine import indices, reads
from catalog.engine.client import Engine


class Seen(msgspec.Struct):
    """One sitemap or feed."""

    look: int = 0  # the number of the site's look that last asked for it
    quiet: int = 0  # times in a row that it brought no news
    size: int = 0  # of its latest reply
    etag: str = ""
    last_modified: str = ""
    named: dict[str, str] = {}  # the sitemaps that it names, each with its stamp
    problem: str = ""


class Watch(msgspec.Struct):
    site: str
    looks: int = 0
    listings: dict[str, Seen] = {}  # by URL
    refused: datetime | None = None  # when the site last refused a look's login


class Entries(msgspec.Struct):
    """The pages of one sitemap or feed. They are large, and so are kept apart and written only when they change."""

    site: str
    stamps: dict[str, str] = {}  # by URL: a text that changes when the page does, or nothing
    streaks: dict[str, int] = {}  # of the stamps that changed at the latest look: how many times in a row


def _index(engine: Engine) -> str:
    return f"{engine.prefix}-watched"


def _id(site: str, url: str) -> str:
    return f"{site}:{hashlib.sha256(url.encode()).hexdigest()}"


def watch_of(engine: Engine, site: str) -> Watch:
    found = reads.get_many(engine, _index(engine), [site], missing_ok=True)
    return msgspec.convert(found.get(site, {"site": site}), Watch)


def entries_of(engine: Engine, site: str, url: str) -> Entries | None:
    found = reads.get_many(engine, _index(engine), [_id(site, url)], missing_ok=True)
    return next((msgspec.convert(source, Entries) for source in found.values()), None)


def save(engine: Engine, watch: Watch, changed: dict[str, Entries]) -> None:
    """The validators come last: once they are saved, the site will not send those entries again."""
    mappings = {"dynamic": False, "properties": {"site": {"type": "keyword"}}}
    indices.ensure(engine, _index(engine), {"mappings": mappings})
    for url, entries in changed.items():
        engine.request("PUT", f"/{_index(engine)}/_doc/{_id(watch.site, url)}", entries)
    engine.request("PUT", f"/{_index(engine)}/_doc/{watch.site}", watch, params={"refresh": "true"})


def forget(engine: Engine, site: str) -> None:
    body = {"query": {"term": {"site": site}}}
    engine.request("POST", f"/{_index(engine)}/_delete_by_query", body, missing_ok=True)
