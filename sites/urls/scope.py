"""Which URLs belong to a site. A refusal is a sentence that names the rule."""

import posixpath
import re
from collections.abc import Iterable
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from sites.folders import Folder, folders_of
from sites.settings.base import search
from sites.settings.crawl import is_web
from sites.site import Site
from sites.urls.hosts import PLAIN_URL, WEB_PORTS, port_suffix
from sites.urls.presets import denied_by_preset

MAX_URL_LENGTH = 60_000

_SKIPPED = {
    "an image": "apng avif bmp cur eps gif heic ico jfif jpeg jpg png psd svg svgz tif tiff webp",
    "a style sheet or font": "css eot less otf scss ttf woff woff2",
    "a script": "cjs js map mjs wasm",
    "a media file": "3gp aac aiff avi flac flv m3u8 m4a m4v mid mkv mov mp3 mp4 mpeg mpg oga ogg ogv opus swf wav "
    "webm wma wmv",
    "an archive or program": "7z apk bin bz2 cab deb dll dmg exe gz iso jar lz lzma msi rar rpm tar tbz2 tgz whl xz "
    "zip zst",
}
_KIND_OF = {extension: kind for kind, extensions in _SKIPPED.items() for extension in extensions.split()}
_GATEWAYS = {"dll", "exe"}  # with a query, these are programs that serve pages
_PLAIN_PATTERN = re.compile(r"[\w/:=&%-]+")


class Place(NamedTuple):
    """A web URL's origin, without a default port, and its decoded path, without dot segments."""

    origin: str
    path: str

    @property
    def folder(self) -> "Place":
        return Place(self.origin, self.path[: self.path.rfind("/") + 1])

    def __str__(self) -> str:
        return self.origin + self.path


def place_of(url: str) -> Place | None:
    """None for anything but a well-formed web URL."""
    if plain := PLAIN_URL.fullmatch(url):
        return Place(url[: plain.start(3)], plain[3])
    try:
        parts = urlsplit(url)
        host, port = parts.hostname, parts.port
        if parts.scheme not in WEB_PORTS or not host:
            return None
        host = f"[{host}]" if ":" in host else host if host.isascii() else host.encode("idna").decode()
    except ValueError:
        return None
    written = unquote(parts.path).replace("\\", "/")
    path = "/" + posixpath.normpath("/" + written).lstrip("/")
    if written.endswith(("/", "/.", "/..")) and path != "/":
        path += "/"
    return Place(f"{parts.scheme}://{host}{port_suffix(parts.scheme, port)}", path)


def origin_of(url: str) -> str:
    return place.origin if (place := place_of(url)) else ""


def extension_of(path: str) -> str:
    _, dot, extension = path.rpartition("/")[2].partition(";")[0].rpartition(".")
    return extension.lower() if dot else ""


def are_twins(origin: str, other: str) -> bool:
    """Whether a start URL may move from one to the other: to or from `www`, or from http to https."""
    first, second = urlsplit(origin), urlsplit(other)
    same_host = (first.hostname or "").removeprefix("www.") == (second.hostname or "").removeprefix("www.")
    upgraded = (first.scheme, second.scheme) == ("http", "https")
    return same_host and (upgraded or (first.scheme, first.port) == (second.scheme, second.port))


def twins_of(origin: str) -> list[str]:
    """With and without `www`, by http and by https."""
    host = origin.partition("://")[2].removeprefix("www.")
    return [f"{scheme}://{www}{host}" for scheme in WEB_PORTS for www in ("", "www.")]


