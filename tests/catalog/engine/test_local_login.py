"""One engine of their own. It begins as an earlier release left it: running, with an index and no login."""

import contextlib
import json
import os
import stat
import subprocess
import tempfile
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import urlsplit

import psutil
import pytest
import urllib3

from catalog.engine.client import EngineDown, EngineError
from catalog.engine.connect import connect
from catalog.engine.local import LocalEngine, account, options, software
from catalog.engine.local.login import LoggedIn, Login
from catalog.engine.pidfile import PidFile
from catalog.history.runs import get_run, recent_runs
from crawlers.jobs import queueing
from sites.errors import SiteseekError
from sites.settings.engine import EngineSettings
from tests.support.engines import engine_at
from tests.support.installation import Installation
from tests.support.supervised import Up, eventually, unused_port
from tests.support.web import Response

pytestmark = pytest.mark.slow

HEAP = "512m"


def start_without_login(local):
    programs, folder, port = software.installed(local.settings.mirror, print), local.folder, unused_port()
    parts = [folder / name for name in ("config", "tmp", "indices", "logs")]
    for part in parts:
        part.mkdir(parents=True)
    options.write_config(folder, port, Login("unused"))
    settings = json.loads((config := folder / "config/opensearch.yml").read_text())
    for key in ("http.type", "transport.type", "siteseek.login_digest"):
        del settings[key]
    config.write_text(json.dumps(settings, indent=2))
    for part in parts:
        account.hand_over(part)
    command, quiet = options.command(programs, programs / software.HOME, folder, HEAP), subprocess.DEVNULL
    process = PidFile(folder / "pid").spawn(command, stdout=quiet, stderr=quiet, **account.process_options())
    engine = engine_at(f"http://127.0.0.1:{port}")

    def written():
        with contextlib.suppress(EngineError):
            return engine.request("PUT", "/notes/_doc/1", {"text": "kept"})

    eventually(written)
    (folder / "port").write_text(str(port))
    (folder / "ready").touch()
    return process, engine


@pytest.fixture
def folder():
    with passable_folder() as path:
        yield path


@contextlib.contextmanager
def passable_folder():
    """Under root the engine runs as a user who cannot enter pytest's own folders."""
    with tempfile.TemporaryDirectory(dir="/tmp", prefix="siteseek-login-") as name:
        Path(name).chmod(0o755)
        try:
            yield Path(name)
        finally:
            LocalEngine(EngineSettings(data=Path(name, "data"))).stop()


@pytest.fixture(scope="module")
def upgraded():
    with passable_folder() as folder:
        local = LocalEngine(EngineSettings(data=folder / "data", heap=HEAP))
        process, old = start_without_login(local)
        owner = Installation(folder, old)
        owner.tables["engine"] = {"data": "data", "heap": HEAP}
        owner.save()
        owner.engine = connect(local.settings, start=False)
        before = {name: owner.run(*name.split()) for name in ("check", "engine status")}
        start = owner.run("engine", "start")
        assert start.returncode == 0, start.stderr
        yield SimpleNamespace(local=local, owner=owner, before=before, start=start, old=old, process=process)


def test_an_open_engine_is_reported_and_then_taken_over_with_its_indices(upgraded):
    check, status = upgraded.before.values()
    assert check.returncode == 1 and "without this data folder's login" in check.stdout
    assert status.returncode == 1 and "needs a restart" in status.stdout
    assert upgraded.process.poll() is not None and upgraded.local.url() == upgraded.old.url
    for engine in (upgraded.owner.engine, engine_at(upgraded.start.stdout.strip())):
        assert engine.request("GET", "/notes/_doc/1")["_source"] == {"text": "kept"}
    with pytest.raises(EngineError, match=r"401.*password_env"):
        upgraded.old.request("GET", "/notes/_doc/1")


@pytest.mark.parametrize("authorization", [None, "Basic ", "Basic !", f"Basic {Login('wrong').token}", "Bearer x"])
def test_without_the_login_every_request_gets_401_and_no_browser_is_asked_for_it(upgraded, authorization):
    headers = {"Authorization": authorization} if authorization else {}
    requests = ["GET /", "HEAD /notes", "GET /notes/_search", "DELETE /notes", "OPTIONS /notes", "PUT /_cat/indices"]
    for request in [*requests, "GET /favicon.ico", "GET /_no/such/route/at/all", "GET /?pretty=maybe"]:
        method, path = request.split()
        reply = urllib3.request(method, upgraded.local.url() + path, headers=headers)
        assert reply.status == 401 and "WWW-Authenticate" not in reply.headers, request
    assert upgraded.owner.engine.request("GET", "/notes/_doc/1")["found"]


