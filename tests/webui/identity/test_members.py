import re
import time

import jwt
import pytest

from sites.errors import ConfigError
from tests.support.serving import SECRET, bearer, token
from webui import create_app

pytestmark = pytest.mark.slow

ROUTES = (
    "/search", "/search.atom", "/help", "/advanced", "/logo", "/opensearch.xml", "/opensearch/suggest",
    "/api/search", "/api/suggest", "/api/profile",
)  # fmt: skip


def sites_found(client, **options):
    return {hit["site"] for hit in client.get("/api/search?q=wolverine&as_typed=1", **options).json["hits"]}


def test_a_role_opens_its_sites_and_no_others(client):
    assert sites_found(client) == sites_found(client, headers=bearer("guest", "*")) == set()
    assert sites_found(client, headers=bearer("staff")) == {"staff"}
    assert sites_found(client, headers=bearer("staff", "board")) == {"staff", "former"}


@pytest.mark.parametrize("route", ["/search", "/search.atom", "/api/search", "/api/suggest", "/opensearch/suggest"])
def test_nothing_of_a_hidden_site_shows_in_hits_facets_or_spelling(client, route):
    for query in ("quokka", "wolverin", "wolv"):
        assert not re.search("wolverine|staff|former", client.get(f"{route}?q={query}").text, re.IGNORECASE)
    assert "wolverine" in client.get(f"{route}?q=wolverine", headers=bearer("staff")).text


@pytest.mark.parametrize("parameter", ["site", "profile"])
def test_a_hidden_site_or_profile_answers_as_an_unknown_one(client, set_web, parameter):
    hidden = ("staff", "former", "fresh-staff")
    set_web(profiles={name: {"sites": [name], "title": "Inner circle", "language": "de"} for name in hidden})

    def answer(route, name):
        reply = client.get(f"{route}?q=wolverine&{parameter}={name}")
        return reply.status_code, re.sub(
            r"nonce[-=]\S+", "", reply.text.replace(f"={name}", "=").replace(f'"{name}"', "")
        )

    for route in ROUTES:
        unknown = answer(route, "nonesuch")
        assert unknown[0] == 404
        assert [answer(route, name) for name in hidden] == [unknown] * 3
    assert client.get(f"/search?q=wolverine&{parameter}=staff", headers=bearer("staff")).status_code == 200


@pytest.mark.parametrize("route", ROUTES)
def test_beside_a_public_site_a_hidden_one_is_passed_over_as_an_unknown_one_is(client, route):
    def answer(name):
        reply = client.get(f"{route}?q=quokka&site=shop&site={name}")
        varying = rf'nonce[-=]\S+|(?<==){name}|(?<="){name}(?=")|"seconds":[\d.]+|[\d.]+\ss<'
        return reply.status_code, re.sub(varying, "", reply.text)

    assert answer("staff") == answer("nonesuch") and answer("staff")[0] == client.get(route).status_code


def test_an_error_page_does_not_show_a_hidden_profile(client, set_web):
    set_web(profiles={"inner": {"sites": ["staff"], "title": "Inner circle"}})
    assert "Inner circle" not in client.get("/search?q=x&page=x&profile=inner").text
    assert "Inner circle" in client.get("/search?q=x&page=x&profile=inner", headers=bearer("staff")).text


SOON = int(time.time()) + 86400


@pytest.mark.parametrize(
    "bad",
    [
        token("staff", lifetime=-600),
        token("staff", secret="another-secret-of-enough-length-0123"),
        jwt.encode({"roles": ["staff"], "exp": SOON}, None, "none"),
        jwt.encode({"roles": ["staff"]}, SECRET, "HS256"),
        jwt.encode({"roles": "staff", "exp": SOON}, SECRET, "HS256"),
        jwt.encode({"roles": [["staff"]], "exp": SOON}, SECRET, "HS256"),
        jwt.encode({"roles": ["staff"], "exp": [SOON]}, SECRET, "HS256"),
        jwt.encode({"roles": ["staff"], "exp": SOON, "aud": "payroll"}, SECRET, "HS256"),
        "not.a.tökén",
    ],
    ids=["expired", "other secret", "unsigned", "endless", "one string", "nested", "odd expiry", "not ours", "garbage"],
)
def test_a_bad_token_is_refused_and_never_repeated(client, caplog, bad):
    reply = client.get("/api/search?q=wolverine", headers={"Authorization": f"Bearer {bad}"})
    assert reply.status_code == 401 and "invalid_token" in reply.headers["WWW-Authenticate"]
    assert bad not in reply.text + caplog.text
    client.post("/session", data={"token": token("staff")})
    assert client.post("/session", data={"token": bad}).status_code == 401
    assert sites_found(client) == set()


