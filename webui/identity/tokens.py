"""The tokens with which a host site vouches for a visitor's roles."""

import hmac
import os
from dataclasses import dataclass

import jwt

from sites.errors import ConfigError, SiteseekError
from sites.settings.web import WebSettings

AUDIENCE = "siteseek"
SECRET_VARIABLE = "SITESEEK_TOKEN_SECRET"
MIN_SECRET_BYTES = 32  # RFC 7518, section 3.2
CLOCK_SKEW_SECONDS = 30
CHALLENGE = {"WWW-Authenticate": 'Bearer error="invalid_token"'}


class BadToken(SiteseekError):
    """The message names the cause, and never holds the token."""


class ExpiredToken(BadToken):
    """The one fault that is no mistake of the issuer."""


@dataclass(frozen=True)
class Claims:
    roles: frozenset[str]
    expires: int


def token_secret() -> str | None:
    """None when this installation takes no tokens."""
    secret = os.environ.get(SECRET_VARIABLE)
    if secret and len(secret.encode()) < MIN_SECRET_BYTES:
        raise ConfigError(
            f"{SECRET_VARIABLE} is shorter than {MIN_SECRET_BYTES} bytes, so any member could work it out from a "
            "token. `openssl rand -hex 32` makes a good one."
        )
    return secret or None


def read_token(token: str, web: WebSettings) -> Claims:
    if not (secret := token_secret()):
        raise BadToken(f"Tokens are not accepted, since the server has no {SECRET_VARIABLE}.")
    try:
        # The library would demand an audience, which a token need not have.
        claims = jwt.decode(
            token,
            secret,
            algorithms=["HS256"],
            leeway=CLOCK_SKEW_SECONDS,
            options={"require": ["exp"], "verify_aud": False, "verify_sub": False},
        )
    except jwt.ExpiredSignatureError:
        raise ExpiredToken("The token has expired. Get a new one from the site that issued it.") from None
    except (jwt.InvalidTokenError, OverflowError, TypeError):
        raise BadToken('The token is not valid. It needs "exp", and an HS256 signature with the secret.') from None
    if "aud" in claims and not _names_us(claims["aud"], web):
        raise BadToken(f'The token is meant for another service. Issue one whose "aud" is "{AUDIENCE}".')
    roles = claims.get("roles")
    if not isinstance(roles, list) or not all(isinstance(role, str) for role in roles):
        raise BadToken('The token\'s "roles" must be a list of names.')
    return Claims(frozenset(roles), int(claims["exp"]))


def _names_us(audience: object, web: WebSettings) -> bool:
    """RFC 7519, section 4.1.3: one name or a list of them, and letter case counts."""
    ours = [AUDIENCE, *([web.public_url, web.public_url + "/"] if web.public_url else [])]
    return any(name in ours for name in (audience if isinstance(audience, list) else [audience]))


def bearer_token(authorization: str) -> str | None:
    """None for an Authorization header that is meant for something else, such as a proxy."""
    scheme, _, token = authorization.partition(" ")
    return token.strip() if scheme.lower() == "bearer" else None


def bearer_roles(authorization: str, web: WebSettings) -> frozenset[str]:
    token = bearer_token(authorization)
    return read_token(token, web).roles if token is not None and token_secret() else frozenset()


def bears_secret(authorization: str, variable: str) -> bool:
    """Whether an Authorization header holds the value of this environment variable. An empty one matches nothing."""
    secret = os.fsencode(os.environ.get(variable, "").strip())
    return bool(secret) and hmac.compare_digest((bearer_token(authorization) or "").encode("latin-1"), secret)
