import os
import pty
import re
import stat
import subprocess
import time

import pytest
import urllib3

from tests.support.admin import PASSWORD, Admin, text_of, with_password
from tests.support.serving import serving
from webui.admin.login.access import ATTEMPTS_PER_MINUTE
from webui.admin.login.credentials import Vault
from webui.admin.login.sessions import COOKIE

ARGUMENTS = {"name": "main", "table": "web", "product": "kibana"}


@pytest.fixture
def visitor(siteseek):
    siteseek.site("https://secret-site.example/")
    return Admin(with_password(siteseek))


def routes(app):
    """Each method of each route under /admin but the login."""
    for rule in app.url_map.iter_rules():
        if rule.rule.startswith("/admin") and rule.rule != "/admin/login":
            address = re.sub(r"<(\w+)>", lambda match: ARGUMENTS.get(match[1], "x"), rule.rule)
            yield from ((method, address) for method in rule.methods - {"OPTIONS"})


def is_in(admin):
    return admin.get("/admin/").request.path == "/admin/"


def test_every_route_refuses_a_visitor_who_is_not_logged_in(visitor, siteseek):
    token = re.search(r'name="csrf_token" value="(.+?)"', visitor.get("/admin/login").text)[1]
    before, found = siteseek.path.read_bytes(), list(routes(visitor.app))
    assert len(found) > 50
    for method, address in found:
        reply = visitor.client.open(address, method=method, data={"csrf_token": token, "start": "https://x.example/"})
        if address == "/admin/api/import":
            assert reply.status_code == 401
        else:
            assert (reply.status_code, reply.location.partition("?")[0]) == (303, "/admin/login"), address
        assert "secret-site" not in reply.text
    assert siteseek.path.read_bytes() == before


def test_every_post_needs_the_token_of_this_login(visitor, siteseek):
    visitor.log_in()
    stranger = re.search(r'name="csrf_token" value="(.+?)"', Admin(siteseek).get("/admin/login").text)[1]
    for address in {address for method, address in routes(visitor.app) if method == "POST"} - {"/admin/api/import"}:
        for data in ({}, {"csrf_token": stranger}):
            reply = visitor.client.post(address, data=data)
            assert reply.status_code == 400 and "Nothing was changed" in reply.text, address
    assert Admin(siteseek).client.post("/admin/login", data={"password": PASSWORD}).status_code == 400


def test_a_wrong_password_is_refused_and_stray_spaces_are_not(visitor):
    assert visitor.log_in("wrong").status_code == 401 and not is_in(visitor)
    visitor.log_in(f" {PASSWORD}\n")
    assert is_in(visitor)
    cookie = visitor.client.get_cookie(COOKIE, path="/admin")
    assert (cookie.http_only, cookie.same_site) == (True, "Lax")
    assert visitor.get("/admin/").headers["Cache-Control"] == "private, no-store"
    assert "Set-Cookie" not in visitor.get("/help").headers


def test_attempts_are_limited_for_each_address(visitor):
    for _ in range(ATTEMPTS_PER_MINUTE):
        assert visitor.log_in("wrong").status_code == 401
    refused = visitor.log_in()
    assert refused.status_code == 429 and "Retry-After" in refused.headers and not is_in(visitor)
    visitor.log_in(environ_base={"REMOTE_ADDR": "192.0.2.7"})
    assert is_in(visitor)


def test_attempts_from_many_addresses_are_limited_but_do_not_lock_out_the_machine_itself(visitor, monkeypatch):
    monkeypatch.setattr("webui.admin.login.access.ALL_ATTEMPTS_PER_MINUTE", 2)
    statuses = [visitor.log_in("wrong", environ_base={"REMOTE_ADDR": f"192.0.2.{n}"}).status_code for n in range(3)]
    assert statuses == [401, 401, 429]
    visitor.log_in()
    assert is_in(visitor)


@pytest.mark.parametrize(
    ("wanted", "reached"),
    [
        ("/admin/insight/?days=7", "/admin/insight/?days=7"),
        ("https://elsewhere.example/admin/", "/admin/"),
        ("//elsewhere.example/admin/", "/admin/"),
        ("/\\elsewhere.example", "/admin/"),
        ("/admin/..//elsewhere.example", "/admin/"),
        ("/admin/%2e%2e/search", "/admin/"),
        ("/admin/?\r\nSet-Cookie: a=b", "/admin/"),
    ],
)
def test_a_login_leads_only_to_admin_pages(visitor, wanted, reached):
    form = visitor.client.get("/admin/login", query_string={"next": wanted})
    assert visitor.press(form, "Log in", {"password": PASSWORD}, follow_redirects=False).location == reached


def test_logging_out_ends_copies_of_the_cookie_too(visitor, siteseek):
    visitor.log_in()
    copy = Admin(siteseek)
    copy.client.set_cookie(COOKIE, visitor.client.get_cookie(COOKIE, path="/admin").value, path="/admin")
    assert is_in(copy)
    visitor.press("/admin/", "Log out")
    assert not is_in(visitor) and not is_in(copy)


