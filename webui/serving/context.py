"""What one request knows: the configuration at its start, the engine, and who is asking."""

import contextlib
import logging
from collections.abc import Callable
from functools import cached_property

from flask import current_app, g, request

from catalog.engine.client import Engine
from sites.errors import SiteseekError
from sites.settings.web import DEFAULT_PROFILE, WebSettings, origin_of
from webui.identity.proxy import Client, identify
from webui.identity.sso import sign_ins
from webui.identity.tokens import BadToken, bearer_roles, bearer_token, read_token
from webui.searches.lookups import Scope
from webui.serving.service import Service

log = logging.getLogger(__name__)

TOKEN_COOKIE = "siteseek_token"


class Context:
    def __init__(self, service: Service) -> None:
        self.service = service
        self.config = service.config

    @property
    def engine(self) -> Engine:
        return self.service.engine(self.config)

    @cached_property
    def client(self) -> Client:
        return identify(self.config.web, request.remote_addr or "", request.environ.get("HTTP_X_FORWARDED_FOR", ""))

    @cached_property
    def roles(self) -> frozenset[str]:
        """Raises BadToken for a bad bearer token, so that a program knows to renew it. A stale cookie is ignored."""
        roles = header_roles(self.config.web, self.client, request.headers.get)
        if not roles and (token := _session_token()):
            with contextlib.suppress(BadToken):
                roles = read_token(token, self.config.web).roles
        if not roles and not _has_bearer() and self.sign_in:
            roles = self.sign_in.roles
        return roles

    @cached_property
    def sign_in(self) -> sign_ins.SignIn | None:
        """By single sign-on. If that cannot be known, the public pages are better than none."""
        try:
            if cookie := request.cookies.get(sign_ins.COOKIE):
                return sign_ins.SignIns(self.config).find(sign_ins.key_of(cookie))
        except SiteseekError as error:
            log.error("%s", error)
        return None

    @property
    def has_credentials(self) -> bool:
        sent, roles_header = request.headers, self.config.web.roles_header
        has_cookie = TOKEN_COOKIE in request.cookies or sign_ins.COOKIE in request.cookies
        return "Authorization" in sent or has_cookie or bool(roles_header and roles_header in sent)

    @cached_property
    def scope(self) -> Scope:
        """What the request's `profile` and `site` parameters ask to search."""
        sites = tuple(dict.fromkeys(name for given in request.args.getlist("site") if (name := given.strip().lower())))
        profile = request.args.get("profile", "").strip().lower() or DEFAULT_PROFILE
        return Scope(self.service, self.config, self.roles, profile, sites)

    @property
    def origin(self) -> str:
        """The scheme and host under which visitors see these pages."""
        public_url = self.config.web.public_url
        return origin_of(public_url) if public_url else request.host_url.rstrip("/")


def _has_bearer() -> bool:
    return bool(bearer_token(request.headers.get("Authorization", "")))


def _session_token() -> str | None:
    """The cookie may be left from someone else, so it gives way to whatever speaks for the present visitor."""
    if _has_bearer() or request.args.get("session") == "off" or request.endpoint == "pages.session":
        return None
    return request.cookies.get(TOKEN_COOKIE)


def header_roles(web: WebSettings, client: Client, header: Callable[[str], str | None]) -> frozenset[str]:
    """The roles in a request's bearer token, and those that a trusted proxy lists."""
    roles = bearer_roles(header("Authorization") or "", web)
    if web.roles_header and client.proxy_trusted:
        listed = (header(web.roles_header) or "").encode("latin-1").decode(errors="replace")
        roles |= {role.strip() for role in listed.split(",")} - {""}
    return roles


def current() -> Context:
    if (context := g.get("siteseek")) is None:
        context = g.siteseek = Context(current_app.extensions["siteseek"])
    assert isinstance(context, Context)
    return context
