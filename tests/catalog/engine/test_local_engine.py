"""These start a real engine of their own, from the user's cache. The first ever run downloads it."""

import json
import os
import signal
import socket
import subprocess
import sys
import tempfile
from pathlib import Path
from urllib.parse import urlsplit

import psutil
import pytest

from catalog.engine.client import EngineDown, EngineError
from catalog.engine.connect import connect, ports_in_use
from catalog.engine.local import LocalEngine, software
from catalog.engine.pidfile import PidFile
from catalog.engine.ports import announce_port
from sites.config import load_config, parse_config
from sites.errors import ConfigError, SiteseekError
from sites.settings.engine import EngineSettings
from tests.support.supervised import eventually

pytestmark = pytest.mark.slow


@pytest.fixture
def folder():
    """Under root the engine runs as a user who cannot enter pytest's own folders."""
    with tempfile.TemporaryDirectory(dir="/tmp", prefix="siteseek é ") as name:
        Path(name).chmod(0o755)
        yield Path(name)
        LocalEngine(EngineSettings(data=Path(name, "data"))).stop()


def command(folder, *args):
    return subprocess.Popen(
        [sys.executable, "-m", "siteseek", "engine", *args],
        cwd=folder,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        umask=0o077,
    )


def test_two_starts_at_once_give_one_engine_that_is_found_again_after_a_crash(folder):
    (folder / "siteseek.toml").write_text('[engine]\ndata = "data"\nheap = "512m"\n')
    config = load_config(folder / "siteseek.toml")
    local, engine = LocalEngine(config.engine), connect(config.engine, start=False)
    with pytest.raises(EngineDown, match="siteseek engine start"):
        engine.request("GET", "/")

    # Reading to the end shows that the engine holds neither pipe.
    first, second = (start.communicate() for start in [command(folder, "start"), command(folder, "start")])
    assert first[0] == second[0] == f"{local.login().within(local.url())}\n", (first, second)
    assert (first[1] + second[1]).count("Starting") == 1
    assert json.loads(command(folder, "status", "--json").communicate()[0])["state"] == "running"

    process = psutil.Process(local.pid())
    listening = [each.laddr for each in process.net_connections() if each.status == psutil.CONN_LISTEN]
    assert all(address.ip.endswith("127.0.0.1") for address in listening) and process.uids().real != 0
    assert len(listening) == 1 and {address.port for address in listening} <= ports_in_use(config.engine)
    with pytest.raises(EngineError, match="index_not_found"):
        engine.request("PUT", "/siteseek-store-removed/_doc/1", {"text": "late"})
    engine.request("PUT", "/notes/_doc/1", {"text": "kept"})

    old_url, old_login = local.url(), local.login()
    process.send_signal(signal.SIGKILL)
    eventually(lambda: not local.pid())
    with pytest.raises(EngineDown):
        engine.request("GET", "/")
    with socket.create_server(("127.0.0.1", urlsplit(old_url).port)):  # a stranger has taken its port
        assert local.start() != old_url and local.login() == old_login
        assert engine.request("GET", "/notes/_doc/1")["_source"] == {"text": "kept"}

    assert "Stopped" in command(folder, "stop").communicate()[1]
    status = command(folder, "status")
    assert "stopped" in status.communicate()[0] and status.returncode == 1


def test_an_engine_that_dies_gives_its_cause(folder):
    with pytest.raises(SiteseekError, match=r"(?s)ended while it started.*Too small maximum heap.*engine\.heap"):
        connect(EngineSettings(data=folder / "data", heap="1m"))


def test_an_unfinished_installation_is_not_used_and_a_failed_download_is_explained(folder, web, monkeypatch):
    monkeypatch.setenv("SITESEEK_CACHE", str(folder / "cache"))
    java = folder / "cache" / f"opensearch-{software.VERSION}" / software.JAVA
    java.parent.mkdir(parents=True)
    java.touch()
    with pytest.raises(SiteseekError, match=r"(?s)could not be installed.*engine\.mirror"):
        connect(EngineSettings(data=folder / "data", mirror=f"{web.url}/forge"))
    assert any("repodata" in path for path in web.paths()) and not java.exists()


def test_a_data_folder_that_cannot_be_used_is_named(folder):
    (folder / "file").touch()
    with pytest.raises(SiteseekError, match=r"engine\.data"):
        connect(EngineSettings(data=folder / "file"))


@pytest.mark.skipif(os.geteuid() != 0, reason="only root lends the engine to another user")
def test_root_is_told_of_a_folder_that_the_engines_user_cannot_enter(folder):
    folder.chmod(0o700)
    with pytest.raises(ConfigError, match="cannot enter"):
        connect(EngineSettings(data=folder / "data"))


@pytest.mark.skipif(os.geteuid() != 0, reason="only root could take them")
def test_root_leaves_another_users_indices_alone(folder):
    (folder / "data" / "engine").mkdir(parents=True)
    os.chown(folder / "data" / "engine", 4321, 4321)
    with pytest.raises(ConfigError, match="belongs to the user with the id 4321"):
        connect(EngineSettings(data=folder / "data"))
    assert not any((folder / "data" / "engine").iterdir())


def test_each_configuration_has_a_data_folder_of_its_own(tmp_path):
    paths = [tmp_path / "siteseek.toml", tmp_path / "other.toml", tmp_path / "other" / "siteseek.toml"]
    assert len({parse_config("", path).engine.data for path in paths}) == 3
    assert parse_config('[engine]\nheap = "2g"', paths[0]).engine.data == parse_config("", paths[0]).engine.data


def test_a_stale_pid_file_is_not_believed(tmp_path):
    (tmp_path / "pid").write_text(str(os.getpid()))
    assert PidFile(tmp_path / "pid").pid() is None and not PidFile(tmp_path / "pid").stop(1)


def test_a_port_counts_as_ours_only_while_it_is_announced(tmp_path, monkeypatch):
    monkeypatch.setenv("SITESEEK_CACHE", str(tmp_path))
    config = parse_config('[engine]\nurl = "http://127.0.0.1:9201"', tmp_path / "siteseek.toml")
    with announce_port(6801):
        assert ports_in_use(config.engine) == {9201, 6801}
    assert ports_in_use(config.engine) == {9201}
