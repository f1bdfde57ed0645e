"""Signing in at a real provider, without a browser. Every request goes to the other of two applications."""

import itertools
import json
import time
from urllib.parse import parse_qsl, urljoin, urlsplit

import pytest
import requests
from selectolax.lexbor import LexborHTMLParser

from sites.config import InvalidConfig
from sites.errors import SiteseekError
from sites.settings.sso import DISCOVERY_PATH, SsoSettings
from tests.support import oidc
from tests.support.admin import Admin, text_of, with_password
from tests.support.certificates import signed_by_an_authority
from tests.support.members import PASSWORD
from tests.support.serving import bearer, refusing_url, token
from tests.support.web import file
from webui import create_app
from webui.identity.sso.claims import values_of
from webui.identity.sso.provider import Provider, ProviderError, provider_for
from webui.identity.sso.trial import try_provider

pytestmark = pytest.mark.slow

HERE = "http://localhost"
MANY = [f"CN=Group {number},OU=Groups,DC=example,DC=org" for number in range(500)]
ACCOUNTS = oidc.ACCOUNTS | {"joiner": {"groups": MANY, "realm_access": {"roles": ["staff"]}}}


@pytest.fixture(scope="module")
def provider():
    with oidc.provider(ACCOUNTS) as provider:
        yield provider


@pytest.fixture
def set_sso(owner, provider, monkeypatch):
    owner.tables["engine"]["data"] = "data"
    keys = {"client_secret_env": "TEST_SSO_SECRET", "admin_roles": ["search-admins"]}
    monkeypatch.setenv("TEST_SSO_SECRET", oidc.set_sso(owner, provider, HERE, **keys))

    def set_sso(**keys):
        owner.tables["sso"] |= keys
        owner.save()

    return set_sso


@pytest.fixture
def client(owner, set_sso):
    app, other = create_app(owner.path), create_app(owner.path)
    turns = itertools.cycle([app.wsgi_app, other.wsgi_app])
    app.wsgi_app = lambda *request: next(turns)(*request)
    return app.test_client()


def at_provider(url, name, **consent):
    """The address to which the provider sends the browser back."""
    forms = iter([{"username": name, "password": PASSWORD}, consent])
    with requests.Session() as browser:
        while not url.startswith(HERE):
            form = next(forms) if "/interaction/" in url else None
            reply = browser.request("GET" if form is None else "POST", url, data=form, allow_redirects=False)
            url = urljoin(url, reply.headers["Location"])
    return url


def sign_in(client, name, wanted="/search", **consent):
    return client.get(at_provider(client.get("/sso/sign-in", query_string={"next": wanted}).location, name, **consent))


def finds(client, **options):
    return client.get("/api/search?q=wolverine", **options).json["total"]


def test_a_claim_gives_the_roles_and_the_search_is_returned_to(client):
    link = LexborHTMLParser(client.get("/search?q=wolverine").text).css_first(".account a").attributes["href"]
    asked = client.get(link).location
    sent = dict(parse_qsl(urlsplit(asked).query))
    assert (sent["code_challenge_method"], sent["scope"]) == ("S256", "openid profile email groups")
    assert finds(client) == 0
    reply = client.get(at_provider(asked, "clerk"), follow_redirects=True)
    assert "Wolverine" in text_of(reply) and "A clerk" in text_of(reply, ".account")
    assert reply.headers["Cache-Control"] == "private, no-store"
    cookie = client.get_cookie("siteseek_sso")
    assert (cookie.http_only, cookie.same_site, cookie.expires) == (True, "Lax", None)


def test_an_answer_serves_once_and_only_in_the_browser_that_asked(client, owner):
    back = at_provider(client.get("/sso/sign-in").location, "clerk")
    other = create_app(owner.path).test_client()
    assert other.get(back).status_code == 400
    state = dict(parse_qsl(urlsplit(other.get("/sso/sign-in").location).query))["state"]
    code = dict(parse_qsl(urlsplit(back).query))["code"]
    assert other.get("/sso/callback", query_string={"state": state, "code": code}).status_code == 502
    assert finds(other) == 0


def test_two_tabs_may_sign_in_at_once_and_unfinished_ones_do_not_pile_up(client):
    asked = [client.get("/sso/sign-in").location for _ in range(7)]
    statuses = [client.get(at_provider(asked[at], "clerk")).status_code for at in (0, 3, 6)]
    assert statuses == [400, 303, 303]


