"""Go through a login's pages in Chromium, until there is nothing more to do."""

import asyncio
import contextlib
from collections.abc import AsyncIterator
from importlib.resources import files

import msgspec
from playwright.async_api import BrowserContext, ElementHandle, Frame, async_playwright
from playwright.async_api import Error as BrowserError
from scrapy.http import Response

from crawlers.browser.guarded import Guarded, came_from_public
from crawlers.browser.launching import confirm_sandbox, failure_to_start, launch_options
from crawlers.browser.reach import Reach
from crawlers.fetching.credentials import Credentials, form_secrets, home_origins
from crawlers.fetching.download import Client
from crawlers.fetching.plain import user_agent
from crawlers.login.browsing import cookies
from crawlers.login.browsing.relay import Relay
from crawlers.login.browsing.screens import Control, Move, Player, Screen
from crawlers.login.failure import LoginFailed
from sites.site import Site
from sites.urls.scope import origin_of, place_of

STEP = "going through its pages in Chromium"
MAX_SECONDS, MAX_MOVES, ACTION_SECONDS = 120, 15, 15
POLL_SECONDS = 0.1
# Polls with nothing loading. Not times, which also pass while a busy machine holds the page up.
STEADY_POLLS, PATIENT_POLLS = 3, 40

_CONTROLS = files(__package__).joinpath("controls.js").read_text(encoding="utf-8")


