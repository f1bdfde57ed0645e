"""Hand the cookies of the login's origins to the browser, and take them back. It never holds any others."""

import contextlib
from collections.abc import Iterator
from typing import Any
from urllib.parse import urlsplit

from playwright.async_api import BrowserContext
from playwright.async_api import Error as BrowserError
from scrapy import Request
from scrapy.http import Response

from crawlers.fetching.credentials import Credentials, is_http_only


async def hand_over(credentials: Credentials, context: BrowserContext) -> None:
    for cookie in _for_browser(credentials):
        with contextlib.suppress(BrowserError):  # a browser would not have taken it from the site either
            await context.add_cookies([cookie])


def _for_browser(credentials: Credentials) -> Iterator[Any]:
    hosts = {urlsplit(origin).hostname for origin in credentials.origins}
    for cookie in credentials.jar(credentials.origins[0]):
        # The jar adds ".local" to a host that has no dot.
        domain = cookie.domain if cookie.domain in hosts or cookie.domain_specified else cookie.domain[: -len(".local")]
        if domain in hosts or cookie.domain_specified:
            place = {"domain": domain, "path": cookie.path, "secure": cookie.secure, "httpOnly": is_http_only(cookie)}
            # Over https it must go along with a provider's cross-site POST, as it may have been set to.
            yield {"name": cookie.name, "value": cookie.value or "", **place} | (
                {"sameSite": "None"} if cookie.secure else {}
            )


async def take_back(credentials: Credentials, context: BrowserContext) -> None:
    """A cookie's lifetime is left out: the server's reply says when a login has expired."""
    credentials.jar(credentials.origins[0]).clear()
    for cookie in await context.cookies():
        domain = cookie["domain"]
        parts = [f"{cookie['name']}={cookie['value']}", f"Path={cookie['path']}"]
        parts += [f"Domain={domain}"] * domain.startswith(".")
        parts += ["Secure"] * cookie["secure"] + ["HttpOnly"] * cookie["httpOnly"]
        for origin in credentials.origins:
            host = urlsplit(origin).hostname
            if host == domain.strip("[]") or (domain.startswith(".") and f".{host}".endswith(domain)):
                credentials.keep_cookies(Request(origin), Response(origin, headers={"Set-Cookie": "; ".join(parts)}))
