"""Render one page: open it, scroll it, wait until its scripts are done, and read it. Every wait is bounded."""

import asyncio
import html
import time
from dataclasses import dataclass
from importlib.resources import files
from typing import Any

from playwright.async_api import Error as BrowserError
from playwright.async_api import Page
from scrapy import Request
from scrapy.http import Response

from crawlers.browser.chromium import Chromium
from crawlers.browser.guarded import came_from_public
from crawlers.browser.need import FEW_CHARACTERS
from crawlers.browser.network import Network
from crawlers.browser.traffic import Traffic
from crawlers.fetching.credentials import cookies_in, is_http_only
from pipelines.reading.fetched import Refusal, too_large
from sites.urls.scope import origin_of

POLL_SECONDS = 0.1
QUIET_POLLS = 4  # with nothing loading. Not a time, which also passes while a busy machine holds the page up
STEADY_SECONDS = 3.0  # with enough text, whatever is still loading
MAX_SCROLLS = 25  # a feed may have no end
GRACE_SECONDS = 15.0  # beyond render_seconds: to open the page, and to read it

_PAGE_SCRIPT = files(__package__).joinpath("page.js").read_text(encoding="utf-8")


@dataclass(frozen=True)
class Rendering:
    markup: bytes
    characters: int
    moved_to: str
    data: set[str]
    own_failure: str
    other_failure: str


async def render(chromium: Chromium, network: Network, response: Response) -> Rendering:
    """`response` is the page as it was fetched, which is not fetched again. Raises Refusal."""
    site, traffic = network.site, Traffic(network, response, await came_from_public(response))

    async def prepare(page: Page) -> None:
        await page.route("**", traffic.answer)
        await page.context.route("**", traffic.answer)  # its pop-ups
        await page.context.add_init_script(_PAGE_SCRIPT)
        for name, value in _readable_cookies(network, response.url).items():
            await page.context.add_cookies([{"name": name, "value": value, "url": origin_of(response.url)}])

    try:
        async with chromium.tab(response.url, prepare, site.render_seconds + GRACE_SECONDS) as page:
            characters = await _settle(page, traffic, site.render_seconds)
            traffic.end(is_thin=characters < FEW_CHARACTERS)
            markup = await page.evaluate("limit => __siteseek.markup(limit)", network.crawl.max_bytes)
    except TimeoutError:
        raise Refusal("error", "Its scripts kept the browser busy for too long (render_seconds).") from None
    except Exception as error:  # when its driver dies, Playwright raises a plain Exception
        cause = str(error).partition("\n")[0][:200]
        raise Refusal("error", f"The browser failed on it: {cause}") from None
    finally:
        traffic.end()
    if not isinstance(markup, str) or len(body := markup.encode(errors="replace")) > network.crawl.max_bytes:
        raise too_large(site.max_megabytes)
    body += "".join(f'<embed src="{html.escape(url)}">' for url in traffic.documents).encode()
    return Rendering(body, characters, traffic.moved_to, traffic.data, traffic.own_failure, traffic.other_failure)


async def _settle(page: Page, traffic: Traffic, seconds: float) -> int:
    """Returns the length of its text."""
    began = changed = time.monotonic()
    seen, characters, requests, quiet, scrolls = None, 0, 0, 0, 0
    while (now := time.monotonic()) - began < seconds:
        characters, links, timers, parsed, scroll_timers = await _state(page)
        quiet += 1
        if (characters, links) != seen:
            seen, changed, quiet = (characters, links), now, 0
        is_thin = characters < FEW_CHARACTERS
        is_loading, requests = traffic.under_way or traffic.answered != requests, traffic.answered
        if is_loading or (not traffic.moved_to and (not parsed or scroll_timers or (timers and is_thin))):
            quiet = 0
        if parsed and changed != now and scrolls < MAX_SCROLLS and await _ask(page, "scroll") is True:
            scrolls, changed, quiet = scrolls + 1, now, 0
        if quiet >= QUIET_POLLS or (now - changed >= STEADY_SECONDS and not is_thin):
            break
        await asyncio.sleep(POLL_SECONDS)
    return characters


async def _state(page: Page) -> tuple[int, int, int, bool, int]:
    try:
        characters, links, timers, parsed, scroll_timers = await _ask(page, "state")
        return int(characters), int(links), int(timers), bool(parsed), int(scroll_timers)
    except (TypeError, ValueError):
        return 0, 0, 0, False, 0


async def _ask(page: Page, function: str) -> Any:
    """One of those in page.js. None while the page is reloading."""
    try:
        return await page.evaluate(f"() => __siteseek.{function}()")
    except BrowserError as error:
        if page.is_closed() or "crashed" in str(error):
            raise
        return None


def _readable_cookies(network: Network, url: str) -> dict[str, str]:
    """Those that a script could read, such as a token against forged requests. The rest stay out of the browser."""
    jar, request = network.credentials.jar(url), Request(url)
    jar.add_cookie_header(request)
    hidden = {cookie.name for cookie in jar if is_http_only(cookie)}
    sent = cookies_in((request.headers.get("Cookie") or b"").decode(errors="replace"))
    return {name: value for name, value in sent.items() if name not in hidden and not name.startswith("__")}
