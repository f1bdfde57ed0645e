import socket

import urllib3

from tests.support.serving import refusing_url, serving


def test_serve_answers_on_loopback_and_ends_on_sigterm(owner):
    with serving(owner) as process:
        assert urllib3.request("GET", f"{process.url}/healthz").json() == {"status": "ok"}
        assert urllib3.request("GET", f"{process.url}/api/search?q=tapir").json()["total"] == 1
        process.terminate()
        assert process.wait() == 0
        assert [line.partition(":")[0] for line in process.stderr] == ["Admin pages"]


def test_serve_starts_while_the_engine_is_down_and_recovers(owner):
    with refusing_url() as url:
        owner.tables["engine"]["url"] = url
        owner.save()
        with serving(owner) as process:
            assert urllib3.request("GET", f"{process.url}/healthz", retries=False).status == 503
            owner.tables["engine"]["url"] = owner.engine.url
            owner.save()
            assert urllib3.request("GET", f"{process.url}/healthz").status == 200


def test_a_busy_port_gives_the_next_step(owner):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        done = owner.run("serve", "--port", str(port))
    assert done.returncode == 1
    assert done.stderr.startswith(f"Port {port} is in use.") and "--port" in done.stderr


def test_an_edit_applies_at_once_and_a_broken_one_is_logged_once(client, owner, caplog):
    def status():
        return client.get("/api/search?q=x&site=added").status_code

    assert status() == 404
    owner.site("https://added.example/", "added")
    assert status() == 200
    for text in ("", "[sites.added"):
        owner.path.write_text(text)
        assert (status(), status()) == (200, 200)
    assert caplog.text.count("not valid TOML") == 1
    owner.path.unlink()
    assert status() == 200
    del owner.tables["sites"]["added"]
    owner.save()
    assert status() == 404
