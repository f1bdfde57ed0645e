"""Try a start as a crawl would, for `siteseek check`."""

import asyncio
import contextlib
import itertools
from pathlib import Path

import aiohttp

from crawlers.fetching.plain import session_for
from crawlers.sources.shares.source import ShareSource
from pipelines.reading.fetched import Refusal
from pipelines.scoping import scope_of
from sites.errors import SiteseekError
from sites.folders import folders_of
from sites.robots import MAX_BYTES, RobotsTxt
from sites.settings.crawl import is_web
from sites.settings.shares import Location
from sites.site import Site
from sites.urls.links import absolute
from sites.urls.scope import origin_of

MAX_REDIRECTS = 10
FILES_TRIED = 10


def try_start(site: Site, start: str) -> str:
    """What worked. Raises SiteseekError with what would keep a crawl from starting there."""
    if Location.of(start):
        return _try_share(site, start)
    if not is_web(start):
        return _try_folder(site, Path(start))
    try:
        return asyncio.run(_try_url(site, absolute(start, start) or start))
    except TimeoutError:
        raise SiteseekError(f"It did not answer within {site.timeout:g} seconds.") from None
    except aiohttp.ClientError as error:
        raise SiteseekError(f"It cannot be fetched: {error}") from None


def _try_folder(site: Site, path: Path) -> str:
    folder = next(folder for folder in folders_of(site) if folder.start == str(path))
    try:
        entries = len(list(path.iterdir()))
    except OSError as error:
        raise SiteseekError(f"The folder cannot be read: {error.strerror}.") from None
    if all(map(folder.refusal, folder.walk(lambda error: None))):
        raise SiteseekError("The folder has no file to index. Is it mounted?")
    return f"The folder has {entries:,} entries."


def _try_share(site: Site, start: str) -> str:
    """It reads a file, since a user may have the right to list and not to read."""
    scope, causes = scope_of(site), list[str]()
    folder = next(folder for folder in scope.folders if folder.start == start)
    with contextlib.closing(ShareSource(folder, scope, list, causes.append)) as source:
        for url in itertools.islice((url for url, _ in source.entries() if not scope.refusal(url)), FILES_TRIED):
            try:
                source.read(url)
            except Refusal as refusal:
                causes.append(f"{url}: {refusal.detail}")
            else:
                return f"The share can be listed, and {url} can be read."
    raise SiteseekError(causes[0] if causes else "The share has no file to index.")


async def _try_url(site: Site, url: str) -> str:
    scope = scope_of(site)
    async with session_for(site, site.timeout) as session:
        for _ in range(MAX_REDIRECTS):
            if refusal := scope.link_refusal(url):
                raise SiteseekError(f"{url} would not be fetched. {refusal} Change start, or the rule.")
            await _try_robots(session, url)
            async with session.get(url, allow_redirects=False) as reply:
                status, target = reply.status, absolute(url, reply.headers.get("Location", ""))
                if status == 200 and not site.login and not await reply.content.readany():
                    raise SiteseekError(f"{url} answers 200, but with an empty body.")
            if status == 200 or (site.login and status < 500 and status != 404):  # the login has a check of its own
                return f"{url} answers {status}, and robots.txt allows it."
            if not 300 <= status < 400 or not target:
                raise SiteseekError(f"{url} answers {status}.")
            scope.follow_start(url, target)
            url = target
    raise SiteseekError("Its redirects never end.")


async def _try_robots(session: aiohttp.ClientSession, url: str) -> None:
    address = origin_of(url) + "/robots.txt"
    async with session.get(address) as reply:
        if reply.status >= 500 or reply.status == 429:
            raise SiteseekError(f"{address} answers {reply.status}, and until that is mended nothing may be fetched.")
        body = b""
        while reply.status < 300 and len(body) <= MAX_BYTES and (chunk := await reply.content.readany()):
            body += chunk
    if line := RobotsTxt(body).deciding_line(url):
        raise SiteseekError(
            f'Line {line[0]} of {address} disallows it: "{line[1]}". Allow the user agent Siteseek there.'
        )
