"""The admin password's hash, and the logins that are open.

They are kept in a private file and not in the engine, which any user of the machine may be able to write to.
"""

import contextlib
import secrets
import time
import unicodedata
from collections.abc import Iterator
from pathlib import Path

import msgspec
from filelock import FileLock
from werkzeug.security import check_password_hash, generate_password_hash

from sites.config import Config
from sites.drafts import write_whole
from sites.errors import ConfigError, SiteseekError
from sites.locations import make_passable

FORMAT = 1
MIN_LENGTH, MAX_LENGTH = 12, 1024
MAX_LOGINS = 100
_LETTERS = "abcdefghjkmnpqrstuvwxyz23456789"  # none that is easily taken for another


class Credentials(msgspec.Struct, kw_only=True):
    format: int = FORMAT
    password_hash: str
    cookie_key: str
    logins: dict[str, float] = {}  # the time at which each began


def new_password() -> str:
    return "-".join("".join(secrets.choice(_LETTERS) for _ in range(5)) for _ in range(4))


class Vault:
    def __init__(self, config: Config) -> None:
        self._folder = config.engine.data
        self._path = self._folder / "admin.json"
        self._lifetime = config.admin.session_hours * 3600
        self.first_password_file = self._folder / "first-admin-password"

    def read(self) -> Credentials | None:
        try:
            found = msgspec.json.decode(self._path.read_bytes(), type=Credentials)
        except FileNotFoundError:
            return None
        except (OSError, msgspec.DecodeError) as error:
            raise SiteseekError(f"{self._path} cannot be read: {error}. `siteseek password` replaces it.") from None
        if found.format > FORMAT:
            raise SiteseekError(f"{self._path} is from a newer release. Upgrade, or run `siteseek password`.")
        return found

    def ensure_password(self) -> None:
        """Make the first password. It waits in `first_password_file` until it has been shown or used."""
        with self._locked():
            if not self._path.exists():
                _write(self.first_password_file, f"{(password := new_password())}\n".encode())
                self._save(_fresh(password))

    def set_password(self, password: str) -> None:
        """Ends every login."""
        if not MIN_LENGTH <= len(_as_compared(password)) <= MAX_LENGTH:
            raise ConfigError(f"A password has from {MIN_LENGTH} to {MAX_LENGTH} characters. Choose another.")
        with self._locked():
            self._save(_fresh(password))
            self.first_password_file.unlink(missing_ok=True)

    def accepts(self, password: str) -> bool:
        return _matches(self.read(), password)

    def log_in(self, password: str) -> str | None:
        """The id of a new login, or None for a wrong password."""
        if not _matches(checked := self.read(), password):
            return None
        with self._locked():
            found = self.read()
            if not found or not checked or found.password_hash != checked.password_hash:
                return None
            login = secrets.token_urlsafe(24)
            found.logins = dict([*found.logins.items(), (login, time.time())][-MAX_LOGINS:])
            self._save(found)
            self.first_password_file.unlink(missing_ok=True)
            return login

    def is_open(self, login: str) -> bool:
        found = self.read()
        return found is not None and time.time() - found.logins.get(login, 0) < self._lifetime

    def log_out(self, login: str) -> None:
        with self._locked():
            if (found := self.read()) and found.logins.pop(login, None):
                self._save(found)

    def hand_to(self, other: "Vault") -> None:
        """The password moves with `engine.data`, unless the new folder has one."""
        with other._locked():
            if not other._path.exists() and (found := self.read()):
                other._save(found)

    def _save(self, credentials: Credentials) -> None:
        _write(self._path, msgspec.json.encode(credentials))

    @contextlib.contextmanager
    def _locked(self) -> Iterator[None]:
        try:
            make_passable(self._folder)
            with FileLock(self._folder / "admin.lock", mode=0o600):
                yield
        except OSError as error:
            cause = f"The admin password cannot be kept in {self._folder}: {error.strerror}"
            raise SiteseekError(f"{cause}. Set engine.data to a folder that this user may write to.") from None


def _fresh(password: str) -> Credentials:
    return Credentials(password_hash=generate_password_hash(_as_compared(password)), cookie_key=secrets.token_hex(32))


def _matches(found: Credentials | None, password: str) -> bool:
    return found is not None and check_password_hash(found.password_hash, _as_compared(password))


def _as_compared(password: str) -> str:
    """A copy from a terminal brings spaces along, and systems differ in how they write an accent."""
    return unicodedata.normalize("NFKC", password).strip()


def _write(path: Path, content: bytes) -> None:
    write_whole(path, [content], owner_of=path.parent)
