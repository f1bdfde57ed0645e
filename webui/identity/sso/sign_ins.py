"""Who is signed in. A cookie holds only a random secret, so a sign-out is final and any number of groups fits.

They are in a private file that every web process shares, and not in the engine, since one may open the admin pages.
"""

import contextlib
import hashlib
import os
import secrets
import sqlite3
import time
from collections.abc import Iterator

import msgspec

from sites.config import Config
from sites.errors import SiteseekError
from sites.locations import make_passable

COOKIE = "siteseek_sso"
MAX_FOR_ONE_PERSON = 20
_SCHEMA = """
CREATE TABLE IF NOT EXISTS sign_ins
    (key TEXT PRIMARY KEY, client TEXT, subject TEXT, session TEXT, began REAL, person BLOB);
CREATE INDEX IF NOT EXISTS by_subject ON sign_ins (subject);
CREATE INDEX IF NOT EXISTS by_age ON sign_ins (began);
"""


class Person(msgspec.Struct):
    subject: str
    session: str  # the provider's own
    name: str
    values: list[str]  # of the claims that give roles
    id_token: str  # the provider asks for it at the sign-out


class SignIn(msgspec.Struct):
    key: str
    began: float
    person: Person
    roles: frozenset[str]


def key_of(cookie: str) -> str:
    """The file holds nothing that would serve as a cookie."""
    return hashlib.sha256(cookie.encode(errors="replace")).hexdigest()


class SignIns:
    def __init__(self, config: Config) -> None:
        self._sso, self._path = config.sso, config.engine.data / "sign-ins.sqlite"
        self._client = repr((self._sso.issuer, self._sso.client_id, self._sso.roles_claim))  # a change ends them all
        self._oldest = time.time() - self._sso.session_hours * 3600

    def begin(self, person: Person) -> str:
        """Returns the cookie."""
        cookie = secrets.token_urlsafe(32)
        row = (key_of(cookie), self._client, person.subject, person.session, time.time(), msgspec.json.encode(person))
        with self._open(create=True) as file:
            file.execute("DELETE FROM sign_ins WHERE began < ?", (self._oldest,))
            file.execute("INSERT INTO sign_ins VALUES (?, ?, ?, ?, ?, ?)", row)
            surplus = "SELECT key FROM sign_ins WHERE subject = ? ORDER BY began DESC LIMIT -1 OFFSET ?"
            file.execute(f"DELETE FROM sign_ins WHERE key IN ({surplus})", (person.subject, MAX_FOR_ONE_PERSON))
        return cookie

    def find(self, key: str) -> SignIn | None:
        """Its roles follow the configuration as it is now."""
        if not (self._sso.issuer and self._path.exists()):
            return None
        with self._open() as file:
            query = "SELECT began, person FROM sign_ins WHERE key = ? AND client = ? AND began >= ?"
            if not (row := file.execute(query, (key, self._client, self._oldest)).fetchone()):
                return None
        person = msgspec.json.decode(row[1], type=Person)
        return SignIn(key, row[0], person, self._sso.roles_for(person.values))

    def end(self, key: str) -> None:
        self._delete("key = ?", key)

    def end_at_provider(self, subject: str, session: str) -> None:
        """One session of the provider's, or without one, all of a person's."""
        if session:
            self._delete("session = ? OR (session = '' AND subject = ?)", session, subject)
        else:
            self._delete("subject = ?", subject)

    def _delete(self, condition: str, *values: str) -> None:
        if self._path.exists():
            with self._open() as file:
                file.execute(f"DELETE FROM sign_ins WHERE {condition}", values)

    @contextlib.contextmanager
    def _open(self, *, create: bool = False) -> Iterator[sqlite3.Connection]:
        try:
            if create:
                make_passable(self._path.parent)
                with contextlib.suppress(FileExistsError):  # closing a file that is in use would drop SQLite's locks
                    os.close(os.open(self._path, os.O_CREAT | os.O_EXCL, 0o600))
            with contextlib.closing(sqlite3.connect(self._path)) as file, file:
                file.executescript(_SCHEMA)
                yield file
        except (OSError, sqlite3.Error) as error:
            step = "Delete it if it is damaged, or set engine.data to a folder that this user may write to."
            raise SiteseekError(f"Sign-ins cannot be kept in {self._path}: {error}. {step}") from None
