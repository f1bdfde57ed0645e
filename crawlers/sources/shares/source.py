"""A share as a source. It behaves as a folder does."""

import asyncio
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING

from catalog.index.store import Record
from crawlers.sources.base import Entry, Source
from crawlers.sources.shares.connections import Connections, ShareError
from crawlers.sources.shares.listing import Item, items_of
from pipelines.extractors import base
from pipelines.reading.fetched import Refusal, Reply, too_large
from sites.errors import SiteseekError
from sites.folders import Folder
from sites.urls.scope import Scope

if TYPE_CHECKING:
    from fsspec import AbstractFileSystem

MAX_CONNECTIONS = 4
MAX_DEPTH = 100


class ShareSource(Source):
    """A folder is named by its path from the start with a last slash, and the start by the empty string."""

    def __init__(
        self, folder: Folder, scope: Scope, stored: Callable[[], Iterable[Record]], note: Callable[[str], None]
    ) -> None:
        assert folder.share
        self._folder, self._site, self._stored, self._note = folder, scope.site, stored, note
        self._connections = Connections(folder.share, scope.site)
        self._width = min(MAX_CONNECTIONS, scope.site.concurrency)
        self._turns = asyncio.Semaphore(self._width)
        self._listings: dict[str, dict[str, Item] | str] = {}  # or why there is none

    def entries(self) -> Iterator[Entry]:
        """What cannot be listed is a failure, not a deletion: its known files are still named.

        So a share that is down does not hold up the site's other starts, if it has any.
        """
        unlisted: list[str] = []
        for folder, listing in self._walk():
            if isinstance(listing, str):
                if not folder and len(self._site.start) == 1:
                    raise SiteseekError(listing)
                unlisted.append(folder)
                self._note(listing)
                continue
            for name, item in listing.items():
                if item.type != "directory":
                    yield Entry(self._folder.url(folder + name), item.validator if item.type == "file" else "")
        prefixes = tuple(unlisted)
        for record in self._stored() if prefixes else ():
            if record.kind == "page" and (known := self._folder.relative(record.url)) and known.startswith(prefixes):
                yield Entry(record.url)

    async def fetch(self, url: str, known: Record | None = None) -> Reply:
        async with self._turns:
            return await asyncio.to_thread(self.read, url, known)

    def read(self, url: str, known: Record | None = None) -> Reply:
        """`fetch`, blocking."""
        item = self._find(relative := self._folder.relative(url) or "")
        if item.size > (most := int(self._site.max_megabytes * 2**20)):
            raise too_large(self._site.max_megabytes)
        if known and item.validator and known.etag == item.validator:
            return Reply(304)

        def download(files: "AbstractFileSystem", root: str) -> bytes:
            with files.open(_joined(root, relative), "rb") as file:
                return bytes(file.read(most + 1))

        try:
            body = self._connections.call(download)
            if len(body) < item.size and body != self._connections.call(download):  # else it has shrunk since
                raise ShareError("It was cut short, or is being written.")
        except ShareError as error:
            raise Refusal("error", f"The file cannot be read. {error}") from None
        if len(body) > most:
            raise too_large(self._site.max_megabytes)
        modified = item.modified.replace(microsecond=0) if item.modified and item.modified.year >= 1971 else None
        return Reply(200, base.Source(url, body), item.validator if len(body) == item.size else "", modified=modified)

    def close(self) -> None:
        self._connections.close()
        self._listings = {}

    def _walk(self) -> Iterator[tuple[str, dict[str, Item] | str]]:
        """Level by level. A server may show a link to a folder above it as a folder, which its inode gives away."""
        level: dict[str, tuple[int, ...]] = {"": ()}
        threads = ThreadPoolExecutor(self._width)
        try:
            while level:
                deeper = {}
                for (folder, above), listing in zip(level.items(), threads.map(self._list, level), strict=True):
                    yield folder, listing
                    for name, item in {} if isinstance(listing, str) else listing.items():
                        is_new = item.type == "directory" and not (item.inode and item.inode in above)
                        if is_new and not self._folder.refusal(inner := f"{folder}{name}/"):
                            deeper[inner] = (*above, item.inode)
                level = deeper
        finally:
            threads.shutdown(wait=False, cancel_futures=True)

    def _list(self, folder: str) -> dict[str, Item] | str:
        def list_folder(files: "AbstractFileSystem", root: str) -> dict[str, Item]:
            return items_of(files.ls(path := _joined(root, folder.rstrip("/")), detail=True), path)

        if folder not in self._listings:
            try:
                if folder.count("/") > MAX_DEPTH:
                    raise ShareError(f"It is more than {MAX_DEPTH} folders deep.")
                self._listings[folder] = self._connections.call(list_folder)
            except ShareError as error:
                self._listings[folder] = f"{self._folder.start}/{folder} cannot be listed. {error}"
        return self._listings[folder]

    def _find(self, relative: str) -> Item:
        """Only what the listings lead to is read: no link, and no other spelling that the server would take."""
        folder, item = "", None
        for name in relative.split("/"):
            if item and item.type != "directory":
                item = item if item.type == "link" else None
                break
            if isinstance(listing := self._list(folder), str):
                raise Refusal("error", listing)
            if not (item := listing.get(name)):
                break
            folder += name + "/"
        if not item:
            raise Refusal("gone", "The file does not exist.")
        if item.type == "link":
            raise Refusal("excluded", "It is a symbolic link, or behind one, and those on a share are not followed.")
        if item.type != "file":
            raise Refusal("excluded", "It is not a regular file.")
        return item


def _joined(root: str, relative: str) -> str:
    return f"{root.removesuffix('/')}/{relative}" if root and relative else root or relative
