"""Ask for pages to be refreshed, and learn what became of them. Scrapy is not imported."""

import time
from collections.abc import Iterable, Sequence

import msgspec

from catalog.engine.client import Engine
from catalog.history import refreshes
from catalog.index.store import Store
from pipelines.explain.why import as_url, may_hold, why
from pipelines.scoping import scope_of
from sites.config import Config
from sites.errors import ConfigError
from sites.urls.scope import MAX_URL_LENGTH, Scope

MAX_URLS = 100  # in one request


class Asked(msgspec.Struct):
    url: str
    sites: list[str]  # those that fetch it, or else the one on whose host it is
    is_queued: bool  # False if the rules leave it out


class Refreshed(msgspec.Struct):
    url: str
    site: str | None
    outcome: str  # as `why` has it now
    detail: str
    problem: str | None = None  # why the live index does not show what the site now has


def ask(engine: Engine, config: Config, given: Sequence[str], *, force: bool = False) -> list[Asked]:
    """Once this returns, the request outlives every process. One bad URL refuses them all, with a ConfigError."""
    if len(given) > MAX_URLS:
        raise ConfigError(f"Up to {MAX_URLS} URLs are refreshed at once, and these are {len(given):,}. Send fewer.")
    texts = [text for each in given if (text := each.strip().strip("\ufeff<>"))]
    if not texts:
        raise ConfigError("Give the URL of at least one page.")
    if any(len(text) > MAX_URL_LENGTH or not text.isprintable() for text in texts):
        raise ConfigError(f"A URL has up to {MAX_URL_LENGTH:,} characters, on one line. Nothing was refreshed.")
    sites = {name: site for name, site in config.sites.items() if not site.imported}
    holders = {}
    for url in dict.fromkeys(as_url(text, sites).partition("#")[0] for text in texts):
        holders[url] = [name for name, site in sites.items() if may_hold(site, url)]
        if not holders[url]:
            cause = "No site that is crawled here starts on that host or in that folder"
            raise ConfigError(f'"{url[:200]}" cannot be refreshed. {cause}. Nothing was refreshed.')
    named = {name for names in holders.values() for name in names}
    scopes = {name: scope_of(sites[name], Store(engine, name).sweeps().moves) for name in named}
    asked = []
    for url, names in holders.items():
        fetching = [name for name in names if not scopes[name].refusal(url)]
        asked.append(Asked(url, fetching or names[:1], bool(fetching)))
    for name in named:
        if urls := [each.url for each in asked if each.is_queued and name in each.sites]:
            refreshes.add(engine, name, urls, force=force)
    return asked


def offer(engine: Engine, name: str, scope: Scope, urls: Iterable[str]) -> int:
    """Queue those that belong to the site, for a source that may name anything. Returns their number."""
    if own := [url for url in dict.fromkeys(map(scope.at_home, urls)) if not scope.link_refusal(url)]:
        refreshes.add(engine, name, own)
    return len(own)


def is_waiting(engine: Engine, asked: Sequence[Asked]) -> bool:
    queues = refreshes.queues(engine, {name for each in asked for name in each.sites})
    return any(each.url in queues[name].waiting for each in asked for name in each.sites)


def wait_for(engine: Engine, asked: Sequence[Asked], seconds: float) -> bool:
    """Whether some process has refreshed them all by then."""
    deadline = time.monotonic() + seconds
    while waiting := is_waiting(engine, asked):
        if time.monotonic() > deadline:
            break
        time.sleep(0.1)
    return not waiting


def outcomes(engine: Engine, config: Config, asked: Sequence[Asked]) -> list[Refreshed]:
    queues = refreshes.queues(engine, {name for each in asked for name in each.sites})
    results = []
    for each in asked:
        for name in each.sites:
            now = why(engine, config, each.url, name)
            problem = queues[name].problems.get(each.url) if each.is_queued else None
            results.append(Refreshed(each.url, name, now.outcome, now.detail, problem))
    return results
