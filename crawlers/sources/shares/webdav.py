"""davs:// and dav://: WebDAV with and without TLS."""

import contextlib
import io
from collections.abc import Generator, Iterator
from typing import Any
from urllib.parse import quote

import httpx
from webdav4.fsspec import WebdavFileSystem
from webdav4.multistatus import MultiStatusResponse

from crawlers.fetching.plain import user_agent
from crawlers.sources.shares.connections import Connection, ShareError
from sites.settings.base import secret
from sites.settings.shares import Location
from sites.site import Site
from sites.tls import tls_context


def connect(location: Location, site: Site) -> Connection:
    share = site.share
    files = _Dav(
        location._replace(path="").public,
        auth=_Login(share.user, secret(share.password_env)) if share.user and share.password_env else None,
        verify=tls_context(site.ca_file),
        timeout=site.timeout,
        headers={"User-Agent": user_agent(site), "Accept-Encoding": "identity"},
    )
    files.most = int(site.max_megabytes * 2**20)
    return files, location.path or "/"


class _Login(httpx.DigestAuth):
    """Digest if the server asks for it, and else basic."""

    def __init__(self, user: str, password: str) -> None:
        super().__init__(user, password)
        self._basic, self._is_basic = httpx.BasicAuth(user, password), False

    def auth_flow(self, request: httpx.Request) -> Generator[httpx.Request, httpx.Response, None]:
        if not self._is_basic:
            flow = super().auth_flow(request)
            reply = yield next(flow)
            with contextlib.suppress(StopIteration):
                yield flow.send(reply)
                return
            if reply.status_code != 401:
                return
            self._is_basic = True
        yield from self._basic.auth_flow(request)


class _Dav(WebdavFileSystem):
    """webdav4's own fails on "#" and "?" in a name, overlooks a listing's errors, and resumes a download for ever."""

    cachable = False
    most = 0  # bytes

    def ls(self, path: str, detail: bool = True, **_: Any) -> list[dict[str, Any]]:
        with self._ask("PROPFIND", path.rstrip("/") + "/", 207, {"Depth": "1"}) as reply:
            listing = MultiStatusResponse(reply.read())
        listing.raise_for_status()
        # The folder lists itself too, under a path that a proxy may have changed.
        own, *inner = sorted(listing.responses.values(), key=lambda each: len(each.path_norm))
        if not own.properties.collection:
            raise NotADirectoryError
        return [
            {
                "name": f"{path.rstrip('/')}/{each.path_norm.rpartition('/')[2]}",
                "type": "directory" if each.properties.collection else "file",
                "size": each.properties.content_length,
                "modified": each.properties.modified,
                "etag": each.properties.etag,
            }
            for each in inner
        ]

    @classmethod
    def _strip_protocol(cls, path: str) -> str:
        return path

    def _open(self, path: str, *_: Any, **__: Any) -> Any:
        body = bytearray()
        with self._ask("GET", path, 200) as reply:
            for chunk in reply.iter_bytes():
                body += chunk
                if len(body) > self.most:
                    break
        return io.BytesIO(body)

    def close(self) -> None:
        self.client.http.close()

    @contextlib.contextmanager
    def _ask(
        self, method: str, path: str, good: int, headers: dict[str, str] | None = None
    ) -> Iterator[httpx.Response]:
        """No redirect is followed: it may lead to a login page, or take the password elsewhere."""
        url = str(self.client.base_url).rstrip("/") + quote(path)
        with self.client.http.stream(method, url, headers=headers, follow_redirects=False) as reply:
            if reply.status_code == 401:
                raise ShareError("The login was refused. Check share.user and its password.")
            if reply.status_code != good:
                usual = {403: PermissionError(), 404: FileNotFoundError()}
                raise usual.get(reply.status_code) or ShareError(f"It answers {method} with {reply.status_code}.")
            yield reply