def test_a_token_that_has_an_audience_must_name_this_service(client, set_web):
    set_web(public_url="https://example.org/find")

    def status(audience):
        signed = jwt.encode({"roles": ["staff"], "exp": SOON, "aud": audience}, SECRET, "HS256")
        return client.get("/api/profile", headers={"Authorization": f"Bearer {signed}"}).status_code

    ours = ["siteseek", ["payroll", "siteseek"], "https://example.org/find", "https://example.org/find/"]
    others = ["not-siteseek", "Siteseek", "https://example.org", ["payroll"], [], "", None, {"siteseek": 1}, [[1]]]
    assert list(map(status, ours + others)) == [200] * len(ours) + [401] * len(others)


def test_a_sign_out_counts_even_past_the_rate_limit(client, set_web):
    set_web(rate_limit=1)
    afar = {"environ_base": {"REMOTE_ADDR": "192.0.2.1"}}
    client.post("/session", data={"token": token("staff")}, **afar)
    assert sites_found(client) == {"staff"}
    assert client.post("/session", data={"token": ""}, **afar).status_code == 429
    assert sites_found(client) == set()


def test_without_a_secret_no_token_gives_a_role(client, monkeypatch):
    monkeypatch.delenv("SITESEEK_TOKEN_SECRET")
    assert sites_found(client, headers=bearer("staff")) == set()


def test_a_short_secret_is_refused_at_the_start(owner, monkeypatch):
    monkeypatch.setenv("SITESEEK_TOKEN_SECRET", "hunter2")
    with pytest.raises(ConfigError, match="shorter than 32 bytes"):
        create_app(owner.path)


def test_a_token_in_the_address_gives_nothing(client):
    assert "Wolverine" not in client.get(f"/search?q=quokka&token={token('staff')}").text


def test_a_posted_token_signs_in_and_an_empty_one_signs_out(client):
    reply = client.post("/session", data={"token": token("staff"), "q": "wolverine"})
    assert (reply.status_code, reply.location) == (303, "/search?q=wolverine")
    assert "HttpOnly" in reply.headers["Set-Cookie"] and "SameSite=Lax" in reply.headers["Set-Cookie"]
    assert "Wolverine pay" in client.get(reply.location).text
    assert sites_found(client, headers=bearer()) == set()
    client.post("/session", data={"token": ""})
    assert sites_found(client) == set()


def test_a_stale_cookie_leaves_the_public_search_working(client):
    client.set_cookie("siteseek_token", token("staff", lifetime=-600))
    assert sites_found(client) == set()


def test_the_roles_header_counts_only_from_a_trusted_proxy(client, set_web):
    set_web(trusted_proxies=["10.1.0.0/16"], roles_header="X-Roles")

    def through(peer):
        headers = {"X-Roles": "guest, staff", "X-Forwarded-For": "10.1.0.9"}
        return sites_found(client, headers=headers, environ_base={"REMOTE_ADDR": peer})

    assert through("10.1.2.3") == {"staff"}
    assert through("10.2.0.1") == through("127.0.0.1") == set()


@pytest.mark.parametrize("route", ["/search", "/search.atom", "/api/search", "/api/suggest"])
def test_no_shared_cache_may_keep_a_reply(client, route):
    assert client.get(f"{route}?q=wolverine", headers=bearer("staff")).headers["Cache-Control"] == "private, no-store"
    assert client.get(f"{route}?q=wolverine").cache_control.private
