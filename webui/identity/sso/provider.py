"""Talk to the provider, through Authlib: the code flow with PKCE, and both ways of signing out."""

import contextlib
import logging
import ssl
import threading
from collections.abc import Iterator
from typing import Any

import requests
from authlib.common.errors import AuthlibBaseError
from authlib.integrations.base_client import BaseApp, FrameworkIntegration, OAuth2Mixin, OpenIDMixin
from authlib.integrations.requests_client import OAuth2Session
from cachetools import TTLCache, cached
from joserfc import jwt
from joserfc.errors import JoseError
from joserfc.jwk import KeySet
from requests.adapters import HTTPAdapter

from sites.errors import SiteseekError
from sites.settings.base import secret
from sites.settings.sso import DISCOVERY_PATH, SsoSettings, is_protected
from sites.tls import trust
from webui.identity.sso.claims import name_in, values_of
from webui.identity.sso.sign_ins import Person

log = logging.getLogger(__name__)
logging.getLogger("authlib").setLevel(logging.INFO)  # below that it logs each flow's secrets

TIMEOUT_SECONDS, METADATA_SECONDS, CLOCK_SKEW_SECONDS = 10, 600, 120
_NEEDED = ("authorization_endpoint", "token_endpoint", "jwks_uri")
_LOGOUT_EVENT = "http://schemas.openid.net/event/backchannel-logout"


class ProviderError(SiteseekError):
    """For the owner. `code` is OAuth's name for the cause, if the provider gave one."""

    def __init__(self, message: str, code: str = "") -> None:
        super().__init__(message)
        self.code = code


class _Trusting(HTTPAdapter):
    """The system's authorities and the owner's, as everywhere else in Siteseek."""

    def __init__(self, context: ssl.SSLContext) -> None:
        super().__init__()
        self._context = context

    def build_connection_pool_key_attributes(self, *arguments: Any, **options: Any) -> Any:
        host, pool = super().build_connection_pool_key_attributes(*arguments, **options)
        return host, {**pool, "ssl_context": self._context}


class _Client(OAuth2Mixin[requests.Response], OpenIDMixin, BaseApp[requests.Response]):
    def __init__(self, sso: SsoSettings) -> None:
        super().__init__(FrameworkIntegration("sso"), "sso", client_id=sso.client_id, user_agent="Siteseek")
        self.client_secret = secret(sso.client_secret_env).strip() if sso.client_secret_env else None
        self.client_kwargs = {"code_challenge_method": "S256", "default_timeout": TIMEOUT_SECONDS}
        self.client_cls, self._tls = self.new_session, ssl.create_default_context()
        if sso.ca_file:
            trust(self._tls, sso.ca_file, "sso.ca_file")

    def new_session(self, **options: Any) -> OAuth2Session:
        session = OAuth2Session(**options)
        session.mount("https://", _Trusting(self._tls))
        return session

    def plain_get(self, url: str) -> requests.Response:
        with self.new_session(default_timeout=TIMEOUT_SECONDS) as session:
            return session.request("GET", url, withhold_token=True, allow_redirects=False)


