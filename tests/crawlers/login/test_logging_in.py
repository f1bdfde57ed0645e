"""Crawls behind a login. All sites share one crawl."""

import base64
import contextlib
import json
from types import SimpleNamespace

import pytest

from catalog.index.store import Store
from pipelines.explain.why import why
from tests.support.installation import Installation
from tests.support.members import FORM, PASSWORD, MembersSite, crawl_all, numbered
from tests.support.web import Response, WebSite, anchors, moved, page

TOKEN = "token-0123456789abcdef"
BASIC = "Basic " + base64.b64encode(f"crawler:{PASSWORD}".encode()).decode()
DENIALS = ["redirect", "form", 401, 403]
STATIC = {
    "basic": ({"basic": {"user": "crawler", "password_env": "TEST_PASSWORD"}}, "Authorization", BASIC),
    "header": ({"headers": {"X-Key": "TEST_TOKEN"}}, "X-Key", TOKEN),
    "cookie": ({"cookies": {"key": "TEST_TOKEN"}}, "Cookie", f"key={TOKEN}"),
}


def guarded(name, value, response):
    return lambda seen: response if seen.headers[name] == value else Response(b"no", 401)


def expiring(denial):
    web = MembersSite(denial, lifetime=25)
    web.add(numbered(60))
    return web


def with_box_everywhere():
    web = expiring("form")
    web.update({path: page(response.body.decode() + FORM, path) for path, response in web.items()})
    return web


def tricky():
    web = MembersSite()
    change = '<form method="post"><input name="user"><input type="password" name="password">'
    change += '<input type="password" name="new"></form>'
    web.add(
        {
            "/password.html": "Choose a new one " + change,
            "/box.html": "A long article. " * 40 + FORM,
            "/admin.html": moved("/login", 302),
            "/exits.html": '<a href="/x?7">Sign out</a> <a href="/user/logout">Leave</a> <a href="#">Log out</a>',
            "/bye.html": moved("/index.php?action=logout", 302),
            "/how-to-log-out.html": "Help",
            "/login": "",
            **{f"/forbidden{number}": Response(b"no", 403) for number in range(10)},
        }
    )
    return web


def with_static_login(kind, other):
    web, (_, name, value) = WebSite(), STATIC[kind]
    web.add({"/a.html": "wolverine", "/away": moved(other.url + "/"), "/echo.html": f"You sent {value}"})
    web.update({path: guarded(name, value, response) for path, response in web.items()})
    web["/robots.txt"] = moved(other.url + "/robots.txt")
    return web


def public_start():
    web = WebSite()
    web.add({"/news.html": "Open to all", "/members.html": Response(b"no", 401)})
    return web


@pytest.fixture(scope="module")
def crawled(tmp_path_factory, module_engine):
    owner = Installation(tmp_path_factory.mktemp("owner"), module_engine)
    owner.env |= {"TEST_PASSWORD": PASSWORD, "TEST_TOKEN": TOKEN + "\n", "SITESEEK_LOG_LEVEL": "debug"}
    other = WebSite()
    other["/"] = page("Another port")
    webs = {f"expiring-{denial}": expiring(denial) for denial in DENIALS}
    webs |= {"tricky": tricky(), "expiring-box": with_box_everywhere()}
    webs |= {"revoked": expiring("form"), "two-ports": expiring("form")}
    webs["revoked"]["/5.html"] = lambda seen: setattr(webs["revoked"], "accepts", False) or page("last")
    for name, web in webs.items():
        owner.site([web.url + "/", *([other.url + "/"] if name == "two-ports" else [])], name, **web.settings)
    for kind, (login, _, _) in STATIC.items():
        webs[kind] = with_static_login(kind, other)
        owner.site([webs[kind].url + "/", other.url + "/"], kind, login=login, roles=["staff"])
    webs |= {"useless": public_start(), "unset": public_start()}
    owner.site(webs["useless"], "useless", login=STATIC["header"][0], roles=["staff"])
    owner.site(webs["unset"], "unset", login={"headers": {"X-Key": "TEST_NOT_SET"}}, roles=["staff"])
    with contextlib.ExitStack() as stack:
        for web in (other, *webs.values()):
            stack.callback(web.close)
        done = owner.run("crawl", "--json")
        reports = {report["site"]: report for report in json.loads(done.stdout)}
        yield SimpleNamespace(owner=owner, webs=webs, other=other, reports=reports, output=done.stdout + done.stderr)


