"""Turns the addresses in a page into URLs that can be fetched."""

import functools
import re
from urllib.parse import unquote, urljoin, urlsplit

from w3lib.url import safe_url_string

from catalog.content import Link
from sites.urls.hosts import PLAIN_URL

_EDGES = "".join(map(chr, range(0x21)))
_BREAKS = re.compile(r"[\t\n\r]")
# These take more from their base than its folder: "", "?page=2", "http:?page=2".
_NEEDS_WHOLE_BASE = re.compile(r"(?:https?:|file:)?(?:\?|$)", re.IGNORECASE)
_SCHEME = re.compile(r"([a-zA-Z][a-zA-Z0-9+.-]*):")
_ABSOLUTE = ("http://", "https://")
# Nothing in such an address needs checking or encoding.
_PLAIN_PATH = re.compile(r"(?!.*//)[\w./-]+", re.ASCII)
_LONGEST_CACHED = 2048


class Addresses:
    """Resolves the addresses of one page. Only a page that is itself a file can lead to a file, in the same scheme."""

    def __init__(self, url: str, base: str, encoding: str, root: str = "") -> None:
        self._root = root  # for a file, the folder that "/" stands for
        self._schemes = (*_ABSOLUTE, "file:///" if url.startswith("file:") else url.partition(":")[0] + "://")
        # Browsers send a query in the page's encoding, unless that is a wide one.
        self._encoding = "utf-8" if encoding.startswith("utf") else encoding
        self._set_base(_join("", url.partition("#")[0], "utf-8"))
        if base and (declared := self.resolve(base)):
            self._set_base(declared)

    def _set_base(self, url: str) -> None:
        self._base = url
        self._folder = _cached_join("", url.partition("?")[0].rpartition("/")[0] + "/", "utf-8")

    def resolve(self, address: str) -> str:
        """The absolute URL without its fragment, or "" if the address is malformed or of another scheme."""
        address = address.strip(_EDGES).partition("#")[0]
        if not address.isprintable():
            address = _BREAKS.sub("", address)
        if self._root and address.startswith("/") and address[1:2] != "/" and not self._base.startswith(_ABSOLUTE):
            address = self._root + address[1:]
        # The less of the base is in the cache's key, the more pages share an entry.
        base = ""
        if not address.startswith(_ABSOLUTE):
            base = self._base if _NEEDS_WHOLE_BASE.match(address) else self._folder
        join = _cached_join if len(address) <= _LONGEST_CACHED else _join
        url = join(base, address, self._encoding)
        return url if url.startswith(self._schemes) else ""

    def resolve_links(self, links: list[Link]) -> list[Link]:
        """Completes links whose `url` is still the address as written, and leaves out those that lead nowhere."""
        urls: dict[str, str] = {}
        resolved = []
        for link in links:
            address, _, fragment = link.url.partition("#")
            if (url := urls.get(address)) is None:
                url = urls[address] = self.resolve(address)
            if url:
                link.url = url
                if fragment := fragment.rstrip(_EDGES):  # what may be a route keeps its escapes
                    link.fragment = fragment if fragment[0] in "/!" else unquote(fragment)
                resolved.append(link)
        return resolved


def _join(base: str, address: str, encoding: str) -> str:
    if base[-1:] in ("", "/") and PLAIN_URL.fullmatch(base + address):
        return base + address
    try:
        if base.count("//") == 1 and base.startswith(("http", "file:")) and _PLAIN_PATH.fullmatch(address):
            return urljoin(base, address)
        url = _attach(base, address) if base else address
        try:
            url = safe_url_string(url, encoding)
        except UnicodeEncodeError:
            url = safe_url_string(url)
        parts = urlsplit(url)
        if parts.scheme != "file" and not parts.hostname:
            return ""
    except ValueError:
        return ""
    return url.replace(parts.netloc, parts.netloc.rpartition("@")[2], 1)


def _attach(base: str, address: str) -> str:
    """Unlike urljoin, this keeps empty segments and reads a backslash as browsers do. Dot segments remain."""
    scheme, host = urlsplit(base)[:2]
    if found := _SCHEME.match(address):
        if found[1].lower() != scheme:
            return address
        address = address[found.end() :]
    start = address[:2].replace("\\", "/")
    if start == "//":
        return f"{scheme}://{address[2:]}"
    if start[:1] == "/":
        return f"{scheme}://{host}/{address[1:]}"
    return (base.partition("?")[0] if start[:1] == "?" else base) + address


_cached_join = functools.lru_cache(maxsize=1 << 15)(_join)
