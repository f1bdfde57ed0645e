"""The keys of a site that say how the crawler logs in, and who may see what it finds."""

from typing import Annotated, Literal, Self
from urllib.parse import urlsplit

import regex
from pydantic import AfterValidator, Field, model_validator

from sites.audience import EVERYONE
from sites.settings.base import AnyCase, OneOrMany, Settings, Variable, WebUrl


def _check_token(name: str) -> str:
    if not regex.fullmatch(r"[\w!#$%&'*+.^`|~-]+", name, regex.ASCII):
        raise ValueError("a header's or cookie's name has no spaces, colons or equals signs")
    return name


def _check_origin(url: str) -> str:
    if urlsplit(url).path.strip("/"):
        raise ValueError(f'"{url}" has a path; give only the scheme, the host and the port')
    return url


Token = Annotated[str, AfterValidator(_check_token)]
Origin = Annotated[WebUrl, AfterValidator(_check_origin)]


class Basic(Settings):
    user: str = Field(pattern=r"^[^:]*$", description="The user name for basic authentication.")
    password_env: Variable = Field(description="The environment variable that holds the password.")


class Login(Settings):
    url: WebUrl | None = Field(None, description="The page with the login form, or one that leads to it.")
    fields: dict[str, str] = Field({}, description="Form fields and their values.")
    secrets: dict[str, Variable] = Field({}, description="Form fields and the environment variables that hold them.")
    click: Annotated[list[Annotated[str, Field(min_length=1)]], OneOrMany] = Field(
        [], description="Buttons, links and boxes to press on the way, by their text or a CSS selector."
    )
    browser: Annotated[Literal["auto", "always", "never"], AnyCase] = Field(
        "auto", description="When to log in with Chromium. Auto: where sending one plain form is not enough."
    )
    basic: Basic | None = Field(None, description="HTTP basic authentication.")
    headers: dict[Token, Variable] = Field({}, description="Headers and the environment variables that hold them.")
    cookies: dict[Token, Variable] = Field({}, description="Cookies and the environment variables that hold them.")
    origins: Annotated[list[Origin], OneOrMany] = Field(
        [], description="Origins that may be sent the credentials, besides that of url, or else of the first start URL."
    )

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        if bool(self.url) != bool(self.fields or self.secrets):
            raise ValueError("a login form needs both its url and the fields or secrets to fill in")
        if not (self.url or self.basic or self.headers or self.cookies):
            raise ValueError("say how to log in: with a form's url, basic, headers or cookies")
        if not self.url and (self.click or self.browser == "always"):
            raise ValueError("click and browser are for a login form; give its url, and the fields or secrets")
        if self.click and self.browser == "never":
            raise ValueError('click needs the browser; take out browser = "never"')
        if both := sorted(self.fields.keys() & self.secrets.keys()):
            raise ValueError(f'"{both[0]}" is in both fields and secrets; keep one')
        if self.basic and "authorization" in map(str.lower, self.headers):
            raise ValueError("basic sets the Authorization header, and so does headers; keep one")
        return self


class MemberSettings(Settings):
    login: Login | None = Field(None, description="How the crawler logs in.")
    roles: Annotated[list[str], OneOrMany] | None = Field(
        None, min_length=1, description='Who may see the site. Required with a login, where ["*"] means everyone.'
    )

    @model_validator(mode="after")
    def _login_needs_roles(self) -> Self:
        if self.login and not self.roles:
            raise ValueError('a site with a login needs roles: name who may see it, or write ["*"] for everyone')
        return self

    @property
    def audience(self) -> list[str]:
        """The roles of which a visitor needs one. Empty for a public site."""
        return [] if not self.roles or EVERYONE in self.roles else sorted(set(self.roles))
