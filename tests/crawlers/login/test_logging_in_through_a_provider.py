"""An intranet behind a real OpenID provider, whose login has three pages."""

import contextlib
import json
from types import SimpleNamespace

import pytest

from crawlers.login import try_login
from sites.errors import SiteseekError
from sites.site import Site
from tests.support import oidc
from tests.support.installation import Installation
from tests.support.members import PASSWORD, numbered
from tests.support.web import WebSite, anchors, page


@pytest.fixture(scope="module")
def provider():
    with oidc.provider() as provider:
        yield provider


@pytest.fixture(scope="module")
def crawled(provider, tmp_path_factory, module_engine):
    owner = Installation(tmp_path_factory.mktemp("owner"), module_engine)
    owner.env |= {"TEST_PASSWORD": PASSWORD, "SITESEEK_LOG_LEVEL": "debug"}
    with contextlib.closing(oidc.Intranet(provider, lifetime=25)) as web, contextlib.closing(WebSite()) as other:
        web.add(numbered(35))
        other["/"] = page("Another port " + anchors("/"))
        owner.site([web.url + "/", other.url + "/"], **web.settings)
        done = owner.run("crawl", "--json")
        (report,) = json.loads(done.stdout)
        yield SimpleNamespace(owner=owner, web=web, other=other, report=report, output=done.stdout + done.stderr)


def test_every_page_is_crawled_though_the_session_expires(crawled):
    assert crawled.owner.paths(crawled.web) == {*crawled.web, crawled.other.url + "/"}, crawled.report
    assert len(crawled.web.sessions) == 2


def test_no_secret_is_logged_and_no_cookie_reaches_another_port(crawled):
    assert "DEBUG" in crawled.output and PASSWORD not in crawled.output
    assert crawled.other.seen and not any(seen.headers["Cookie"] for seen in crawled.other.seen)


def test_a_refresh_logs_in_too(crawled):
    crawled.web["/3.html"] = page("wolverine")
    (answer,) = crawled.owner.json("refresh", crawled.web.url + "/3.html")
    assert answer["outcome"] == "indexed" and crawled.owner.find("wolverine", crawled.web) == ["/3.html"]


def test_check_lists_the_steps(crawled):
    (check,) = (each for each in crawled.owner.json("check") if each["name"] == "main: login")
    assert check["level"] == "ok", check
    for step in ('username and pressed "Next"', 'password and pressed "Sign in"', 'pressed "Allow"', "and not without"):
        assert step in check["detail"]


def failure(web, **login):
    with pytest.raises(SiteseekError) as raised:
        try_login(Site(start=[web.url], roles=["staff"], login=web.settings["login"] | login))
    return str(raised.value)


def test_a_wrong_password_is_tried_once_and_the_provider_is_quoted(crawled, provider, monkeypatch):
    monkeypatch.setenv("TEST_PASSWORD", "not-the-password")
    message = failure(crawled.web, fields={"username": "clerk"})
    assert "Wrong name or password." in message and "TEST_PASSWORD" in message
    assert provider.attempts.count("clerk") == 1


def test_a_provider_that_is_not_named_gets_nothing(crawled, provider, monkeypatch):
    monkeypatch.setenv("TEST_PASSWORD", PASSWORD)
    message = failure(crawled.web, origins=[], fields={"username": "recruiter"})
    assert provider.url in message and "login.origins" in message
    assert "recruiter" not in provider.attempts