class Scope:
    """`moves` are the redirects that start URLs took in an earlier crawl, as `follow_start` recorded them."""

    def __init__(
        self,
        site: Site,
        documents: frozenset[str] = frozenset(),
        turned_off: frozenset[str] = frozenset(),
        moves: Iterable[tuple[str, str]] = (),
    ) -> None:
        self.site, self.documents, self._turned_off = site, documents, turned_off
        self.folders = folders_of(site)
        self.moves: list[tuple[str, str]] = []
        self._starts = {place: place.folder for start in site.start if is_web(start) and (place := place_of(start))}
        self._roots: dict[str, tuple[str, ...]] = {}
        self._twins: dict[str, str] = {}  # each ends with a slash
        self._index_roots()
        for start, target in moves:
            self.follow_start(start, target)

    @property
    def roots(self) -> list[Place]:
        return [Place(origin, path) for origin, paths in self._roots.items() for path in paths]

    def follow_start(self, start: str, target: str) -> None:
        """A start URL redirects. Its twin joins the scope, and `/docs` turning out to be `/docs/` narrows it."""
        old, new = place_of(start), place_of(target)
        if old not in self._starts or not old or not new or not are_twins(old.origin, new.origin):
            return
        folder = new.path if new.path == old.path + "/" else self._starts[old].path
        for place, root in self._starts.items():
            if place.path == old.path and are_twins(place.origin, old.origin):
                self._starts[place] = Place(root.origin, folder)
        self._starts.setdefault(
            Place(new.origin, new.path if new.path.startswith(folder) else folder), Place(new.origin, folder)
        )
        self._index_roots()
        if (start, target) not in self.moves:
            self.moves.append((start, target))

    def _index_roots(self) -> None:
        self._roots = {}
        for root in dict.fromkeys(self._starts.values()):
            self._roots[root.origin] = (*self._roots.get(root.origin, ()), root.path)
        self._twins = {
            f"{twin}/": f"{origin}/" for origin in self._roots for twin in twins_of(origin) if twin not in self._roots
        }
        self._twin_origins = tuple(self._twins)

    def at_home(self, url: str) -> str:
        """A URL on the `www` or `http` twin of a start's host, as that host would write it. Any other as it is."""
        if not url.startswith(self._twin_origins):
            return url
        path = url.index("/", len("https://")) + 1
        return self._twins[url[:path]] + url[path:]

    def on_host(self, url: str) -> bool:
        return origin_of(url) in self._roots

    def is_foreign(self, url: str) -> bool:
        """Neither on a start's host nor on its twin."""
        return not self.on_host(self.at_home(url))

    def root_of(self, url: str) -> Place | None:
        """The start folder that holds a web URL, or its twin."""
        if not (place := place_of(self.at_home(url))):
            return None
        paths = [path for path in self._roots.get(place.origin, ()) if (place.path + "/").startswith(path)]
        return Place(place.origin, max(paths, key=len)) if paths else None

    def folder_of(self, url: str) -> Folder | None:
        return next((folder for folder in self.folders if folder.relative(url) is not None), None)

    def link_refusal(self, url: str, *, listing: bool = False, as_page: bool = False) -> str | None:
        """Why a URL is not requested from the web. A sitemap or feed (`listing`) may be anywhere on a start's host.

        With `as_page`, it does not matter that it is named like an image or a script.
        """
        if len(url) > MAX_URL_LENGTH:
            return f"It is longer than {MAX_URL_LENGTH:,} characters."
        if not (place := place_of(url)):
            return "It is not a web address."
        if place.origin not in self._roots:
            if (home := self.at_home(url)) != url and are_twins(origin_of(home), place.origin):
                return self.link_refusal(home, listing=listing, as_page=as_page) or self.denial(url)
            return f"It is outside the site: no start URL is on {place.origin}."
        if listing:
            return self.denial(url)
        extension = extension_of(place.path)
        if not (place.path + "/").startswith(self._roots[place.origin]) and extension not in self.documents:
            folders = ", ".join(place.origin + path for path in self._roots[place.origin])
            return f"It is outside the site, which starts at {folders}."
        if (extension in _GATEWAYS and "?" in url) or (as_page and self._is_skipped_by_default(extension)):
            extension = ""
        return self._rule_refusal(url, extension, is_start=place in self._starts)

    def refusal(self, url: str) -> str | None:
        """Why a page or file is no part of the site, whether it would come from the web or from a start folder."""
        if (folder := self.folder_of(url)) is None:
            return self.link_refusal(url, as_page=True)
        relative = folder.relative(url) or ""
        refusal = folder.refusal(relative) or self._rule_refusal(url, extension_of(relative), is_start=False)
        return self.link_refusal(url) and refusal if self.root_of(url) else refusal

    def skipped_type(self, extension: str) -> str | None:
        if extension in self.site.exclude_extensions:
            return f'exclude_extensions lists "{extension}".'
        if extension in self._turned_off:
            return f"The site's settings turn .{extension} files off."
        if self._is_skipped_by_default(extension):
            return f"By its extension .{extension} it is {_KIND_OF[extension]}, and those are skipped."
        return None

    def _is_skipped_by_default(self, extension: str) -> bool:
        return extension in _KIND_OF and not (
            extension in self.documents or extension in self._turned_off or extension in self.site.exclude_extensions
        )

    def _rule_refusal(self, url: str, extension: str, *, is_start: bool) -> str | None:
        if refusal := self.denial(url):
            return refusal
        if is_start:
            return None
        if self.site.allow and not any(matches(pattern, url) for pattern in self.site.allow):
            return "It matches none of the patterns in allow."
        return self.skipped_type(extension)

    def denial(self, url: str) -> str | None:
        for position, pattern in enumerate(self.site.deny):
            if matches(pattern, url):
                return f"It matches deny[{position}]: '{pattern}'."
        rule = denied_by_preset(self.site, url)
        return f"It is kept out by {rule}." if rule else None


def matches(pattern: str, url: str) -> bool:
    """Owners write a URL as their browser shows it, or as it is sent."""
    spellings = (url, unquote(url)) if "%" in url else (url,)
    if _PLAIN_PATTERN.fullmatch(pattern):  # a time limit costs more than such a search
        return any(pattern in each for each in spellings)
    return any(search(pattern, each) for each in spellings)
