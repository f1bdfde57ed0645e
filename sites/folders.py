"""A folder as a start, on this machine or on a share: which of its files belong to the site, and the URL of each."""

import os
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from urllib.parse import quote, unquote

from sites.private_keys import is_key_file
from sites.settings.base import expand_home
from sites.settings.crawl import is_web
from sites.settings.shares import Location
from sites.site import Site

# Where Windows, file servers and file systems keep deleted files, old versions and their own records.
_BIN = re.compile(
    r"(?:^|/)(?:\$recycle\.bin|recycler/s-1-5-[\d-]+|[#@]recycle|@recycle\.bin|network trash folder|lost\+found"
    r"|[#~@]snapshots?|@recently-snapshot|@sharesnap|@gmt-[^/]+|system volume information|@eadir|dfsrprivate)/",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Folder:
    path: Path  # that of a share begins with its host
    base: str  # the URL of the folder, ending in "/"
    exclude_dirs: tuple[str, ...]
    share: Location | None = None

    @property
    def start(self) -> str:
        return str(self.share or self.path)

    def url(self, relative: str) -> str:
        return self.base + quote(os.fsencode(relative))

    def relative(self, url: str) -> str | None:
        """The path within the folder that a URL stands for."""
        base, url = unquote(self.base), unquote(url.partition("#")[0], errors="surrogateescape")
        return url.removeprefix(base) if url.startswith(base) else None

    def url_of(self, typed: str) -> str | None:
        """The URL of a file in this folder, which is named by its path or by its place on the share."""
        location = Location.of(typed)
        if (location and location.scheme) != (self.share and self.share.scheme) or (not location and "://" in typed):
            return None
        path = _path_of(location) if location else expand_home(typed).absolute()
        return self.url(path.relative_to(self.path).as_posix()) if path.is_relative_to(self.path) else None

    def refusal(self, relative: str) -> str | None:
        """Why a file, or with a final "/" a folder, is left out."""
        *folders, name = relative.split("/")
        if any(part.startswith(".") for part in (*folders, name)) or name.startswith("~$"):
            return "It is a hidden or temporary file, or in a hidden folder."
        if found := _BIN.search(relative):
            return f"It is in {found[0].strip('/')}, a recycle bin, a snapshot or a folder of the system's own."
        if is_key_file(name):
            return "By its name it is a private key, and such files are never indexed."
        for depth, folder in enumerate(folders, 1):
            spellings = (folder, "/".join(folders[:depth]), self.path.joinpath(*folders[:depth]).as_posix())
            for pattern in self.exclude_dirs:
                wanted = pattern.replace("\\", "/").removeprefix("./").strip("/").casefold()
                if any(fnmatchcase(spelling.strip("/").casefold(), wanted) for spelling in spellings):
                    return f"Its folder matches '{pattern}' in exclude_dirs."
        return None

    def holds(self, file: Path) -> bool:
        """False for a symbolic link that leads out of the folder, or to a part of it that is left out."""
        real, root = Path(os.path.realpath(file)), self.path.resolve()
        return real.is_relative_to(root) and not self.refusal(real.relative_to(root).as_posix())

    def walk(self, on_error: Callable[[OSError], None]) -> Iterator[str]:
        """The relative path of each file, in a fixed order. Links to folders are not entered."""
        for parent, folders, files in os.walk(self.path, onerror=on_error):
            prefix = "" if Path(parent) == self.path else Path(parent).relative_to(self.path).as_posix() + "/"
            folders[:] = sorted(name for name in folders if not self.refusal(f"{prefix}{name}/"))
            yield from (prefix + name for name in sorted(files))


def root_of_file(site: Site, url: str) -> str:
    """Where "/" leads from a file's URL, or "" from the web. A folder of pages is taken to be a whole web site."""
    folders = [] if is_web(url) else folders_of(site)
    return next((folder.base for folder in folders if folder.relative(url) is not None), "")


def folders_of(site: Site) -> list[Folder]:
    """With several folders, each is published under `base_url` by its path from their common parent."""
    starts = [Location.of(start) or Path(start) for start in site.start if not is_web(start)]
    paths = [start if isinstance(start, Path) else _path_of(start) for start in starts]
    folders = []
    for start, path in zip(starts, paths, strict=True):
        share = None if isinstance(start, Path) else start
        base = share.public if share else path.as_uri()
        if site.base_url:
            below = path.relative_to(os.path.commonpath(paths)).parts
            base = "/".join([site.base_url.rstrip("/"), *map(quote, below)])
        folders.append(Folder(path, base.removesuffix("/") + "/", tuple(site.exclude_dirs), share))
    return folders


def _path_of(location: Location) -> Path:
    return Path("/", location.authority, location.path.lstrip("/"))
