"""One login, step by step. Every failure names its step."""

import asyncio
from collections.abc import Callable
from urllib.parse import urlencode

from scrapy import Request
from scrapy.exceptions import DownloadFailedError
from scrapy.http import Response

from crawlers.browser.finding import MISSING, find_chromium
from crawlers.browser.reach import Reach
from crawlers.fetching.credentials import Credentials, form_secrets, home_origins
from crawlers.fetching.download import Client
from crawlers.fetching.headers import redirect_target
from crawlers.login.failure import LoginFailed
from crawlers.login.forms import Form, Page
from crawlers.login.gate import Gate
from pipelines.reading.fetched import Refusal
from sites.errors import SiteseekError
from sites.settings.crawl import is_web
from sites.settings.members import Login
from sites.site import Site
from sites.urls.links import absolute
from sites.urls.logout import is_logout_url
from sites.urls.scope import origin_of, place_of

MAX_REDIRECTS = 15


class Attempt:
    """`page` is what proves the login: one that only members can read, or else the start."""

    def __init__(self, site: Site, client: Client, gate: Gate, reach: Callable[[], Reach], page: str = "") -> None:
        assert site.login
        self._site, self._login, self._client, self._gate = site, site.login, client, gate
        self.credentials, self._reach = Credentials(site), reach
        self._way: list[str] = []  # the redirects of the latest request
        starts = [absolute(start, start) or start for start in site.start if is_web(start)]
        self.page = page or min(starts, key=lambda url: origin_of(url) not in self.credentials.origins, default="")
        self.steps: list[str] = []
        self.witness = ""  # that page, once it is known to need the login
        self._ending = ""  # where the browser stopped, if it was used
        self._step, self._is_first = "", not page

    async def run(self) -> None:
        doubt = await self._use_form() if self._login.url else ""
        if self.page:
            await self._prove(doubt)
        elif doubt:
            raise self._refused(doubt)

    async def _use_form(self) -> str:
        """Returns what suggests that the site refused it."""
        self._step = "fetching the login page"
        response = await self._follow(Request(self._login.url or ""))
        if response.status not in (200, 401, 403):
            raise self._failed(f"{place_of(response.url)} answers {response.status}. Check login.url.")
        self.steps.append(f"Fetched the login page {place_of(response.url)}.")

        self._step = "finding the form"
        page = Page(response)
        form = self._choose(page)
        if self._needs_browser(form):
            self._gate.learn_first_page(page, self._login)
            return await self._use_browser(response, set())
        if not form:
            raise self._failed(_no_form(page, self._login))
        if not form.action:
            raise self._failed('a script sends this form. Take out browser = "never".')
        self._gate.learn_form(page, form, self._login)
        self.steps.append("Found its form.")

        self._step = "sending the form"
        given = self._login.fields | form_secrets(self._login)
        # Always a POST: a GET would put the secrets in a URL, and so in the server's log.
        body = urlencode(form.filled(given), encoding=page.encoding, errors="xmlcharrefreplace")
        headers = {"Content-Type": "application/x-www-form-urlencoded", "Origin": origin_of(page.url)}
        response = await self._follow(Request(form.action, None, "POST", headers | {"Referer": page.url}, body))
        self.steps.append(f"Sent it to {place_of(form.action)}.")
        sent = form.names & given.keys()
        if self._login.browser == "auto" and self._goes_on(response, sent) and find_chromium(self._site):
            return await self._use_browser(response, sent)
        return self._doubt(response, form)

    def _choose(self, page: Page) -> Form | None:
        """Among those with every secret's field, the one that leaves the least unfilled: not the registration form."""
        wanted = {*self._login.fields, *self._login.secrets}

        def unfilled(form: Form) -> tuple[int, int, int]:
            return len(wanted - form.names), form.passwords, len({*form.typed} - wanted)

        fitting = [form for form in page.forms if form.names & wanted and form.names >= self._login.secrets.keys()]
        return min(fitting, key=unfilled, default=None)

    def _needs_browser(self, form: Form | None) -> bool:
        if self._login.browser != "auto":
            return self._login.browser == "always"
        if self._login.click or not form or not form.action:
            return True
        return form.is_bare and bool(find_chromium(self._site))

    def _goes_on(self, response: Response, sent: set[str]) -> bool:
        """Whether the reply to a plain form is a further step: a provider's page, a relay, or more fields."""
        if response.status != 200 or self._gate.is_login_page(response):
            return False
        page, unsent = Page(response), self._login.fields.keys() - sent
        at_provider = origin_of(page.url) in {*self.credentials.origins} - home_origins(self._site)
        return at_provider or bool(page.relay_form) or any(unsent & form.names for form in page.forms)

    async def _use_browser(self, response: Response, sent: set[str]) -> str:
        """It takes over at this page, with the cookies so far, so that nothing is sent twice."""
        self._check_origin(response.url)
        if not (program := find_chromium(self._site)):
            cause = "" if self._choose(page := Page(response)) or sent else f"{_no_form(page, self._login)} "
            raise self._failed(f"{cause}A login with scripts or several steps needs a browser. {MISSING}")
        from crawlers.login.browsing.walk import Walk

        walk = Walk(self._site, self.credentials, self.steps, sent)
        doubt = await walk.run(program, self._client, await asyncio.to_thread(self._reach), response)
        self._ending = walk.ending
        return doubt or ("" if len(self.credentials.jar(response.url)) else f"the site set no cookie; {walk.ending}")

    def _check_origin(self, url: str) -> None:
        if (origin := origin_of(url)) not in self.credentials.origins:
            raise self._failed(f"it would go to {origin}. If that may have the secrets, add it to login.origins.")

    def _doubt(self, response: Response, form: Form) -> str:
        # After a redirect, an error is that of the page where members land, which need not exist.
        was_redirected = response.request is not None and response.request.method != "POST"
        if response.status >= 400 and not (was_redirected and response.status == 404):
            doubt = f"the site answered {response.status}"
        elif self._gate.is_login_page(response) or (not was_redirected and self._gate.sign(response)):
            doubt = "the site showed the form again"
        elif not any(len(self.credentials.jar(url)) for url in (form.action, response.url)):
            doubt = "the site set no cookie"
        else:
            doubt = ""
        if doubt and (unknown := sorted(self._login.fields.keys() - form.names)):
            doubt += f' (it has no field "{unknown[0]}", but has {", ".join(form.typed)})'
        return doubt

    async def _prove(self, doubt: str) -> None:
        """A page that only members can read settles any doubt. One that anyone can read settles none."""
        self._step = "trying it out"
        where = place_of(self.page)
        response = await self._follow(Request(self.page))
        members_way = set(map(place_of, [self.page, *self._way]))
        if self._login.url and not doubt and self._gate.sign(response) and self._is_page_with_box(response):
            self._gate.has_login_box = True
        if sign := self._sign(response):
            raise self._refused(doubt or self._ending or f"{place_of(response.url)} {sign}", response.url)
        anonymous = await self._follow(Request(self.page), Credentials(self._site, anonymous=True))
        self._gate.learn_difference(response, anonymous)
        if response.status == 200 and (anonymous.status != 200 or self._sign(anonymous)):
            self.witness = response.url
            self._gate.learn_way(url for url in self._way if place_of(url) not in members_way)
            self.steps.append(f"{where} opens with the login, and not without.")
        elif doubt:
            raise self._refused(doubt)
        else:
            self.steps.append(f"Nothing refused it, but {where} answers the same way without a login.")

    def _sign(self, response: Response) -> str:
        """A provider's page may show no form until its script has run."""
        is_away = self._login.url and origin_of(response.url) not in home_origins(self._site)
        was_sent = is_away and any(map(self._gate.is_entrance, self._way))
        return self._gate.sign(response) or ("is where the site sends the crawler to log in" if was_sent else "")

    def _is_page_with_box(self, response: Response) -> bool:
        """Only the first login may conclude this. Later, a form on the witness means what it did before."""
        return self._is_first and response.status == 200 and not self._gate.is_login_page(response)

    async def _follow(self, request: Request, credentials: Credentials | None = None) -> Response:
        credentials, self._way = credentials or self.credentials, []
        for _ in range(MAX_REDIRECTS):
            if request.body:
                self._check_origin(request.url)
            response = await self._send(request, credentials)
            target = redirect_target(response) if 300 <= response.status < 400 else None
            if not target or is_logout_url(target) or self._is_turned_away(target):
                return response
            self._way.append(target)
            request = request.replace(url=target) if response.status in (307, 308) else Request(target)
            for name in ("Authorization", *self._login.headers):
                request.headers.pop(name, None)
        raise self._failed(f"the redirects of {place_of(request.url)} never end.")

    def _is_turned_away(self, target: str) -> bool:
        """Without a form to fill in, there is no reason to go on to another origin's login page."""
        foreign = origin_of(target) not in self.credentials.origins
        return foreign and not self._login.url and self._gate.is_entrance(target)

    async def _send(self, request: Request, credentials: Credentials) -> Response:
        try:
            response = await self._client.send_as(credentials, request)
        except (DownloadFailedError, Refusal) as error:
            raise LoginFailed(self._step, f"{place_of(request.url)}: {error}", passing=True) from None
        if response.status >= 500 or response.status == 429:
            raise LoginFailed(self._step, f"{place_of(request.url)} answers {response.status}.", passing=True)
        return response

    def _failed(self, cause: str) -> LoginFailed:
        return LoginFailed(self._step, cause)

    def _refused(self, sign: str, url: str = "") -> LoginFailed:
        login = self._login
        variables = [*login.secrets.values(), *login.headers.values(), *login.cookies.values()]
        variables += [login.basic.password_env] if login.basic else []
        advice = f"Check the account and {', '.join(variables) or 'login.fields'}."
        if url and origin_of(url) not in self.credentials.origins:
            advice += f" Credentials go to {origin_of(url)} only if login.origins lists it."
        return LoginFailed("trying it out", f"it was refused, since {sign}. {advice}")


def _no_form(page: Page, login: Login) -> str:
    if typed := [name for form in page.forms for name in form.typed if name]:
        wanted = ", ".join(login.secrets or login.fields)
        return f"no form at {place_of(page.url)} has the fields {wanted}. The page has: {', '.join(typed)[:300]}."
    return f"{place_of(page.url)} has no form."


def try_login(site: Site, reach: Callable[[], Reach] = Reach) -> list[str]:
    """The steps that worked. Raises SiteseekError with those, and the one that failed."""
    return asyncio.run(_try_login(site, reach))


async def _try_login(site: Site, reach: Callable[[], Reach]) -> list[str]:
    assert site.login
    client = Client(site)
    try:
        attempt = Attempt(site, client, Gate(site.login), reach)
        await attempt.run()
    except LoginFailed as error:
        raise SiteseekError(" ".join([*attempt.steps, str(error)])) from None
    finally:
        await client.close()
    return attempt.steps