def explain(crawled, name, path):
    return why(crawled.owner.engine, crawled.owner.config, crawled.webs[name].url + path, name)


@pytest.mark.parametrize("denial", [*DENIALS, "box"])
def test_an_expired_login_is_renewed_once_for_all_requests(crawled, denial):
    web = crawled.webs[name := f"expiring-{denial}"]
    assert crawled.owner.paths(web, name) == set(web), crawled.reports[name]
    assert 3 <= web.logins <= 4


def test_forbidden_pages_and_other_password_forms_are_no_expiry(crawled):
    web = crawled.webs["tricky"]
    pages = {"/", "/password.html", "/box.html", "/exits.html", "/how-to-log-out.html"}
    assert crawled.owner.paths(web, "tricky") == pages
    assert web.logins == 1
    assert "403" in explain(crawled, "tricky", "/forbidden3").detail
    assert "login form" in explain(crawled, "tricky", "/login").detail


def test_logout_links_are_never_requested_even_from_an_unchanged_page(crawled):
    web = crawled.webs["tricky"]
    assert crawled.owner.crawl(name="tricky")["state"] == "unchanged"
    assert "/exits.html" in web.paths(304)
    for path in ("/x?7", "/user/logout", "/index.php?action=logout"):
        answer = explain(crawled, "tricky", path)
        assert path not in web.paths()
        assert answer.outcome == "excluded" and "logout link" in answer.detail


@pytest.mark.parametrize("kind", STATIC)
def test_basic_authentication_a_header_or_a_cookie(crawled, kind):
    assert {"/", "/a.html", "/echo.html"} <= crawled.owner.paths(crawled.webs[kind], kind)


def test_no_credential_reaches_another_port(crawled):
    assert {"/", "/robots.txt"} <= set(crawled.other.paths())
    assert not [seen.path for seen in crawled.other.seen if {"Authorization", "X-Key", "Cookie"} & set(seen.headers)]


def test_no_secret_reaches_the_log_or_the_engine(crawled):
    engine = crawled.owner.engine
    for name in crawled.webs:
        Store(engine, name).ensure()
        Store(engine, name).refresh()
    everything = json.dumps(engine.request("POST", f"/{engine.prefix}-*/_search", {"size": 5000}))
    assert "You sent" in everything and "DEBUG" in crawled.output
    for secret in (PASSWORD, TOKEN, BASIC.split()[1]):
        assert secret not in everything + crawled.output


@pytest.mark.parametrize(
    ("name", "cause"),
    [("revoked", "showed the form again"), ("useless", "/members.html answers 401"), ("unset", "TEST_NOT_SET")],
)
def test_a_login_that_is_refused_fails_the_run(crawled, name, cause):
    report = crawled.reports[name]
    assert (report["state"], report["pages"]) == ("failed", 0) and cause in report["detail"]


def test_a_refused_password_is_not_tried_again(crawled):
    posts = [seen.status for seen in crawled.webs["revoked"].seen if seen.method == "POST"]
    assert posts.count(200) == 1


def test_a_refused_login_leaves_the_index(siteseek):
    with contextlib.closing(MembersSite()) as web:
        web["/"] = page("wolverine " + anchors("/"))
        siteseek.site(web, **web.settings)
        siteseek.env["TEST_PASSWORD"] = PASSWORD
        assert crawl_all(siteseek)["main"]["state"] == "published"
        siteseek.env["TEST_PASSWORD"] = "wrong"
        assert crawl_all(siteseek)["main"]["state"] == "failed"
        assert siteseek.find("wolverine", web) == ["/"]
