"""The admin's cookie. It is signed with a key that changes with the password, and is sent to /admin alone."""

import contextlib
import time
from collections.abc import Mapping
from datetime import timedelta

from flask import Flask, Request, request, session
from flask.sessions import SecureCookieSession, SecureCookieSessionInterface
from flask_wtf.csrf import generate_csrf, validate_csrf
from itsdangerous import BadSignature, URLSafeTimedSerializer
from wtforms import ValidationError

from sites.config import Config
from sites.errors import SiteseekError
from webui.admin.login.credentials import Vault
from webui.identity.sso.sign_ins import SignIn, SignIns
from webui.serving.context import current

COOKIE = "siteseek_admin"
LOGIN, SIGN_IN = "login", "sign_in"  # by the password, and by single sign-on


class _AdminSessions(SecureCookieSessionInterface):
    def open_session(self, app: Flask, request: Request) -> SecureCookieSession | None:
        return super().open_session(app, request) if request.path.startswith("/admin/") else None

    def get_signing_serializer(self, app: Flask) -> URLSafeTimedSerializer | None:
        return _signer(current().config)

    def get_cookie_path(self, app: Flask) -> str:
        return f"{request.script_root}/admin"

    def get_cookie_secure(self, app: Flask) -> bool:
        """With an https `public_url` too, unless the owner came by another address, such as a tunnel."""
        context = current()
        is_direct = context.client.local and not context.origin.endswith(f"//{request.host}")
        return request.is_secure or (context.origin.startswith("https:") and not is_direct)


def install(app: Flask) -> None:
    app.session_interface = _AdminSessions()
    # How long a login lasts is judged by the vault, and a form is good for as long as its login.
    app.config.update(
        SESSION_COOKIE_NAME=COOKIE,
        SESSION_COOKIE_SAMESITE="Lax",
        PERMANENT_SESSION_LIFETIME=timedelta(days=366),
        WTF_CSRF_TIME_LIMIT=None,
    )


def is_logged_in() -> bool:
    return _is_open(current().config, session)


def opens_admin(config: Config, sign_in: SignIn | None) -> bool:
    if not sign_in or time.time() - sign_in.began >= config.admin.session_hours * 3600:
        return False
    return not sign_in.roles.isdisjoint(config.sso.admin_roles)


def _is_open(config: Config, held: Mapping[str, str]) -> bool:
    if SIGN_IN in held:
        with contextlib.suppress(SiteseekError):  # the password must still get the owner in
            return opens_admin(config, SignIns(config).find(held[SIGN_IN]))
    return LOGIN in held and config.admin.password and Vault(config).is_open(held[LOGIN])


def is_login_cookie(config: Config, cookie: str) -> bool:
    """The same judgement before there is a request."""
    with contextlib.suppress(BadSignature):
        if signer := _signer(config):
            return _is_open(config, signer.loads(cookie))
    return False


def form_token() -> str:
    return str(generate_csrf(_key(current().config)))


def has_form_token() -> bool:
    key = _key(current().config)
    try:
        if key:
            validate_csrf(request.form.get("csrf_token"), key)
    except ValidationError:
        return False
    return bool(key)


def _signer(config: Config) -> URLSafeTimedSerializer | None:
    key = _key(config)
    return URLSafeTimedSerializer(key, salt=COOKIE, serializer=_AdminSessions.serializer) if key else None


def _key(config: Config) -> str | None:
    """None if there is no password. The login page says why."""
    with contextlib.suppress(SiteseekError):
        return found.cookie_key if (found := Vault(config).read()) else None
    return None
