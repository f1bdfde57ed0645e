"""An authority as plain `openssl req -x509` makes it has no key usage, which Python demands from 3.13 on."""

import asyncio
import contextlib
import socket
import ssl
import subprocess
import urllib.request

import pytest

from catalog.engine.client import EngineError
from catalog.engine.connect import connect
from crawlers.crew.board import Board, BoardError
from sites.settings.engine import EngineSettings
from sites.settings.valkey import ValkeySettings
from sites.tls import tls_context
from tests.support.certificates import signed_by_an_authority
from tests.support.programs import conda_program
from tests.support.supervised import eventually, unused_port
from tests.support.web import file


@pytest.fixture(autouse=True)
def strict_python(monkeypatch):
    def create(*args, **options):
        context = lenient(*args, **options)
        context.verify_flags |= ssl.VERIFY_X509_STRICT
        return context

    lenient = ssl.create_default_context
    monkeypatch.setattr(ssl, "create_default_context", create)


def test_a_site_and_an_engine_are_trusted_under_their_own_name(new_web, tmp_path):
    web, authority = new_web(tls=signed_by_an_authority(tmp_path)), tmp_path / "authority.pem"
    web.fallback = file('{"version": {"number": "3.5.0", "distribution": "opensearch"}}', "application/json")

    def fetch(url, context):
        direct = urllib.request.build_opener(
            urllib.request.ProxyHandler({}), urllib.request.HTTPSHandler(context=context)
        )
        with direct.open(url) as reply:
            return reply.status

    with pytest.raises(OSError, match="CERTIFICATE_VERIFY_FAILED"):
        fetch(web.url, ssl.create_default_context(cafile=authority))
    assert fetch(web.url, tls_context(authority)) == 200
    assert connect(EngineSettings(url=web.url, ca_file=authority)).is_opensearch

    misnamed = web.url.replace("127.0.0.1", "localhost")
    with pytest.raises(OSError, match="mismatch"):
        fetch(misnamed, tls_context(authority))
    with pytest.raises(EngineError, match="mismatch"):
        connect(EngineSettings(url=misnamed, ca_file=authority)).request("GET", "/")


def test_valkey_is_trusted_under_its_own_name(tmp_path):
    signed_by_an_authority(tmp_path)
    port, authority = unused_port(), tmp_path / "authority.pem"
    settings = f"--bind 127.0.0.1 --port 0 --tls-port {port} --tls-auth-clients no"
    settings += " --tls-cert-file certificate.pem --tls-key-file key.pem"

    def check(host, **keys):
        asyncio.run(Board(ValkeySettings(url=f"rediss://{host}:{port}/0", **keys), "test", "check").check())

    def listens():
        with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", port)):
            return True

    with subprocess.Popen(
        [conda_program("valkey-server"), *settings.split()], cwd=tmp_path, stdout=subprocess.DEVNULL
    ) as server:
        try:
            eventually(listens)
            check("127.0.0.1", ca_file=authority)
            with pytest.raises(BoardError):
                check("127.0.0.1")
            with pytest.raises(BoardError):
                check("localhost", ca_file=authority)
        finally:
            server.kill()
