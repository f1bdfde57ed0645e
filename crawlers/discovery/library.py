"""Put discovered servers in the site library."""

import contextlib
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import urlsplit

import msgspec

from crawlers.discovery.probe import Server
from sites.config import load_config
from sites.editing import add_site, add_sites
from sites.errors import ConfigError
from sites.settings.base import NAME_RULE, check_web_url, is_name


class Addition(msgspec.Struct, frozen=True):
    site: str | None = None  # the site that has the server now, which may have had it before
    skipped: str | None = None  # or why there is none


def check_addable(path: Path, one_site: str | None = None) -> None:
    """Raise before a scan for a broken configuration or an unusable name."""
    if path.exists() and one_site in load_config(path).sites:
        raise ConfigError(f'{path} has a site "{one_site}" already. Choose another name, or remove that site.')
    if one_site is not None and not is_name(one_site):
        raise ConfigError(f'"{one_site}": {NAME_RULE}.')


def add_servers(path: Path, servers: Sequence[Server], one_site: str | None = None) -> list[Addition]:
    """Add each server as a site, or all as the site `one_site`. Returns what became of each, in their order."""
    starts = [start_url(server) for server in servers]
    distinct = list(dict.fromkeys(filter(None, starts)))
    if not distinct:
        names = {}
    elif one_site is not None:
        names = dict.fromkeys(distinct, add_site(path, distinct, one_site))
    else:
        names = dict(zip(distinct, add_sites(path, [[start] for start in distinct]), strict=True))
    return [
        Addition(site=names[start]) if start else Addition(skipped=_why_not(server))
        for server, start in zip(servers, starts, strict=True)
    ]


def start_url(server: Server) -> str | None:
    """Where a crawl can start. A redirect counts only on the same machine: no other was confirmed as the owner's."""
    if server.status < 300:
        return server.url
    with contextlib.suppress(ValueError):
        target = urlsplit(check_web_url(server.location))
        if target.hostname in (server.address, server.name):
            host = f"{server.name}:{target.port or ''}".rstrip(":") if server.name else target.netloc
            return f"{target.scheme}://{host}/"
    return None


def _why_not(server: Server) -> str:
    return f"it redirects to {server.location}" if server.location else f"its home page answers {server.status}"
