import contextlib
import http.client
import io
from urllib.parse import urlsplit

import pytest

from tests.conftest import scratch_engine
from tests.support.address_range import AddressRange, home_page
from tests.support.admin import text_of
from tests.support.installation import Installation
from tests.support.serving import entry, publish, serving
from tests.support.supervised import eventually
from webui.admin.login.sessions import COOKIE
from webui.serving.server import MAX_BODY_BYTES

TOKEN = "a-token-for-the-tests"
HOME = "https://example.org/"


@pytest.fixture
def published(admin, siteseek):
    siteseek.site(HOME)
    publish(siteseek.engine, "main", [entry(HOME, "Home", "The quokka smiles.")], ["staff"])


def upload(admin, content, **fields):
    return admin.press("/admin/import", "Import", {"catalog": (io.BytesIO(content), "main.catalog"), **fields})


def test_a_download_can_be_uploaded_and_keeps_its_roles(admin, siteseek, published):
    content = admin.get("/admin/sites/main/export").data
    assert "Nothing was imported" in text_of(upload(admin, content[:-9], name="copy"), "#catalog-error")
    assert text_of(upload(admin, content, name="*"), "#name-error") and list(siteseek.config.sites) == ["main"]
    done = upload(admin, content, name="copy")
    assert text_of(done, ".subhead .pill") == "Published" and "Crawl now" not in done.text
    assert siteseek.urls("copy") == {HOME} and admin.get("/api/search?q=quokka&site=copy").status_code == 404
    for part in ("", "generations", "report", "rules", "tuning", "settings"):
        assert admin.get(f"/admin/sites/copy/{part}").status_code == 200


def test_the_route_for_machines_takes_the_token_and_nothing_else(admin, published, monkeypatch):
    content = admin.get("/admin/sites/main/export").data

    def send(token, body=content):
        return admin.client.post("/admin/api/import", data=body, headers={"Authorization": f"Bearer {token}"})

    monkeypatch.setenv("SITESEEK_IMPORT_TOKEN", "")
    assert send("").status_code == 401
    monkeypatch.setenv("SITESEEK_IMPORT_TOKEN", TOKEN)
    assert [send(wrong).status_code for wrong in ("", TOKEN + "x", "é")] == [401] * 3
    assert send(TOKEN, b"junk").status_code == 400 and "Nothing was imported" in send(TOKEN, b"junk").json["error"]
    assert send(TOKEN).json["pages"] == 1


def test_export_sends_a_site_to_a_running_server(siteseek, published, tmp_path, engine_url):
    (tmp_path / "remote").mkdir()
    with scratch_engine(engine_url) as engine:
        remote = Installation(tmp_path / "remote", engine)
        remote.env["SITESEEK_IMPORT_TOKEN"] = siteseek.env["SITESEEK_IMPORT_TOKEN"] = TOKEN
        with serving(remote) as server:
            done = siteseek.run("export", "main", "--to", server.url)
        assert done.returncode == 0, done.stderr
        assert remote.urls() == {HOME} and remote.config.sites["main"].imported


def test_only_the_owner_may_send_a_large_body_and_only_as_a_catalog(admin, siteseek):
    siteseek.env["SITESEEK_IMPORT_TOKEN"] = TOKEN
    bearer = {"Authorization": f"Bearer {TOKEN}"}
    cookie = {"Cookie": f"{COOKIE}={admin.client.get_cookie(COOKIE, path='/admin').value}"}
    with serving(siteseek) as server:

        def status(path, headers, body=None):
            """Without a body, the answer can only come from a server that does not wait for one."""
            with contextlib.closing(http.client.HTTPConnection(urlsplit(server.url).netloc, timeout=60)) as connection:
                connection.request("POST", path, body, headers | {"Content-Length": str(MAX_BODY_BYTES + 1)})
                return connection.getresponse().status

        assert status("/admin/api/import", {"Authorization": "Bearer wrong"}) == 401
        assert status("/admin/import", {"Cookie": f"{COOKIE}=forged"}) == 401
        assert status("/session", bearer | cookie) == 413
        junk = bytes(MAX_BODY_BYTES + 1)
        assert status("/admin/api/import", bearer, junk) == status("/admin/import", cookie, junk) == 400


@pytest.fixture
def servers():
    replies = {
        "127.0.8.2": home_page("Wiki &lt;script&gt;"),
        "127.0.8.5": home_page("Printers"),
        "127.0.8.6": home_page("No", status="403 Forbidden"),
    }
    with contextlib.closing(AddressRange(replies)) as servers:
        yield servers


def scanned(admin, servers):
    admin.press("/admin/discovery", "Scan", {"range": "127.0.8.0/29", "ports": str(servers.port)})
    return eventually(lambda: "data-live" not in (reply := admin.get("/admin/discovery")).text and reply)


def test_discovered_servers_become_sites(admin, siteseek, servers):
    found = scanned(admin, servers)
    assert text_of(found, "td bdi") == "Wiki <script> Printers No" and len(servers.requests) == 3
    assert "Added 2 sites" in text_of(admin.press(found, "Add the ticked servers"))
    starts = [site.start for site in siteseek.config.sites.values()]
    assert starts == [[f"http://127.0.8.{n}:{servers.port}/"] for n in (2, 5)]


def test_discovered_servers_become_one_site(admin, siteseek, servers):
    found = scanned(admin, servers)
    assert text_of(admin.press(found, "Add the ticked servers", {"one_site": "a b"}), "#one_site-error")
    admin.press(found, "Add the ticked servers", {"one_site": "intranet"})
    assert len(siteseek.config.sites["intranet"].start) == 2


def test_a_range_outside_loopback_is_scanned_only_once_that_very_range_is_confirmed(admin, monkeypatch):
    plans = []
    monkeypatch.setattr("webui.admin.scan.discover", lambda plan, **_: plans.append(plan) or [])
    assert "a /16" in text_of(admin.press("/admin/discovery", "Scan", {"range": "127.0.0.0/8"}), "#range-error")
    asked = admin.press("/admin/discovery", "Scan", {"range": "192.0.2.0/30"})
    yes = {"confirmed": text_of(asked, ".consent").partition(" Tick")[0]}
    admin.press(asked, "Scan")
    admin.press(asked, "Scan", yes | {"range": "198.51.100.0/30"})
    assert "data-live" not in admin.get("/admin/discovery").text and plans == []
    admin.press(asked, "Scan", yes)
    assert [str(plan.first) for plan in eventually(lambda: plans)] == ["192.0.2.0"]
