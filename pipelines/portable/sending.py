"""Send a catalog to another installation. The token goes to that address alone: no redirect is followed."""

import contextlib
from pathlib import Path
from urllib.parse import quote, urlsplit

import msgspec
import urllib3

from sites.errors import ConfigError, SiteseekError
from sites.settings.base import check_web_url, secret
from sites.urls.hosts import is_loopback

TOKEN_VARIABLE = "SITESEEK_IMPORT_TOKEN"
ROUTE = "/admin/api/import"
TIMEOUT = urllib3.Timeout(connect=60, read=3600)  # the server answers once it has published
MAX_REPLY_BYTES = 2**20


class Receipt(msgspec.Struct):
    """The summary of the run on the other side."""

    site: str
    state: str
    pages: int
    written: int = 0
    detail: str = ""
    notes: list[str] = []


class _Refusal(msgspec.Struct):
    error: str


class Destination:
    """Checks the URL and the token at once, so that a mistake shows before the export is made."""

    def __init__(self, url: str) -> None:
        try:
            self._parts = urlsplit(check_web_url(url))
        except ValueError as error:
            raise ConfigError(f"--to: {error}.") from None
        self._token = secret(TOKEN_VARIABLE).strip()
        if not (self._token.isascii() and self._token.isprintable()):
            raise ConfigError(f"{TOKEN_VARIABLE} holds characters other than printable ASCII. Set it again.")
        root = self._parts.path.rstrip("/").removesuffix(ROUTE).removesuffix("/admin")
        self.url = f"{self._parts.scheme}://{self._parts.netloc}{quote(root, '/%')}{ROUTE}"

    @property
    def is_exposed(self) -> bool:
        """Whether the token would cross a network unencrypted."""
        return self._parts.scheme == "http" and not is_loopback(self._parts.geturl())

    def send(self, path: Path, *, force: bool = False) -> Receipt:
        try:
            status, location, body = self._post(path, "?force=true" if force else "")
        except urllib3.exceptions.HTTPError as error:
            cause = error.__context__ or error
            raise SiteseekError(f"{self.url} did not answer: {cause}. Check the URL and the server.") from None
        with contextlib.suppress(msgspec.DecodeError, UnicodeDecodeError):
            return msgspec.json.decode(body, type=Receipt)
        raise SiteseekError(f"{self.url} answered {status}. {_explanation(status, location, body)}")

    def _post(self, path: Path, query: str) -> tuple[int, str, bytes]:
        headers = {
            "Authorization": f"Bearer {self._token}",
            "Content-Type": "application/octet-stream",
            "Content-Length": str(path.stat().st_size),
        }
        with urllib3.PoolManager(retries=False, timeout=TIMEOUT) as pool, path.open("rb") as file:
            reply = pool.request("POST", self.url + query, file, headers=headers, redirect=False, preload_content=False)
            return reply.status, reply.headers.get("Location", ""), reply.read(MAX_REPLY_BYTES)


def _explanation(status: int, location: str, body: bytes) -> str:
    if location:
        return f"It redirects to {location}, and the token is not sent on. Give the final address."
    if status in (401, 403):
        return f"Set {TOKEN_VARIABLE} to the same value here and on the server."
    with contextlib.suppress(msgspec.DecodeError, UnicodeDecodeError):
        return msgspec.json.decode(body, type=_Refusal).error
    if status == 413:
        return "The file is too large for it. Raise the upload limit of the proxy in front of it."
    return "That is not the answer of Siteseek's admin pages. Check the URL, and any proxy in front of the server."
