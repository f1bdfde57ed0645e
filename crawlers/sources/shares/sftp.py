"""sftp://. The server's key is verified before anything is sent to it."""

import contextlib
import stat
from pathlib import Path
from typing import Any

import paramiko
from fsspec.implementations.sftp import SFTPFileSystem
from paramiko.hostkeys import HostKeyEntry, InvalidHostKey
from paramiko.pkey import UnknownKeyType

from crawlers.sources.shares.connections import Connection, ShareError
from sites.errors import ConfigError
from sites.settings.base import expand_home, secret
from sites.settings.shares import Location, Share
from sites.site import Site

PREFETCHED = 64 * 2**20

_TYPES = {stat.S_IFREG: "file", stat.S_IFDIR: "directory", stat.S_IFLNK: "link"}


def connect(location: Location, site: Site) -> Connection:
    """A path that starts with /~ starts at the user's home."""
    share = site.share
    if not share.user:
        raise ConfigError(f"{location} needs a login. Set share.user, and share.key_file or share.password_env.")
    password = secret(share.password_env) if share.password_env else None
    login = {"pkey": _private_key(share.key_file, password)} if share.key_file else {"password": password}
    client = _client(share)
    try:
        client.connect(
            location.host,
            location.port or 22,
            share.user,
            **login,
            allow_agent=False,
            look_for_keys=False,
            timeout=site.timeout,
            banner_timeout=site.timeout,
        )
        first, _, rest = location.path[1:].partition("/")
        files = _Sftp(location.host, client=client)
        return files, f"{files.ftp.normalize('.').rstrip('/')}/{rest}" if first == "~" else location.path or "/"
    except Exception as error:
        client.close()
        if isinstance(error, paramiko.BadHostKeyException):
            raise _unknown(error.key, "is not the one in known_hosts") from None
        if isinstance(error, paramiko.AuthenticationException):
            raise ShareError("The login was refused. Check share.user, and its key or password.") from None
        raise


def _private_key(file: Path, passphrase: str | None) -> paramiko.PKey:
    try:
        return paramiko.PKey.from_path(file, passphrase.encode() if passphrase else None)  # type: ignore[arg-type]  # it needs bytes
    except (OSError, TypeError, ValueError, paramiko.SSHException, UnknownKeyType) as error:
        raise ConfigError(f"share.key_file: {file} cannot be used: {error}") from None


def _client(share: Share) -> paramiko.SSHClient:
    client = paramiko.SSHClient()
    client.set_missing_host_key_policy(_ByFingerprint(share.host_keys))
    if not share.host_keys:
        for name, key in _known_keys(share.known_hosts):
            client.get_host_keys().add(name, key.get_name(), key)
    return client


def _known_keys(file: Path | None) -> list[tuple[str, paramiko.PKey]]:
    """paramiko's own reader fails on a line with a marker, and knows nothing of revoked keys."""
    try:
        lines = (file or expand_home("~/.ssh/known_hosts")).read_text("utf-8-sig", "replace").splitlines()
    except OSError as error:
        if file:
            raise ConfigError(f"share.known_hosts: {file} cannot be read: {error.strerror}.") from None
        return []
    rows = [row for row in map(str.split, lines) if len(row) >= 3]
    revoked = {word for row in rows if row[0] == "@revoked" for word in row[3:4]}
    keys = []
    for row in (row for row in rows if row[0][0] not in "#@" and row[2] not in revoked):
        with contextlib.suppress(InvalidHostKey, paramiko.SSHException, ValueError):
            if entry := HostKeyEntry.from_line(" ".join(row)):
                keys += [(name, entry.key) for name in entry.hostnames]
    return keys


class _ByFingerprint(paramiko.MissingHostKeyPolicy):
    def __init__(self, fingerprints: list[str]) -> None:
        self._fingerprints = fingerprints

    def missing_host_key(self, client: paramiko.SSHClient, hostname: str, key: paramiko.PKey) -> None:
        if key.fingerprint not in self._fingerprints:
            raise _unknown(key, "is not in share.host_keys" if self._fingerprints else "is unknown")


def _unknown(key: paramiko.PKey, fault: str) -> ShareError:
    return ShareError(
        f"Its host key {fault}: {key.get_name()} {key.fingerprint}. "
        "If `ssh-keygen -l -f` shows the same on the server, put that fingerprint in share.host_keys."
    )


class _Sftp(SFTPFileSystem):
    """fsspec's own takes a pipe for a file, and may take a dropped connection for the end of a listing."""

    cachable = False

    def _connect(self) -> None:
        self.client = self.ssh_kwargs["client"]
        self.ftp = self.client.open_sftp()

    def ls(self, path: str, detail: bool = True) -> list[dict[str, Any]]:
        try:
            found = self.ftp.listdir_attr(path)
        except UnicodeDecodeError:
            raise ShareError("It holds a name that is not UTF-8. Rename that.") from None
        return [
            {
                "name": f"{path.rstrip('/')}/{each.filename}",
                "type": _TYPES.get(stat.S_IFMT(each.st_mode or 0), "other"),
                "size": each.st_size,
                "mtime": each.st_mtime,
            }
            for each in found
        ]

    def _open(self, path: str, mode: str = "rb", **_: Any) -> Any:
        file = self.ftp.open(path, "rb")
        file.prefetch(min(file.stat().st_size, PREFETCHED))  # or else each 32 kB wait for the one before
        return file

    def close(self) -> None:
        self.client.close()
