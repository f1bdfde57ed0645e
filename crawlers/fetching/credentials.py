"""What a request carries to say who sends it: the site's cookies, and its login's headers."""

import base64
from collections import defaultdict
from http.cookiejar import Cookie, DefaultCookiePolicy
from urllib.parse import urlsplit

from scrapy import Request
from scrapy.http import Response
from scrapy.http.cookies import CookieJar

from sites.errors import ConfigError
from sites.settings.base import secret
from sites.settings.crawl import is_web
from sites.settings.members import Login
from sites.site import Site
from sites.urls.scope import origin_of

MIN_HIDDEN = 12  # a shorter secret may be an ordinary word, which blanking it would give away
_TEXT = (b"text/", b"application/xhtml", b"application/json", b"application/xml")


def login_origins(site: Site) -> list[str]:
    """The only origins that are sent a secret. The first is the login's own."""
    if not site.login:
        return []
    own = site.login.url or next(filter(is_web, site.start), "")
    return [origin for url in (own, *site.login.origins) if (origin := origin_of(url))]


def home_origins(site: Site) -> set[str]:
    """Those of the site itself. Any other of the login's origins is taken for a provider's."""
    return {*login_origins(site)[:1], *map(origin_of, filter(is_web, site.start))}


class Credentials:
    """Cookies ignore ports and schemes, so with a login each other origin has a jar of its own."""

    def __init__(self, site: Site, *, anonymous: bool = False) -> None:
        self.origins = login_origins(site)
        self._sharing = {*self.origins, *self._siblings(site)}
        self._headers, self._cookies, self._secrets = (
            _read(site.login) if site.login and not anonymous else ({}, {}, [])
        )
        self._jars: defaultdict[str, CookieJar] = defaultdict(
            lambda: CookieJar(DefaultCookiePolicy(strict_ns_domain=DefaultCookiePolicy.DomainStrictNonDomain))
        )

    def _siblings(self, site: Site) -> list[str]:
        """Start hosts for which the login's host may set a cookie, with Domain=."""
        ways = {(urlsplit(origin).scheme, urlsplit(origin).port) for origin in self.origins[:1]}
        origins = map(origin_of, filter(is_web, site.start))
        return [origin for origin in origins if (urlsplit(origin).scheme, urlsplit(origin).port) in ways]

    def jar(self, url: str) -> CookieJar:
        origin = origin_of(url) if self.origins else ""
        return self._jars["" if origin in self._sharing else origin]

    def sign(self, request: Request) -> None:
        request.headers.pop("Cookie", None)  # a retry bears those of its first try
        if len(jar := self.jar(request.url)):
            jar.add_cookie_header(request)
        self.add_fixed(request)

    def add_fixed(self, request: Request) -> None:
        """The headers and cookies that the configuration names."""
        if self.origins and origin_of(request.url) in self.origins:
            request.headers.update(self._headers)
            add_cookies(request, self._cookies)

    def keep_cookies(self, request: Request, response: Response) -> None:
        if "Set-Cookie" in response.headers:
            self.jar(request.url).extract_cookies(response, request)

    def hide(self, response: Response) -> Response:
        """A page that repeats a secret, such as a list of the request's headers, must not carry it to the index."""
        if (response.headers.get("Content-Type") or b"").lower().startswith(_TEXT):
            for value in self._secrets:
                if value in response.body:
                    response = response.replace(body=response.body.replace(value, b"***"))
        return response


def is_http_only(cookie: Cookie) -> bool:
    return "httponly" in map(str.lower, vars(cookie)["_rest"])


def cookies_in(header: str) -> dict[str, str]:
    pairs = (pair.strip().partition("=") for pair in header.split(";"))
    return {name: value for name, _, value in pairs if name}


def add_cookies(request: Request, cookies: dict[str, str]) -> None:
    """Those that the request has already stay, since the server may have replaced the value."""
    present = (request.headers.get("Cookie") or b"").decode(errors="replace")
    added = [f"{name}={value}" for name, value in cookies.items() if name not in cookies_in(present)]
    if added:
        request.headers["Cookie"] = "; ".join(filter(None, (present, *added)))


def form_secrets(login: Login) -> dict[str, str]:
    return {field: _line(variable) for field, variable in login.secrets.items()}


def _read(login: Login) -> tuple[dict[str, str], dict[str, str], list[bytes]]:
    """The headers, the cookies, and every secret that is long enough to hide."""
    headers = {name: _line(variable).strip() for name, variable in login.headers.items()}
    cookies = {name: _line(variable).strip() for name, variable in login.cookies.items()}
    secrets = [*form_secrets(login).values(), *cookies.values()]
    if login.basic:
        secrets.append(password := _line(login.basic.password_env))
        headers["Authorization"] = "Basic " + base64.b64encode(f"{login.basic.user}:{password}".encode()).decode()
    secrets += [value.rpartition(" ")[2] for value in headers.values()]  # without "Bearer"
    return headers, cookies, [value.encode() for value in secrets if len(value) >= MIN_HIDDEN]


def _line(variable: str) -> str:
    """A secret that was read from a file often ends with a line break."""
    if not (value := secret(variable).strip("\r\n")).isprintable():
        raise ConfigError(f"The environment variable {variable} holds a line break or a control character. Remove it.")
    return value