def test_it_listens_on_one_port_and_only_the_owner_reads_the_password(upgraded):
    local = upgraded.local
    sockets = psutil.Process(local.pid()).net_connections()
    assert [each.laddr.port for each in sockets if each.status == psutil.CONN_LISTEN] == [urlsplit(local.url()).port]
    facts = local.password_file.stat()
    assert (stat.S_IMODE(facts.st_mode), facts.st_uid) == (0o600, os.geteuid())


def test_garbage_in_the_heap_does_not_count_towards_refusing_requests(upgraded):
    (node,) = upgraded.owner.engine.request("GET", "/_nodes/stats/breaker,jvm")["nodes"].values()
    assert node["breakers"]["parent"]["estimated_size_in_bytes"] < node["jvm"]["mem"]["heap_used_in_bytes"] / 10


def test_each_data_folder_has_its_own_password_and_keeps_it(tmp_path):
    one, other = (Login.read_or_make(tmp_path / name) for name in ("one", "other"))
    assert one != other and one.password not in repr(one)
    (tmp_path / "one").write_text(f"\ufeff{one.password}\r\n", "utf-8")
    (tmp_path / "one").chmod(0o644)
    assert Login.read_or_make(tmp_path / "one") == one and stat.S_IMODE((tmp_path / "one").stat().st_mode) == 0o600


def test_a_program_on_another_port_gets_no_login_even_if_it_relays_the_proof(upgraded, web):
    def relay(seen):
        challenge = {"Siteseek-Challenge": seen.headers["Siteseek-Challenge"]}
        proofs.append(urllib3.request("HEAD", upgraded.local.url(), headers=challenge).headers["Siteseek-Proof"])
        return Response(b"", 401, {"Siteseek-Proof": proofs[-1]})

    proofs = []
    for web.fallback in (relay, Response(b"{}", 200)):
        with pytest.raises(EngineDown):
            LoggedIn(web.url, upgraded.local.login(), upgraded.local.settings).request("GET", "/")
    assert proofs and len(web.seen) == 2 and not any(seen.headers["Authorization"] for seen in web.seen)


def test_commands_and_jobs_get_in_and_the_password_is_written_nowhere_else(upgraded, web):
    owner, login, shown = upgraded.owner, upgraded.local.login(), []

    def page_that_lists_processes(seen):
        for process in (*psutil.Process().children(recursive=True), psutil.Process(upgraded.local.pid())):
            with contextlib.suppress(psutil.Error):
                shown.extend(process.cmdline())
        return Response(b"<title>Otters</title><p>Otters hold hands.", 200, {"Content-Type": "text/html"})

    web["/"] = page_that_lists_processes
    for name in ("main", "second"):  # two, so that one is crawled in a child process
        owner.site(web, name, schedule="never")
    owner.env["SITESEEK_LOG_LEVEL"] = "debug"
    crawl = owner.run("crawl")
    assert crawl.returncode == 0 and owner.urls("main") == owner.urls("second") == {f"{web.url}/"}, crawl.stderr
    with Up(owner) as up:
        up.wait_for("Search page")
        run = queueing.start_crawl(owner.engine, owner.config, "main", full=True)
        assert eventually(lambda: (latest := get_run(owner.engine, run.id)).done and latest).state == "unchanged"
    assert any(argument.startswith("engine=") for argument in shown)

    shown += [crawl.stdout, crawl.stderr, upgraded.start.stderr, owner.run("engine", "status").stdout]
    shown += [str(recent_runs(owner.engine)), str(owner.engine.request("GET", "/_nodes"))]
    files = [path for path in owner.folder.rglob("*") if path.is_file() and path != upgraded.local.password_file]
    shown += [path.read_bytes().decode("latin-1") for path in files if "indices" not in path.parts]
    assert not any(login.password in text or login.token in text for text in shown)


def test_an_engine_that_lacks_the_module_does_not_start(folder, monkeypatch):
    monkeypatch.setattr(software, "home_with_login", lambda programs: programs / software.HOME)
    local = LocalEngine(EngineSettings(data=folder / "data", heap=HEAP))
    with pytest.raises(SiteseekError, match=r"ended while it started.*siteseek"):
        local.start()
    assert not (local.log.parent / "http.ports").exists()