@pytest.mark.parametrize(
    ("wanted", "reached"),
    [
        ("https://www.example.org/a?b", "https://www.example.org/a?b"),
        *((address, "/search") for address in ("//a.example", "/\\a.example", "/\t/a.example", "https://a.example")),
        *((address, "/search") for address in ("https://a.example\\@www.example.org", "/sso/sign-in", "http://[")),
    ],
)
def test_a_sign_in_leads_back_only_to_the_owners_pages(client, set_web, wanted, reached):
    set_web(allowed_origins=["*", "https://www.example.org"])
    assert sign_in(client, "clerk", wanted).location == reached


def test_a_refusal_and_a_provider_that_is_down_leave_the_public_pages(client, set_sso, caplog):
    assert sign_in(client, "clerk", deny="1").status_code == 403
    with refusing_url() as url:
        set_sso(issuer=url)
        reply = client.get("/sso/sign-in")
    assert reply.status_code == 502 and url not in reply.text and f"{url}/.well-known" in caplog.text
    assert client.get("/api/search?q=quokka").json["total"] == 3


def test_roles_follow_the_configuration_however_many_groups_there_are(client, set_sso):
    sign_in(client, "joiner")
    found = []
    for keys in ({}, {"role_names": {MANY[-1]: "staff"}}, {"role_names": {}}, {"everyone": "staff"}):
        set_sso(**keys)
        found.append(finds(client))
    assert found == [0, 1, 0, 1]
    set_sso(everyone=[], roles_claim="realm_access.roles", scopes=["groups"])
    assert "joiner" not in client.get("/search").text
    sign_in(client, "joiner")
    assert finds(client) == 1


def test_a_sign_in_ends_with_its_time(client, monkeypatch):
    sign_in(client, "clerk")
    later = time.time() + 8 * 3600
    assert finds(client) == 1
    monkeypatch.setattr(time, "time", lambda: later)
    assert finds(client) == 0


def test_a_copy_of_the_cookie_is_useless_after_the_sign_out(client, provider, owner):
    sign_in(client, "clerk")
    cookie, kept = client.get_cookie("siteseek_sso").value, owner.folder / "data" / "sign-ins.sqlite"
    assert kept.stat().st_mode & 0o077 == 0 and cookie.encode() not in kept.read_bytes()
    assert f"url={provider.url}/session/end?id_token_hint=" in client.post("/sso/sign-out").headers["Refresh"]
    client.set_cookie("siteseek_sso", cookie)
    assert finds(client) == 0


def test_an_id_token_is_no_notice_of_a_sign_out(client):
    sign_in(client, "clerk")
    onward = client.post("/sso/sign-out").headers["Refresh"].partition("?")[2]
    sign_in(client, "clerk")
    for sent in ("", "a.b.c", token("staff"), dict(parse_qsl(onward))["id_token_hint"]):
        assert client.post("/sso/signed-out", data={"logout_token": sent}).status_code == 400
    assert finds(client) == 1


def test_an_id_token_for_another_flow_is_refused(client, owner):
    provider, back = provider_for(owner.config.sso), f"{HERE}/sso/callback"
    begun = provider.begin(back)
    code = dict(parse_qsl(urlsplit(at_provider(begun["url"], "clerk")).query))["code"]
    with pytest.raises(ProviderError, match="nonce"):
        provider.finish(back, code, begun["code_verifier"], "another")


def test_tokens_and_the_proxys_header_go_on_working_and_come_first(client, set_web):
    set_web(trusted_proxies="127.0.0.1", roles_header="X-Roles")
    assert [finds(client, headers=sent) for sent in (bearer("staff"), {"X-Roles": "staff"})] == [1, 1]
    sign_in(client, "clerk")
    assert [finds(client, headers=sent) for sent in ({}, bearer(), {"X-Roles": "guest"})] == [1, 0, 0]
    client.post("/session", data={"token": ""})
    assert finds(client) == 0


def test_a_public_client_needs_no_secret(client, owner, provider):
    oidc.set_sso(owner, provider, HERE, {"token_endpoint_auth_method": "none"})
    sign_in(client, "clerk")
    assert finds(client) == 1


