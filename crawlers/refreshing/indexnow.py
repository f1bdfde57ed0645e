"""IndexNow: anyone may name changed pages of a host, with a key that a file on that host holds."""

import asyncio
import logging
import re
import threading
from collections.abc import MutableMapping, Sequence
from urllib.parse import urlsplit

from cachetools import TTLCache
from limits import RateLimitItemPerMinute
from limits.storage import MemoryStorage
from limits.strategies import FixedWindowRateLimiter

from catalog.engine.client import Engine
from catalog.index.store import Store
from crawlers.fetching.plain import session_for
from crawlers.refreshing.asking import offer
from pipelines.explain.why import may_hold
from pipelines.scoping import scope_of
from sites.config import Config
from sites.errors import SiteseekError
from sites.site import Site
from sites.urls.scope import Place, Scope, place_of

logger = logging.getLogger(__name__)

MAX_URLS = 10_000  # the protocol's limit
KEY_SECONDS = 3600  # for which a key that was found is trusted
CHECKS = RateLimitItemPerMinute(10)  # of keys, for each host
CHECK_SECONDS = 10
MAX_KEY_FILE = 1024

_KEY = re.compile(r"[A-Za-z0-9-]{8,128}")
_KEY_PATH = re.compile(r"[\w./~-]+\.txt")


class Refused(SiteseekError):
    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status  # as the protocol has it


class IndexNow:
    def __init__(self) -> None:
        self._found: MutableMapping[tuple[str, str], bool] = TTLCache(1000, KEY_SECONDS)
        self._lock = threading.Lock()
        self._checks = FixedWindowRateLimiter(MemoryStorage())

    def submit(self, engine: Engine, config: Config, urls: Sequence[str], key: str, host: str, location: str) -> None:
        """Queue the pages, or raise Refused. A stranger cannot tell a wrong key from a host that no site has."""
        key_file = _key_file(urls, key, host, location)
        address = key_file.origin + key_file.path
        with self._lock:
            is_trusted = (address, key) in self._found
        if not is_trusted and not self._checks.hit(CHECKS, _host_of(key_file)):
            raise Refused(429, "Too many keys were tried for this host. Try again in a minute.")
        scopes = {
            name: scope_of(site, Store(engine, name).sweeps().moves)
            for name, site in config.sites.items()
            if not site.imported and may_hold(site, address)
        }
        if not is_trusted:
            if cause := _check(list(scopes.values()), address, key):
                logger.warning("An IndexNow request for %r was refused: %s.", key_file.origin, cause)
                raise Refused(403, "The key was not found on a site that is searched here.")
            with self._lock:
                self._found[address, key] = True
        for name, scope in scopes.items():
            offer(engine, name, scope, urls)


def _key_file(urls: Sequence[str], key: str, host: str, location: str) -> Place:
    """A key in a folder speaks for that folder alone."""
    if not 0 < len(urls) <= MAX_URLS:
        raise Refused(400, f"Send from 1 to {MAX_URLS:,} URLs.")
    if not _KEY.fullmatch(key):
        raise Refused(422, "A key has 8 to 128 letters, digits or dashes.")
    places = [place for url in urls if url.isprintable() and (place := place_of(url))]
    if len(places) < len(urls):
        raise Refused(400, "Each URL must be a whole web address, such as https://example.org/page.")
    key_file = place_of(location) if location else Place(places[0].origin, f"/{key}.txt")
    if not key_file or not _KEY_PATH.fullmatch(key_file.path):
        raise Refused(422, "keyLocation must be the URL of a .txt file.")
    folder, own = key_file.path.rpartition("/")[0] + "/", _host_of(key_file)
    named = place_of(host if "://" in host else f"http://{host}") if host else key_file
    if not named or any(_host_of(place) != own for place in (named, *places)):
        raise Refused(422, "The host, the key file and every URL must be on one host.")
    if not all((place.path + "/").startswith(folder) for place in places):
        raise Refused(422, "Every URL must lie in the folder of the key file.")
    return key_file


def _host_of(place: Place) -> str:
    return urlsplit(place.origin).hostname or ""


def _check(scopes: list[Scope], address: str, key: str) -> str:
    """The cause of a failure, or nothing. It never holds the key, which is in the file's name too."""
    scope = next((each for each in scopes if not each.is_foreign(address) and not each.denial(address)), None)
    if not scope:
        return "no site starts on that host, or its deny covers the key file"
    return asyncio.run(_read_key(scope.site, scope.at_home(address), key))


async def _read_key(site: Site, address: str, key: str) -> str:
    import aiohttp

    try:
        async with session_for(site, CHECK_SECONDS) as session, session.get(address, allow_redirects=False) as reply:
            if reply.status != 200:
                return f"the key file answers {reply.status}"
            body = b""
            while len(body) <= MAX_KEY_FILE and (chunk := await reply.content.read(MAX_KEY_FILE)):
                body += chunk
    except (aiohttp.ClientError, TimeoutError) as error:
        return f"the key file cannot be fetched ({type(error).__name__})"
    return "" if body.decode("utf-8-sig", "replace").strip() == key else "the key file holds another text"
