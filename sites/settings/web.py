"""[web]: how the search pages are served."""

import ipaddress
from collections.abc import Collection
from typing import Annotated, Literal, Self, get_args
from urllib.parse import urlsplit

import regex
from pydantic import AfterValidator, Field, ValidationInfo, model_validator

from sites.settings.base import AnyCase, LocalPath, Name, OneOrMany, Settings, WebUrl, check_web_url, resolve_path
from sites.settings.crawl import is_web
from sites.urls.hosts import port_suffix

DEFAULT_PROFILE = "default"
ANY_ORIGIN = "*"

Language = Literal["en", "de", "fr", "es", "zh"]
Shown = Literal["url", "type", "section", "snippet", "date", "size"]


def origin_of(url: str) -> str:
    """As a browser writes it in the Origin header."""
    parts = urlsplit(url)
    host = (parts.hostname or "").encode("idna").decode()
    if not regex.fullmatch(r"[\w.:-]+", host):
        raise ValueError(f'"{url}" does not name one host; write it out, as in "https://www.example.org"')
    return f"{parts.scheme}://{f'[{host}]' if ':' in host else host}{port_suffix(parts.scheme, parts.port)}"


def _check_origin(text: str) -> str:
    return ANY_ORIGIN if text.strip() == ANY_ORIGIN else origin_of(check_web_url(text))


def _check_public_url(url: str) -> str:
    parts = urlsplit(url)
    if parts.query or parts.fragment or not regex.fullmatch(r"[A-Za-z0-9._~/-]*", parts.path):
        raise ValueError('give a scheme, a host and a plain path, as in "https://example.org/find"')
    return origin_of(url) + parts.path.rstrip("/")


def _check_network(text: str) -> str:
    try:
        return str(ipaddress.ip_network(text.strip(), strict=False))
    except ValueError:
        raise ValueError(f'"{text}" is not an IP address or a range such as "10.0.0.0/8"') from None


def _check_color(text: str) -> str:
    if not (match := regex.fullmatch(r"#?((?:[0-9a-f]{3}){1,2})", text.strip().lower())):
        raise ValueError(f'"{text}" is not a colour such as "#0b57d0"')
    return "#" + (match[1] if len(match[1]) == 6 else "".join(digit * 2 for digit in match[1]))


def _check_logo(text: str, info: ValidationInfo) -> str:
    if "://" not in text:
        return str(resolve_path(text.strip(), info))
    origin_of(url := check_web_url(text))
    return url


Color = Annotated[str, AfterValidator(_check_color)]


class Colors(Settings):
    accent: Color | None = Field(None, description='Links, buttons and focus rings, such as "#0b57d0".')
    background: Color | None = Field(None, description="The page behind everything.")
    text: Color | None = Field(None, description="The text. Lines and quieter text are mixed from it.")


class Profile(Settings):
    """A named search: what it covers and how it looks."""

    sites: Annotated[list[Name], OneOrMany] = Field([], description="The sites that it searches. Left out: all.")
    title: str | None = Field(None, description="The name at the top of the page and in the browser's tab.")
    logo: Annotated[str, AfterValidator(_check_logo)] | None = Field(
        None, description="An image to show beside the title: a URL or a file."
    )
    home_url: WebUrl | None = Field(None, description="Where the logo and the title lead. Left out: the search page.")
    fields: Annotated[list[Annotated[Shown, AnyCase]], OneOrMany] = Field(
        list(get_args(Shown)), description="What a result shows besides its title."
    )
    results_per_page: int = Field(10, ge=1, le=50, description="Results on one page, unless a request gives a size.")
    link_target: Annotated[Literal["same", "new"], AnyCase] = Field(
        "same", description="The window in which a result opens."
    )
    language: Annotated[Language, AnyCase] | None = Field(
        None, description="The language of the interface. Left out: the one that the visitor's browser asks for."
    )
    theme: Annotated[Literal["auto", "light", "dark"], AnyCase] = Field(
        "auto", description="Light or dark. Auto follows the visitor's system."
    )
    colors: Colors = Field(default_factory=Colors, description="The colours of the light theme.")
    dark_colors: Colors = Field(default_factory=Colors, description="The colours of the dark theme.")
    news: Annotated[list[WebUrl], OneOrMany] = Field(
        [], max_length=100, description="RSS or Atom feeds whose latest items are shown beside the results."
    )
    news_items: int = Field(5, ge=1, le=20, description="How many news items to show.")

    @property
    def logo_url(self) -> str | None:
        """The logo, unless it is a file."""
        return self.logo if self.logo and is_web(self.logo) else None


class WebSettings(Settings):
    host: str = Field("127.0.0.1", min_length=1, description='The address to listen on; "0.0.0.0" is every one.')
    port: int = Field(8080, ge=0, le=65535, description="The port to listen on.")
    threads: int = Field(8, ge=1, le=256, description="Requests that are answered at once.")
    processes: int | None = Field(
        None, ge=1, le=64, description="The most that search at once, under load. Default: one for each core, up to 8."
    )
    public_url: Annotated[WebUrl, AfterValidator(_check_public_url)] | None = Field(
        None, description='Where visitors reach the pages through a proxy, path included: "https://example.org/find".'
    )
    allowed_origins: Annotated[list[Annotated[str, AfterValidator(_check_origin)]], OneOrMany] = Field(
        [], description='Sites that may use the widget and the API from a browser, or ["*"] for any.'
    )
    trusted_proxies: Annotated[list[Annotated[str, AfterValidator(_check_network)]], OneOrMany] = Field(
        [], description="Addresses or ranges of the reverse proxies whose X-Forwarded headers are believed."
    )
    roles_header: str | None = Field(
        None,
        pattern=r"^[A-Za-z0-9-]+$",
        description="The header in which a trusted proxy lists the visitor's roles, separated by commas.",
    )
    rate_limit: int = Field(1200, ge=0, description="Requests a minute from one visitor; 0 for no limit.")
    templates: LocalPath | None = Field(None, description="A folder whose templates replace the built-in ones.")
    news_minutes: float = Field(30, ge=1, description="How often the news feeds are fetched.")
    profiles: dict[Name, Profile] = Field({}, description='Named searches. "default" serves when none is named.')

    @model_validator(mode="after")
    def _roles_need_a_trusted_proxy(self) -> Self:
        if self.roles_header and not self.trusted_proxies:
            raise ValueError("roles_header needs trusted_proxies: list the addresses that may send it")
        return self

    @property
    def feeds(self) -> list[str]:
        """The news feeds of all profiles."""
        return list(dict.fromkeys(url for profile in self.profiles.values() for url in profile.news))

    def check_sites(self, known: Collection[str]) -> None:
        for name, profile in self.profiles.items():
            if unknown := [site for site in profile.sites if site not in known]:
                raise ValueError(f'web.profiles.{name}.sites: there is no site "{unknown[0]}"; correct or remove it')