def test_only_an_admin_role_from_the_provider_opens_the_admin_pages(owner, set_sso):
    admin = Admin(owner)
    admin.client.post("/session", data={"token": token("search-admins")})
    assert admin.get("/admin/").request.path == "/admin/login"
    sign_in(admin.client, "clerk")
    assert "A clerk, with no role that opens these pages. Your roles: staff" in text_of(admin.get("/admin/"))
    sign_in(admin.client, "webmaster")
    assert "Saved" in text_of(admin.press("/admin/settings/sso", "Save", {"everyone": "staff"}))
    assert admin.client.post("/admin/settings/sso").status_code == 400
    set_sso(admin_roles=["others"])
    assert admin.get("/admin/").request.path == "/admin/login"
    set_sso(admin_roles=["search-admins"])
    assert "/session/end" in admin.press("/admin/", "Log out").headers["Refresh"]
    assert admin.get("/admin/").request.path == "/admin/login"


def test_the_password_can_be_turned_off(owner, set_sso):
    admin, late = Admin(with_password(owner)), Admin(owner)
    form = late.get("/admin/login")
    assert admin.log_in().request.path == "/admin/"
    owner.tables["admin"] = {"password": False}
    owner.save()
    assert "Password" not in text_of(admin.get("/admin/")) and late.log_in(address=form).status_code == 403
    sign_in(admin.client, "webmaster")
    assert admin.get("/admin/").request.path == "/admin/"


def test_check_names_what_is_wrong(owner, provider, set_sso, set_web, monkeypatch):
    def problem():
        with pytest.raises(SiteseekError) as raised:
            try_provider(owner.config)
        return str(raised.value)

    assert "set web.public_url" in try_provider(owner.config)[1]
    set_web(public_url=HERE)
    assert try_provider(owner.config)[0]
    set_web(public_url=f"{HERE}/find")
    assert f"Register the redirect URI {HERE}/find/sso/callback" in problem()
    monkeypatch.setenv("TEST_SSO_SECRET", "wrong")
    assert "sso.client_secret_env" in problem()
    set_sso(issuer=f"{provider.url}/realms/main")
    assert "describes no provider" in problem()
    set_sso(issuer=provider.url.replace("127.0.0.1", "localhost"))
    assert f'calls itself "{provider.url}"' in problem()


def test_the_providers_certificate_is_verified_against_the_owners_authority(new_web, tmp_path):
    web = new_web(tls=signed_by_an_authority(tmp_path))
    described = {"issuer": web.url + "/", **dict.fromkeys(["authorization_endpoint", "jwks_uri"], web.url)}
    web[DISCOVERY_PATH] = lambda seen: file(json.dumps(described))
    keys = {"issuer": web.url + DISCOVERY_PATH, "client_id": "a"}
    with pytest.raises(ProviderError, match=r"set sso\.ca_file"):
        Provider(SsoSettings(**keys))
    described["token_endpoint"] = "http://login.example/token"
    with pytest.raises(ProviderError, match="token_endpoint is not an https"):
        Provider(SsoSettings(**keys, ca_file=tmp_path / "authority.pem"))


@pytest.mark.parametrize(
    ("tables", "message"),
    [
        ({"sso": {"issuer": "http://login.example.org", "client_id": "a"}}, "sso.issuer: .*needs https"),
        ({"sso": {"issuer": "https://login.example.org"}}, "both the issuer and the client_id"),
        ({"sso": {"everyone": "a", "admin_roles": "a"}}, "everyone an admin"),
        ({"admin": {"password": False}}, "nobody could log in"),
    ],
)
def test_a_mistake_in_the_settings_is_named(owner, tables, message):
    owner.tables |= tables
    owner.save()
    with pytest.raises(InvalidConfig, match=message):
        _ = owner.config


@pytest.mark.parametrize(
    ("claims", "name", "values"),
    [
        ({"groups": "Sales, North"}, "groups", ["Sales, North"]),
        ({"groups": ["a", 7, None, True, {}, ""]}, "groups", ["a", "7"]),
        ({"roles": {"hr": {"1": "x"}}}, "roles", ["hr"]),
        ({"https://example.org/roles": ["a"]}, "https://example.org/roles", ["a"]),
        ({"access": {"my.client": {"roles": ["a"]}}}, "access.my.client.roles", ["a"]),
        ({"access": ["roles"]}, "access.roles", None),
        ({"email": "a@example.org"}, "email", None),
        ({"email": "a@example.org", "email_verified": True}, "email", ["a@example.org"]),
    ],
)
def test_claims_as_providers_send_them(claims, name, values):
    assert values_of(claims, name) == values
