"""smb://: Windows shares and Samba."""

import contextlib
import errno
from collections.abc import Iterator
from typing import Any

import smbclient
from fsspec.implementations.smb import SMBFileSystem
from smbprotocol.exceptions import SMBException, SMBOSError, SMBResponseException
from smbprotocol.header import NtStatus
from smbprotocol.tree import TreeConnect

from crawlers.sources.shares.connections import Connection, ShareError
from sites.settings.base import secret
from sites.settings.shares import Location
from sites.site import Site

_CODES = {NtStatus.STATUS_ACCESS_DENIED: errno.EACCES, NtStatus.STATUS_SHARING_VIOLATION: errno.EBUSY}
_CAUSES = {
    NtStatus.STATUS_LOGON_FAILURE: "The login was refused. Check share.user and its password.",
    NtStatus.STATUS_BAD_NETWORK_NAME: "The share does not exist.",
}
_NO_INODE = (-1, 2**64 - 1)


def connect(location: Location, site: Site) -> Connection:
    share = site.share
    password = secret(share.password_env) if share.password_env else None
    files = _Smb(location.host, location.port, share.user, password, site.timeout)
    try:
        with _explained():
            files.enter(location.path.split("/")[1])
    except Exception:
        files.close()
        raise
    return files, location.path


class _Smb(SMBFileSystem):
    """fsspec's own shares one session among all users of a server, locks what it reads, and asks about each file."""

    cachable = False

    def _connect(self) -> None:
        self._session = {
            "port": self._port,
            "username": self.username or "Guest",
            "password": self.password or "guest",  # any will do, but not none
            "require_signing": bool(self.username),  # a guest has no key to sign with
            "connection_timeout": self.timeout,
            "connection_cache": {},
        }

    def enter(self, share: str) -> None:
        """smbclient would do this by itself, but can spare a guest the signed check only for the whole process."""
        session = smbclient.register_session(self.host, **self._session)
        if not self.username:
            TreeConnect(session, self._unc(f"/{share}")).connect(require_secure_negotiate=False)

    def ls(self, path: str, detail: bool = True, **_: Any) -> list[dict[str, Any]]:
        with _explained():
            return [
                {
                    "name": f"{path}/{entry.name}",
                    "type": "link" if entry.is_symlink() else "directory" if entry.is_dir() else "file",
                    "size": entry.smb_info.end_of_file,
                    "mtime": entry.smb_info.last_write_time,
                    "inode": 0 if entry.smb_info.file_id in _NO_INODE else entry.smb_info.file_id,
                }
                for entry in smbclient.scandir(self._unc(path), **self._session)
            ]

    def _open(self, path: str, mode: str = "rb", **_: Any) -> Any:
        with _explained():
            return smbclient.open_file(self._unc(path), "rb", share_access="rwd", **self._session)

    def close(self) -> None:
        smbclient.reset_connection_cache(False, self._session["connection_cache"])

    def _unc(self, path: str) -> str:
        return f"//{self.host}{path}".replace("/", "\\")


@contextlib.contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except (SMBOSError, SMBResponseException) as error:
        status = error.ntstatus if isinstance(error, SMBOSError) else error.status
        if status in _CAUSES:
            raise ShareError(_CAUSES[status]) from None
        if status in _CODES:
            raise OSError(_CODES[status], "") from None
        raise
    except SMBException as error:
        if "guest" in str(error):  # a server may take an unknown user for one
            raise ShareError(_CAUSES[NtStatus.STATUS_LOGON_FAILURE]) from None
        raise
