"""[sso]: the OpenID Connect provider at which visitors and admins sign in."""

from collections.abc import Iterable
from typing import Annotated, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field, model_validator

from sites.settings.base import LocalPath, OneOrMany, Settings, Variable, WebUrl
from sites.urls.hosts import is_loopback

DISCOVERY_PATH = "/.well-known/openid-configuration"


def is_protected(url: str) -> bool:
    """Whether what is sent there cannot be read on the way."""
    return urlsplit(url).scheme == "https" or (urlsplit(url).scheme == "http" and is_loopback(url))


def _check_issuer(url: str) -> str:
    if not is_protected(url):
        raise ValueError("a provider on another machine needs https://, or anyone on the way could sign in")
    if urlsplit(url).query or urlsplit(url).fragment:
        raise ValueError('an issuer has no query; give it as the provider does, as in "https://login.example.org"')
    return url.removesuffix(DISCOVERY_PATH).rstrip("/")


Word = Annotated[str, Field(min_length=1)]
Words = Annotated[list[Word], OneOrMany]


class SsoSettings(Settings):
    issuer: Annotated[WebUrl, AfterValidator(_check_issuer)] | None = Field(
        None, description='The provider, such as "https://login.example.org/realms/main". Left out: no single sign-on.'
    )
    client_id: Word | None = Field(None, description="The name under which Siteseek is registered there.")
    client_secret_env: Variable | None = Field(
        None, description="The environment variable that holds the client's secret. Left out: a public client."
    )
    roles_claim: Words = Field(
        ["groups"], description='The claims whose values are roles. Dots lead into one, as in "realm_access.roles".'
    )
    role_names: dict[str, Words] = Field(
        {}, description="Values of those claims, and the further roles that each gives."
    )
    everyone: Words = Field([], description="Roles for everyone who signs in.")
    admin_roles: Words = Field([], description="Roles that open the admin pages.")
    scopes: Words = Field(
        [], description="Asked for beside openid. Left out: profile, email and the claims' names, if they are offered."
    )
    session_hours: float = Field(8, gt=0, le=24 * 365, description="How long a sign-in lasts, and with it its roles.")
    provider_sign_out: bool = Field(True, description="Signing out leads on to the provider, to sign out there too.")
    ca_file: LocalPath | None = Field(None, description="A PEM file with the authority that signed its certificate.")

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        if bool(self.issuer) != bool(self.client_id):
            raise ValueError("single sign-on needs both the issuer and the client_id")
        if both := sorted({*self.everyone} & {*self.admin_roles}):
            raise ValueError(f'"{both[0]}" is in everyone and in admin_roles, which would make everyone an admin')
        return self

    @property
    def has_admins(self) -> bool:
        return bool(self.issuer and self.admin_roles)

    def roles_for(self, values: Iterable[str]) -> frozenset[str]:
        """Of someone whose claims have these values."""
        return frozenset(self.everyone).union(*((value, *self.role_names.get(value, ())) for value in values))
