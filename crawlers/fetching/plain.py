"""A client for a request or two to a site, outside any crawl. Scrapy is not imported."""

from importlib.metadata import version
from typing import TYPE_CHECKING

from sites.site import Site
from sites.tls import tls_context

if TYPE_CHECKING:
    import aiohttp


def user_agent(site: Site) -> str:
    return site.user_agent or f"Siteseek/{version('siteseek')} (site search crawler)"


def session_for(site: Site, seconds: float) -> "aiohttp.ClientSession":
    import aiohttp  # slow to load

    return aiohttp.ClientSession(
        connector=aiohttp.TCPConnector(ssl=tls_context(site.ca_file)),
        cookie_jar=aiohttp.CookieJar(unsafe=True),
        headers={"User-Agent": user_agent(site)},
        timeout=aiohttp.ClientTimeout(total=seconds),
        trust_env=True,
    )
