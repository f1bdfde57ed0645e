"""The steps of a login, as `siteseek check` tries them."""

import contextlib
from urllib.parse import parse_qsl

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scrapy.http import Response as Reply

from crawlers.login import try_login
from crawlers.login.forms import Page
from sites.errors import SiteseekError
from sites.site import Site
from tests.support.members import FORM, PASSWORD, MembersSite
from tests.support.web import Response, moved, page

pytestmark = pytest.mark.slow


@pytest.fixture
def members(monkeypatch):
    monkeypatch.setenv("TEST_PASSWORD", PASSWORD)
    with contextlib.closing(MembersSite()) as web:
        web["/"] = page("Welcome")
        yield web


def attempt(web, start=None, **login):
    return try_login(Site(start=[start or web.url], roles=["staff"], login=web.settings["login"] | login))


def failure(web, **login):
    with pytest.raises(SiteseekError) as raised:
        attempt(web, **login)
    assert PASSWORD not in str(raised.value)
    return str(raised.value)


def test_the_right_form_among_several(members):
    search = '<form action="/search"><input name="user"></form>'
    register = FORM.replace("/session", "/register").replace("<button", '<input type="password" name="again"><button')
    members.form = search + register + FORM
    assert "opens with the login, and not without" in attempt(members)[-1]
    assert members.logins == 1


def test_a_members_page_may_stand_for_the_login_page(members):
    assert attempt(members, url=members.url + "/")[0].endswith("/login.")


def test_each_failure_names_its_step(members, monkeypatch):
    members.public.add("/gone")
    assert "fetching the login page" in failure(members, url=members.url + "/gone")
    assert "The page has: user, password" in failure(members, secrets={"pass": "TEST_PASSWORD"})
    assert 'no field "name"' in failure(members, fields={"name": "crawler"})
    assert "TEST_OTHER is not set" in failure(members, secrets={"password": "TEST_OTHER"})
    monkeypatch.setenv("TEST_PASSWORD", "wrong")
    assert "Sent it to" in (message := failure(members)) and "refused" in message and "TEST_PASSWORD" in message
    members.public.add("/")
    assert "showed the form again" in failure(members)


def test_secrets_follow_no_action_or_redirect_to_another_origin(members, web):
    members.form = FORM.replace("/session", web.url + "/take")
    assert "login.origins" in failure(members)
    members.form = FORM.replace("/session", "/forward")
    members.public.add("/forward")
    members["/forward"] = moved(web.url + "/take", 307)
    assert "login.origins" in failure(members)
    assert not web.seen
    members["/forward"] = moved(web.url + "/take", 302)
    failure(members, headers={"X-Key": "TEST_PASSWORD"})
    assert [(seen.body, seen.headers["X-Key"], seen.headers["Cookie"]) for seen in web.seen] == [(b"", None, None)]


def test_a_listed_origin_shares_the_login(members, web):
    web["/"] = lambda seen: page("Welcome") if "sid=" in (seen.headers["Cookie"] or "") else Response(b"", 401)
    assert "only if login.origins lists it" in failure(members, start=web.url)
    assert "opens with the login" in attempt(members, start=web.url, origins=[web.url])[-1]


def test_a_form_is_sent_as_a_browser_would_but_never_in_the_url(members):
    members.public.add("/in/here")
    members.form = """<base href="/in/"><table><form action="here" id="f"><tr><td>
        <input type=hidden name=state value="a&amp;b ü"><input name=user value=guest><button name=help>?</button>
        <input type=PASSWORD name=password><input type=checkbox name=stay checked><input type=checkbox name=no>
        <select name=realm><option>x<option value=y selected>Y</select><input name=off disabled>
        <input type=submit name=go value=Go><input type=submit name=cancel></table></form>
        <form><input name=q></form><input type=hidden name=far value=1 form=f>"""
    failure(members)
    (sent,) = (seen for seen in members.seen if seen.path.startswith("/in/here"))
    expected = {"state": "a&b ü", "stay": "on", "realm": "y", "far": "1", "go": "Go", "user": "crawler"}
    assert dict(parse_qsl(sent.body.decode(), keep_blank_values=True)) == expected | {"password": PASSWORD}
    assert (sent.method, sent.headers["Origin"]) == ("POST", members.url)


PIECES = "<form| action| action=//[| form=f| id=f|>|</form>"
PIECES += "|<input| name=a| name| type| type=password| value|<select|<option|<base href"


@given(st.lists(st.sampled_from(PIECES.split("|")), max_size=30))
def test_any_markup_gives_forms_that_can_be_sent(pieces):
    for form in Page(Reply("http://127.0.0.1/", body="".join(pieces).encode())).forms:
        assert all(name and isinstance(value, str) for name, value in form.filled({"user": "crawler"}))
