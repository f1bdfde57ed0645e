"""A real OpenID provider on loopback, npm's oidc-provider, and an intranet that is behind it."""

import contextlib
import json
import secrets
import subprocess
import threading
from http.cookies import SimpleCookie
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import requests
from authlib.integrations.requests_client import OAuth2Session

from tests.support.members import PASSWORD
from tests.support.web import Response, WebSite, moved

FOLDER = Path(__file__).parent
ACCOUNTS = {
    "crawler": {},
    "clerk": {"name": "A clerk", "groups": ["staff"]},
    "recruiter": {"name": "A recruiter", "groups": ["staff", "hr"]},
    "webmaster": {"name": "The webmaster", "groups": ["search-admins"]},
}


class Provider:
    def __init__(self, url):
        self.url = url

    def register(self, redirect_uri, **metadata):
        """A new client's id and secret."""
        reply = requests.post(f"{self.url}/reg", json={"redirect_uris": [redirect_uri], **metadata})
        assert reply.ok, reply.text
        return reply.json()["client_id"], reply.json().get("client_secret")

    @property
    def attempts(self):
        """The names for which a password has been tried."""
        return requests.get(f"{self.url}/attempts").json()


@contextlib.contextmanager
def provider(accounts=ACCOUNTS):
    assert (FOLDER / "node_modules").is_dir(), f"Run `npm ci` in {FOLDER}; scripts/test does so where it can."
    command = ["node", FOLDER / "provider.js", PASSWORD, json.dumps(accounts)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        yield Provider(next(line for line in process.stdout if line.startswith("Listening")).split()[-1])


def sign_in(tab, name):
    """Go through the provider's pages in a browser."""
    tab.get_by_label("Name").fill(name)
    tab.get_by_role("button", name="Next").click()
    tab.get_by_label("Password").fill(PASSWORD)
    tab.get_by_role("button", name="Sign in").click()
    tab.get_by_role("button", name="Allow").click()


def set_sso(installation, provider, url, client=(), **keys):
    """Register the search pages at `url` with the provider, and write [sso]. Returns the client's secret."""
    metadata = {"post_logout_redirect_uris": [f"{url}/search"], **dict(client)}
    client_id, secret = provider.register(f"{url}/sso/callback", **metadata)
    installation.tables["sso"] = {"issuer": provider.url, "client_id": client_id, **keys}
    installation.save()
    return secret


class Intranet(WebSite):
    """Every route needs a session, which lasts for `lifetime` requests. Its way to the provider has no telling name."""

    def __init__(self, provider, lifetime=10**6):
        super().__init__()
        self.provider, self.lifetime = provider, lifetime
        self.sessions, self._verifiers, self._lock = {}, {}, threading.Lock()
        self._client = provider.register(f"{self.url}/back")

    @property
    def settings(self):
        login = {"url": self.url + "/", "origins": [self.provider.url], "fields": {"username": "crawler"}}
        return {"login": login | {"secrets": {"password": "TEST_PASSWORD"}}, "roles": ["staff"]}

    def get(self, path, default=None):
        return self._answer

    def _answer(self, seen):
        cookies = {name: each.value for name, each in SimpleCookie(seen.headers["Cookie"] or "").items()}
        if seen.path == "/gate":
            return self._to_provider()
        if seen.path.startswith("/back?"):
            return self._from_provider(dict(parse_qsl(urlsplit(seen.path).query)), cookies.get("state"))
        with self._lock:
            if seen.path != "/robots.txt":
                if self.sessions.get(cookies.get("sid"), 0) <= 0:
                    return moved("/gate", 302)
                self.sessions[cookies["sid"]] -= 1
        route = dict.get(self, seen.path, self.fallback)
        return route(seen) if callable(route) else route

    def _oauth(self):
        options = {"scope": "openid", "redirect_uri": f"{self.url}/back", "code_challenge_method": "S256"}
        return OAuth2Session(*self._client, **options)

    def _to_provider(self):
        verifier = secrets.token_hex(32)
        url, state = self._oauth().create_authorization_url(f"{self.provider.url}/auth", code_verifier=verifier)
        self._verifiers[state] = verifier
        return moved(url, 302, {"Set-Cookie": f"state={state}; Path=/; HttpOnly; SameSite=Lax"})

    def _from_provider(self, answer, state):
        if answer.get("state") != state or "code" not in answer:
            return Response(b"no", 400)
        with self._oauth() as oauth:
            oauth.fetch_token(f"{self.provider.url}/token", code=answer["code"], code_verifier=self._verifiers[state])
        self.sessions[session := secrets.token_hex(8)] = self.lifetime
        return moved("/", 303, {"Set-Cookie": f"sid={session}; Path=/; HttpOnly; SameSite=Lax"})
