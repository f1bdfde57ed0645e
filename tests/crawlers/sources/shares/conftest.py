import contextlib
import secrets
from urllib.parse import unquote

import pytest

from crawlers.sources.shares.source import ShareSource
from pipelines.reading.fetched import Refusal
from pipelines.scoping import scope_of
from sites.site import Site
from tests.support.shares import PASSWORD, VARIABLE, Minio, OpenSsh, Samba, WebDav

SERVERS = {"smb": Samba, "sftp": OpenSsh, "s3": Minio, "webdav": WebDav}


@pytest.fixture(scope="package")
def servers():
    """Gives the server of a protocol, which is started once."""
    with contextlib.ExitStack() as stack:
        running = {}
        yield lambda name: running.get(name) or running.setdefault(name, stack.enter_context(SERVERS[name]()))


class Reader:
    """A source, asked by the names of its files."""

    def __init__(self, site, stored):
        self.site, self.notes, scope = site, [], scope_of(site)
        self.folder = scope.folders[0]
        self.source = ShareSource(self.folder, scope, lambda: stored, self.notes.append)

    def listed(self):
        return {unquote(url.removeprefix(self.folder.base)): tag for url, tag in self.source.entries()}

    def read(self, name):
        """Its bytes, or why there are none."""
        try:
            return self.source.read(self.folder.url(name)).file.body
        except Refusal as refusal:
            return f"{refusal.outcome}: {refusal.detail}"


class Corner:
    """A folder of one test's own on a server."""

    def __init__(self, server, stack):
        self.server, self._name, self._stack = server, secrets.token_hex(4), stack
        self.url, self.folder = f"{server.url}/{self._name}", server.folder / self._name

    def put(self, files):
        self.server.put({f"{self._name}/{name}": body for name, body in files.items()})

    def delete(self, name):
        self.server.delete(f"{self._name}/{name}")

    def site(self, **keys):
        return Site.model_validate({"start": self.url, "roles": ["*"], **self.server.keys, **keys})

    def reader(self, stored=(), **keys):
        reader = Reader(self.site(**keys), stored)
        self._stack.callback(reader.source.close)
        return reader


@pytest.fixture
def corner(servers, monkeypatch):
    monkeypatch.setenv(VARIABLE, PASSWORD)
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    with contextlib.ExitStack() as stack:
        yield lambda name: Corner(servers(name) if isinstance(name, str) else name, stack)


@pytest.fixture(params=SERVERS)
def share(request, corner):
    """On each protocol in turn."""
    return corner(request.param)