class Walk:
    def __init__(self, site: Site, credentials: Credentials, steps: list[str], sent: set[str]) -> None:
        """It adds to `steps`. `sent` has the keys that a plain form has sent already."""
        assert site.login
        self._site, self._login, self._credentials, self._steps = site, site.login, credentials, steps
        self._values = site.login.fields | form_secrets(site.login)
        self.ending = ""  # the last page, for an owner whose login turns out not to work
        self._player = Player(site.login, home_origins(site), sent)

    async def run(self, program: str, client: Client, reach: Reach, first: Response) -> str:
        """From a page that has been fetched. Returns what suggests that the login was refused."""
        others = Guarded(self._site, reach)
        relay = self._relay = Relay(client, self._credentials, others, await came_from_public(first))
        relay.first = first
        relay.typed = {self._values[key] for key in self._player.sent & self._login.secrets.keys()}
        try:
            async with self._browser(program) as context, asyncio.timeout(MAX_SECONDS):
                await cookies.hand_over(self._credentials, context)
                page = await context.new_page()
                with contextlib.suppress(BrowserError):  # its script may leave it at once
                    await page.goto(first.url, wait_until="commit")
                last = await self._play(context)
                await cookies.take_back(self._credentials, context)
        except TimeoutError:
            raise LoginFailed(STEP, f"it took longer than {MAX_SECONDS} seconds.") from None
        except LoginFailed:
            raise
        except Exception as error:  # when its driver dies, Playwright raises a plain Exception
            cause = self._without_secrets(str(error).partition("\n")[0])[:200]
            raise LoginFailed(STEP, f"the browser failed ({cause}).", passing=not relay.typed) from None
        finally:
            await relay.close()
            await others.close()
        return self._judge(last)

    @contextlib.asynccontextmanager
    async def _browser(self, program: str) -> AsyncIterator[BrowserContext]:
        sandbox = self._site.chromium_sandbox
        async with async_playwright() as playwright:
            try:
                browser = await playwright.chromium.launch(**launch_options(program, sandbox=sandbox))
                if sandbox:
                    await confirm_sandbox(browser)
            except Exception as error:
                raise LoginFailed("starting Chromium", failure_to_start(program, error)) from None
            await self._relay.attach(await browser.new_browser_cdp_session())
            agent = user_agent(self._site)
            context = await browser.new_context(user_agent=agent, service_workers="block", accept_downloads=False)
            context.set_default_timeout(1000 * ACTION_SECONDS)
            yield context

    async def _play(self, context: BrowserContext) -> Screen:
        """Returns the page at which it ended."""
        seen: object = None
        last, idle, moves = Screen(), 0, 0
        while idle < PATIENT_POLLS:
            await asyncio.sleep(POLL_SECONDS)
            screens = await self._screens(context)
            if (now := [(place_of(each.url), each.controls) for each in screens.values()]) != seen:
                seen, idle = now, 0
            if self._relay.is_busy:
                continue
            idle, last = idle + 1, max(screens.values(), key=lambda each: bool(each.asks_for), default=last)
            if idle < STEADY_POLLS:
                continue
            for frame, screen in screens.items():
                if move := self._player.next_move(screen):
                    if (moves := moves + 1) > MAX_MOVES:
                        raise LoginFailed(STEP, f"it has not ended after {MAX_MOVES} steps, at {place_of(screen.url)}.")
                    await self._make(move, frame, screen)
                    idle = 0
                    break
            else:
                if self._player.has_arrived(last):
                    break
        return last

    async def _screens(self, context: BrowserContext) -> dict[Frame, Screen]:
        """Pop-ups first. Nothing is ever typed into a frame that is not among these."""
        frames = [frame for page in reversed(context.pages) for frame in page.frames]
        return {frame: screen for frame in frames if (screen := await self._read(frame))}

    async def _read(self, frame: Frame) -> Screen | None:
        if origin_of(frame.url) not in self._credentials.origins:
            return None
        try:
            screen = msgspec.convert(await frame.evaluate(_CONTROLS, [*self._values, *self._login.click]), Screen)
        except (BrowserError, msgspec.ValidationError):  # it is moving on
            return None
        screen.url = frame.url
        return screen if screen.parsed else None

    async def _make(self, move: Move, frame: Frame, screen: Screen) -> None:
        done, press, where = [], move.press, place_of(screen.url)
        self._relay.trouble = self._relay.turned_from = ""
        if move.fill:
            self._relay.typed |= {self._values[key] for key in move.fill.values() if key in self._login.secrets}
            for at, key in sorted(move.fill.items()):
                await _fill(element := await _element(frame, at), screen.controls[at], self._values[key])
            done.append(f"filled in {', '.join(key for _, key in sorted(move.fill.items()))}")
            form = screen.controls[min(move.fill)].form
            await asyncio.sleep(POLL_SECONDS)  # for its script to enable the button
            screen = await self._read(frame) or Screen()
            if (press := self._player.sender(screen, form)) is None:
                with contextlib.suppress(BrowserError):  # some send themselves once they are full
                    await element.press("Enter")
        if press is not None:
            with contextlib.suppress(BrowserError):
                await (await _element(frame, press)).dispatch_event("click")
            control = screen.controls[press]
            done.append(f'pressed "{next(iter((*control.labels, *control.names)), "its button")}"')
        self._steps.append(self._without_secrets(f"At {where}, {' and '.join(done)}."))

    def _judge(self, last: Screen) -> str:
        relay, player, login = self._relay, self._player, self._login
        self.ending = self._without_secrets(self._describe(last))
        if player.has_arrived(last):
            return ""
        if relay.trouble:
            raise LoginFailed(STEP, self._without_secrets(relay.trouble), passing=True)
        if not player.sent & (wanted := login.secrets or login.fields).keys():
            raise LoginFailed(STEP, f"no page asked for {', '.join(wanted)}, and {self.ending}.")
        is_home = origin_of(last.url) in home_origins(self._site) and not relay.turned_from
        return "" if is_home and player.has_sent_all and relay.status < 400 and not last.asks_for else self.ending

    def _describe(self, last: Screen) -> str:
        relay, is_refused = self._relay, self._player.is_refused(last)
        text = f"it ended at {place_of(last.url) or 'an empty page'}"
        if is_refused or relay.status >= 400:
            text += ", which showed the form again" if is_refused else f", which answers {relay.status}"
        text += f' (it says "{last.alert}")' if last.alert else ""
        if not is_refused:
            text += f". The page has: {', '.join(last.asks_for)[:300]}" if last.asks_for else ""
            text += f". For login.click it offers: {', '.join(last.offers)[:300]}" if last.offers else ""
        if kept_from := relay.turned_from or ", ".join(sorted(relay.withheld)[:5]):
            text += f". It was kept from {kept_from}; if that may have the secrets, add it to login.origins"
        return text

    def _without_secrets(self, text: str) -> str:
        """A page may repeat what was typed."""
        for value in self._relay.typed:
            text = text.replace(value, "***")
        return text


async def _element(frame: Frame, at: int) -> ElementHandle:
    """It belongs to the document that was read, so it cannot be used once the frame has left for another."""
    handle = await frame.evaluate_handle("at => window[Symbol.for('siteseek')][at]", at)
    if not (element := handle.as_element()):
        raise BrowserError("The page changed while it was filled in")
    return element


async def _fill(element: ElementHandle, control: Control, value: str) -> None:
    if control.kind == "select":
        await element.select_option(value)
    elif control.kind in ("checkbox", "radio"):
        await element.evaluate("(box, on) => box.checked === on || box.click()", bool(value))
    else:
        await element.fill(value)
        await element.dispatch_event("keyup")  # older scripts watch the keys
