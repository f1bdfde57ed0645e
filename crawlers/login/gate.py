"""How a site turns away a visitor who is not logged in."""

import re
from collections.abc import Iterable
from urllib.parse import urlsplit

from scrapy.http import Response

from crawlers.fetching.headers import redirect_target
from crawlers.frontier.visits import header
from crawlers.login.forms import MAX_BYTES, Form, Page
from sites.settings.members import Login
from sites.urls.links import absolute
from sites.urls.logout import is_logout_url
from sites.urls.scope import Place, origin_of, place_of

MESSAGE_CHARACTERS = 200  # that a login page may add, such as "Your session has expired"
_DENIALS = (401, 403, 419, 440)  # the last two are Laravel's and IIS's for a session that has expired
_LOGIN_PATH = re.compile(r"(?<![a-z])(?:log[_-]?[io]n|sign[_-]?[io]n|sso|saml2?|o?auth(?:2|orize)?|expired)(?![a-z])")
_REFRESH = re.compile(
    rb"""(?:content=["']?\d+\s*;\s*url=|location(?:\.href\s*=|\s*=|\.replace\()\s*)["']?([^"'>\s]+)""", re.I
)
_STUB_BYTES, _RELAY_BYTES = 1024, 32 * 1024


class Gate:
    """Its signs are only suspicions: a page may be forbidden to the crawler, or show a login box to everyone."""

    def __init__(self, login: Login) -> None:
        self._names, self._passwords = set(login.secrets), 1
        self.has_login_box = False  # pages show the form beside their text, to members too
        self._page: Page | None = None
        self._origins = set(map(origin_of, login.origins))
        self._first: Page | None = None
        self._first_is_sign = False
        self._places: set[Place | None] = set()
        self._may_have_form = _mention_of(login)

    def learn_form(self, page: Page, form: Form, login: Login) -> None:
        self._page, self._passwords = page, form.passwords
        self._names = form.names & {*login.fields, *login.secrets}
        self._places |= {place_of(page.url), place_of(login.url or "")}

    def learn_first_page(self, page: Page, login: Login) -> None:
        """Of a login in the browser. Its form may ask for an address alone, as one for a newsletter does."""
        self.has_login_box = True
        self._first = page
        if form := next((form for form in page.forms if form.names & {*login.fields, *login.secrets}), None):
            self.learn_form(page, form, login)
            self._may_have_form = _mention_of(login, *self._names)

    def learn_difference(self, members: Response, anonymous: Response) -> None:
        """The first page may have no form until its script has run. An application's shell is that for members too."""
        self._first_is_sign |= self._is_first_page(anonymous) and not self._is_first_page(members)

    def learn_way(self, urls: Iterable[str]) -> None:
        """The redirects that an anonymous visitor meets, and a member does not."""
        self._places.update(map(place_of, urls))

    def learn_redirect(self, response: Response) -> None:
        """From the reply that an anonymous visitor gets for a page which members can read."""
        if target := _target(response):
            self._places.add(place_of(target))

    def sign(self, response: Response) -> str:
        """What suggests that the request was not logged in, to follow "It". Empty if nothing does."""
        if response.status in _DENIALS:
            return f"answers {response.status}"
        if (target := _target(response)) and self.is_entrance(target):
            return f"redirects to {place_of(target)}"
        if (target := _relayed_to(response)) and self._is_provider(target):
            return f"sends the visitor on to {place_of(target)}"
        if self._first_is_sign and self._is_first_page(response):
            return "shows the login page"
        shows_form = self.is_login_page(response) if self.has_login_box else self._with_form(response)
        return "shows the login form" if shows_form else ""

    def is_entrance(self, url: str) -> bool:
        parts = urlsplit(url.lower())
        return place_of(url) in self._places or bool(_LOGIN_PATH.search(f"{parts.netloc}{parts.path}?{parts.query}"))

    def _is_first_page(self, response: Response) -> bool:
        first = self._first
        if not first or response.status != 200 or abs(len(response.body) - first.size) > first.size / 4:
            return False
        page = Page(response)
        return (page.title, page.characters, page.links) == (first.title, first.characters, first.links)

    def _is_provider(self, url: str) -> bool:
        return self.is_entrance(url) or origin_of(url) in self._origins

    def is_login_page(self, response: Response) -> bool:
        """Whether it has the form, and nothing else to read."""
        if not (page := self._with_form(response)):
            return False
        return page.characters <= (self._page.characters if self._page else 0) + MESSAGE_CHARACTERS and (
            not self._page or page.title == self._page.title
        )

    def _with_form(self, response: Response) -> Page | None:
        if response.status != 200 or len(response.body) > MAX_BYTES or not self._may_have_form.search(response.body):
            return None
        if "html" not in (header(response, "Content-Type").lower() or "html"):
            return None
        page = Page(response)
        offers_logout = any(is_logout_url(absolute(page.url, link) or "") for link in page.links)
        return page if any(map(self._is_login_form, page.forms)) and not offers_logout else None

    def _is_login_form(self, form: Form) -> bool:
        """A form that changes a password has more such fields, or no user name."""
        return form.passwords == self._passwords and (
            self._names <= form.names if self._names else len(form.typed) == 2
        )


def _mention_of(login: Login, *names: str) -> re.Pattern[bytes]:
    fields = b"|".join(re.escape(name.encode()) for name in ("password", *login.secrets, *names))
    return re.compile(rb"""=\s*["']?(?:%s)""" % fields, re.IGNORECASE)


def _relayed_to(response: Response) -> str | None:
    if response.status != 200 or len(response.body) > _RELAY_BYTES or b".submit(" not in response.body:
        return None
    return form.action if (form := Page(response).relay_form) else None


def _target(response: Response) -> str | None:
    """Of a redirect, or of a stub that does nothing but move on."""
    if 300 <= response.status < 400:
        return redirect_target(response)
    if response.status == 200 and len(response.body) < _STUB_BYTES and (found := _REFRESH.search(response.body)):
        return absolute(response.url, found[1])
    return None