def test_a_login_expires(visitor, monkeypatch):
    visitor.log_in()
    later = time.time() + 13 * 3600
    monkeypatch.setattr(time, "time", lambda: later)
    assert not is_in(visitor)


def test_changing_the_password_ends_the_other_logins(visitor, siteseek):
    other = Admin(siteseek)
    visitor.log_in()
    other.log_in()

    def change(present, new, again):
        return visitor.press("/admin/password", "Change the password", {"present": present, "new": new, "again": again})

    assert text_of(change("wrong", "x" * 12, "x" * 12), "#present-error")
    assert "from 12 to" in text_of(change(PASSWORD, "short", "short"), "#new-error")
    assert text_of(change(PASSWORD, "x" * 12, "y" * 12), "#again-error") and is_in(other)
    change(PASSWORD, "x" * 12, "x" * 12)
    assert is_in(visitor) and not is_in(other)
    assert other.log_in().status_code == 401


def test_the_command_sets_a_password_and_ends_every_login(visitor, siteseek):
    visitor.log_in()
    made = siteseek.run("password").stdout.strip()
    assert not is_in(visitor)
    visitor.log_in(made)
    assert is_in(visitor)
    stored = siteseek.folder / "data/admin.json"
    assert made not in stored.read_text() and stat.S_IMODE(stored.stat().st_mode) == 0o600
    with siteseek.spawn("password", "--choose", stdin=subprocess.PIPE) as process:
        process.communicate("\ufeffmy own long password\r\n".encode())
    assert Vault(siteseek.config).accepts("my own long password")


@pytest.mark.parametrize("content", [None, "", '{"format": 2, "password_hash": "", "cookie_key": "k"}'])
def test_without_a_usable_password_nobody_gets_in(visitor, siteseek, content):
    visitor.log_in()
    stored = siteseek.folder / "data/admin.json"
    stored.unlink() if content is None else stored.write_text(content)
    assert "Run siteseek password" in text_of(visitor.get("/admin/"))
    assert visitor.client.post("/admin/login", data={"password": ""}).status_code == 503


def test_the_first_password_is_shown_once_on_a_terminal(siteseek):
    siteseek.tables["engine"]["data"] = "data"
    siteseek.save()

    def start():
        ours, theirs = pty.openpty()
        with siteseek.spawn("serve", "--port", "0", stderr=theirs) as process, os.fdopen(ours) as terminal:
            os.close(theirs)
            urllib3.request("GET", terminal.readline().split()[-1], timeout=60)  # answered once all is printed
            process.terminate()
            return "".join(iter(lambda: _line(terminal), ""))

    password = re.search(r"Admin password: (\S+)", start())[1]
    assert Vault(siteseek.config).accepts(password)
    assert not any(password in path.read_text() for path in (siteseek.folder / "data").iterdir())
    assert re.fullmatch(r"Admin pages: \S+\n", start())


def _line(terminal):
    try:
        return terminal.readline()
    except OSError:  # how Linux says that the other side has closed
        return ""


def test_a_log_is_told_only_where_the_first_password_is(siteseek):
    with serving(siteseek) as process:
        line = process.stderr.readline()
    kept = siteseek.folder / "data/first-admin-password"
    password = kept.read_text().strip()
    assert str(kept) in line and password not in line and stat.S_IMODE(kept.stat().st_mode) == 0o600
    assert Admin(siteseek).log_in(password).request.path == "/admin/" and not kept.exists()


def test_the_pages_can_be_turned_off(visitor, siteseek):
    visitor.log_in()
    siteseek.tables["admin"] = {"enabled": False}
    siteseek.save()
    replies = [visitor.client.open(address, method=method) for method, address in routes(visitor.app)]
    assert {reply.status_code for reply in [*replies, visitor.get("/admin/login")]} == {404}


def test_under_a_path_prefix_every_address_and_the_cookie_keep_it(visitor, siteseek):
    siteseek.tables["web"] = {"public_url": "https://localhost/find"}
    siteseek.save()
    first = visitor.client.get("/find/admin/sites/main/rules")
    assert first.location == "/find/admin/login?next=/find/admin/sites/main/rules"
    token = re.search(r'name="csrf_token" value="(.+?)"', visitor.get(first.location).text)[1]
    reply = visitor.client.post(first.location, data={"csrf_token": token, "password": PASSWORD})
    assert reply.location == "/find/admin/sites/main/rules"
    assert "Path=/find/admin;" in reply.headers["Set-Cookie"] and "Secure" in reply.headers["Set-Cookie"]
    pages = {address for method, address in routes(visitor.app) if method == "GET"} | {"/admin/profiles/default"}
    texts = "".join(visitor.get("/find" + address).text for address in pages)
    own = re.findall(r'(?:href|src|action)="(/.*?)"', texts)
    assert len(own) > 200 and all(address.startswith("/find/") for address in own)
    assert "https://localhost/find/widget.js" in texts