class Provider:
    """It holds only what the provider publishes, so any web process can finish what another began."""

    def __init__(self, sso: SsoSettings) -> None:
        self._sso, self._client = sso, _Client(sso)
        self.metadata = self._client.server_metadata = self._discover()
        methods = self.metadata.get("token_endpoint_auth_methods_supported") or ()
        if self._client.client_secret and "client_secret_post" in methods and "client_secret_basic" not in methods:
            self._client.client_kwargs["token_endpoint_auth_method"] = "client_secret_post"

    def _discover(self) -> dict[str, Any]:
        url = f"{self._sso.issuer}{DISCOVERY_PATH}"
        with _asking(url):
            reply = self._client.plain_get(url)
        try:
            found = dict(reply.json())
        except (ValueError, TypeError):
            found = {}
        if reply.status_code != 200 or not all(isinstance(found.get(key), str) for key in ("issuer", *_NEEDED)):
            raise ProviderError(f"{url} answers {reply.status_code}, and describes no provider. Check sso.issuer.")
        if found["issuer"].rstrip("/") != self._sso.issuer:
            raise ProviderError(f'The provider calls itself "{found["issuer"][:200]}". Make that sso.issuer.')
        for key in (*_NEEDED, "userinfo_endpoint", "end_session_endpoint"):
            if found.get(key) and not is_protected(str(found[key])):
                raise ProviderError(f"The provider's {key} is not an https:// address. Set its public URL.")
        return found

    @property
    def scopes(self) -> list[str]:
        usual = ("profile", "email", *(claim.partition(".")[0] for claim in self._sso.roles_claim))
        offered = self.metadata.get("scopes_supported") or usual[:2]
        return list(dict.fromkeys(["openid", *(self._sso.scopes or (each for each in usual if each in offered))]))

    def begin(self, redirect_uri: str, **parameters: str) -> dict[str, str]:
        """The `url` to send the browser to, and the `state`, `nonce` and `code_verifier` to keep until it is back."""
        return self._client.create_authorization_url(redirect_uri, scope=" ".join(self.scopes), **parameters)

    def finish(self, redirect_uri: str, code: str, code_verifier: str, nonce: str) -> Person:
        with _asking(self.metadata["token_endpoint"]):
            token = self._client.fetch_access_token(redirect_uri, code=code, code_verifier=code_verifier)
            if not (claims := self._client.parse_id_token(token, nonce=nonce, leeway=CLOCK_SKEW_SECONDS)):
                raise ProviderError("The provider sent no ID token. Allow the client the scope openid.")
        names = self._sso.roles_claim
        lacks = any(values_of(claims, name) is None for name in names) or name_in(claims) == claims["sub"]
        if lacks and (url := self.metadata.get("userinfo_endpoint")):
            token["userinfo"] = claims  # for Authlib to check that both are about one person
            with _asking(url):
                claims.update({**self._client.userinfo(token=token), **claims})
        found = {name: values_of(claims, name) for name in names}
        if names and all(values is None for values in found.values()) and not self._sso.everyone:
            log.warning("A sign-in has no claim %s (sso.roles_claim). It has: %s.", names[0], ", ".join(claims))
        values = sorted({value for values in found.values() for value in values or ()})
        return Person(str(claims["sub"]), str(claims.get("sid", "")), name_in(claims), values, token["id_token"])

    def sign_out_url(self, person: Person, back: str) -> str | None:
        if not self.metadata.get("end_session_endpoint"):
            return None
        return str(self._client.create_logout_url(back, person.id_token, client_id=self._sso.client_id)["url"])

    def keys(self) -> KeySet:
        with _asking(self.metadata["jwks_uri"]):
            return KeySet.import_key_set(self._client.fetch_jwk_set())

    def signed_out(self, logout_token: str) -> tuple[str, str]:
        """The person and the session that the provider's notice names. Either may be empty."""
        with _asking("The notice of a sign-out"):
            claims = jwt.decode(
                logout_token, self.keys(), ["RS256", "PS256", "ES256", "ES384", "RS512", "EdDSA"]
            ).claims
            jwt.JWTClaimsRegistry(
                leeway=CLOCK_SKEW_SECONDS,
                iss={"essential": True, "value": self.metadata["issuer"]},
                aud={"essential": True, "value": str(self._sso.client_id)},
                iat={"essential": True},
            ).validate(claims)
            if _LOGOUT_EVENT not in claims.get("events", ()) or "nonce" in claims:
                raise ValueError("it is another kind of token")
        return str(claims.get("sub", "")), str(claims.get("sid", ""))

    def try_request(self, redirect_uri: str) -> requests.Response:
        """The provider's answer to a sign-in that may show no page."""
        with _asking(self.metadata["authorization_endpoint"]):
            return self._client.plain_get(self.begin(redirect_uri, prompt="none")["url"])


@cached(TTLCache(4, METADATA_SECONDS), key=lambda sso: sso.model_dump_json(), lock=threading.Lock())
def provider_for(sso: SsoSettings) -> Provider:
    return Provider(sso)


@contextlib.contextmanager
def _asking(what: str) -> Iterator[None]:
    try:
        yield
    except requests.exceptions.SSLError:
        raise ProviderError(f"{what}: its certificate is not trusted. Mend it, or set sso.ca_file.") from None
    except requests.Timeout:
        raise ProviderError(f"{what} did not answer within {TIMEOUT_SECONDS} seconds.") from None
    except requests.ConnectionError:
        raise ProviderError(f"{what} cannot be reached from this machine.") from None
    except (AuthlibBaseError, JoseError) as error:
        step = " Check sso.client_id and the secret in sso.client_secret_env." * (error.error == "invalid_client")
        raise ProviderError(f"{what}: {str(error)[:300]!r}.{step}", error.error or "") from None
    except (requests.RequestException, ValueError, TypeError, KeyError) as error:
        raise ProviderError(f"{what}: {str(error)[:300]!r}.") from None
