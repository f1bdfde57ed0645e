"""A folder on a disk. A file's size and time are its validator."""

import asyncio
import contextlib
import os
import stat
from collections.abc import Callable, Iterable, Iterator
from datetime import UTC, datetime
from pathlib import Path

from catalog.index.store import Record
from crawlers.sources.base import Entry, Source
from pipelines.extractors import base
from pipelines.reading.fetched import Refusal, Reply, too_large
from sites.errors import SiteseekError
from sites.folders import Folder
from sites.urls.scope import Scope


class FolderSource(Source):
    def __init__(
        self, folder: Folder, scope: Scope, stored: Callable[[], Iterable[Record]], note: Callable[[str], None]
    ) -> None:
        self._folder, self._scope, self._stored, self._note = folder, scope, stored, note

    def entries(self) -> Iterator[Entry]:
        """A subfolder that cannot be listed is a failure, not a deletion: its known files are still named."""
        folder, unlisted = self._folder, set[Path]()
        if not os.access(folder.path, os.R_OK) or not folder.path.is_dir():
            raise SiteseekError(f"{folder.path} is not a folder that can be read. Is the share mounted?")

        def note(error: OSError) -> None:
            unlisted.add(Path(error.filename))
            self._note(f"{os.fsencode(error.filename).decode(errors='replace')}: {error.strerror}.")

        for relative in folder.walk(note):
            yield Entry(folder.url(relative), _listed_validator(folder.path / relative))
        for record in self._stored() if unlisted else ():
            if (known := folder.relative(record.url)) and unlisted.intersection((folder.path / known).parents):
                yield Entry(record.url)

    async def fetch(self, url: str, known: Record | None = None) -> Reply:
        try:
            return await asyncio.to_thread(self._read, url, known)
        except FileNotFoundError:
            raise Refusal("gone", "The file does not exist.") from None
        except OSError as error:
            raise Refusal("error", f"The file cannot be read: {error.strerror}.") from None

    def _read(self, url: str, known: Record | None) -> Reply:
        file, megabytes = self._folder.path / (self._folder.relative(url) or ""), self._scope.site.max_megabytes
        if not any(folder.holds(file) for folder in self._scope.folders):
            raise Refusal("excluded", "It is a symbolic link that leads out of the folder.")
        status = file.stat()
        if not stat.S_ISREG(status.st_mode):
            raise Refusal("excluded", "It is not a regular file.")
        if status.st_size > megabytes * 2**20:
            raise too_large(megabytes)
        if known and known.etag == _validator(status):
            return Reply(304)
        modified = datetime.fromtimestamp(int(status.st_mtime), UTC)
        reply = Reply(200, base.Source(url, file.read_bytes()), _validator(status))
        reply.modified = modified if modified.year >= 1971 else None
        return reply


def _listed_validator(file: Path) -> str:
    """None for a symbolic link, since where it leads is checked each time."""
    with contextlib.suppress(OSError):
        if stat.S_ISREG((status := file.lstat()).st_mode):
            return _validator(status)
    return ""


def _validator(status: os.stat_result) -> str:
    return f'"{status.st_size}-{status.st_mtime_ns}"'
