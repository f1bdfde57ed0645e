"""The local engine's login. Login.java is the other side.

The engine is given only a digest of it, so its user, who under root is not the owner, cannot read the password.
"""

import base64
import contextlib
import hashlib
import hmac
import http.client
import secrets
import socket
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self
from urllib.parse import quote

from urllib3 import HTTPConnectionPool
from urllib3.connection import HTTPConnection

from catalog.engine.client import Engine
from sites.drafts import write_whole
from sites.settings.engine import EngineSettings

USER = "siteseek"


@dataclass(frozen=True)
class Login:
    password: str = field(repr=False)

    @classmethod
    def read(cls, path: Path) -> Self | None:
        try:
            password = path.read_text("utf-8-sig", "replace").strip()
        except FileNotFoundError:
            return None
        return cls(password) if password else None

    @classmethod
    def read_or_make(cls, path: Path) -> Self:
        if login := cls.read(path):
            path.chmod(0o600)  # a restored copy may have lost its mode
            return login
        password = secrets.token_hex(32)
        write_whole(path, [f"{password}\n".encode()])
        return cls(password)

    @property
    def token(self) -> str:
        return base64.b64encode(f"{USER}:{self.password}".encode()).decode()

    @property
    def digest(self) -> bytes:
        return hashlib.sha256(self.token.encode()).digest()

    def within(self, url: str) -> str:
        return url.replace("://", f"://{USER}:{quote(self.password, safe='')}@", 1)

    def demand_proof(self, connection: socket.socket) -> None:
        """Raise unless the engine itself is at the other end. Any user may take a port that it has given up."""
        challenge, port = secrets.token_hex(16), connection.getpeername()[1]
        request, given = f"HEAD / HTTP/1.1\r\nHost: 127.0.0.1\r\nSiteseek-Challenge: {challenge}\r\n\r\n", ""
        # urllib3 would pass over a reset here, and go on to read from the socket.
        with contextlib.suppress(ConnectionError), http.client.HTTPResponse(connection, method="HEAD") as reply:
            connection.sendall(request.encode())
            reply.begin()
            given = reply.headers.get("Siteseek-Proof", "")
        proof = hmac.new(self.digest, f"{port} {challenge}".encode(), "sha256").hexdigest()
        if not hmac.compare_digest(given.encode(), proof.encode()):
            raise ConnectionRefusedError("Another program has the local engine's port.")


class LoggedIn(Engine):
    """A connection to the local engine. The login goes over no socket on which the engine has not proved itself."""

    def __init__(self, url: str, login: Login | None, settings: EngineSettings) -> None:
        self._login = login
        super().__init__(url, settings)

    def _pool(self) -> HTTPConnectionPool:
        if not self._login:
            return super()._pool()
        login, pool = self._login, super()._pool()

        class Connection(HTTPConnection):
            def connect(self) -> None:
                super().connect()
                login.demand_proof(self.sock)

        pool.ConnectionCls, pool.headers = Connection, {"authorization": f"Basic {login.token}"}
        return pool

    def _credentials(self) -> dict[str, str]:
        return {}  # those in the settings are for engine.url
