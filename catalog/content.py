"""What an extractor reads from one page or document.

The store keeps it packed. Blocks and links are packed as arrays, so a new field goes last and has a default.
"""

import threading

import msgspec
import zstandard

Written = str | float  # a field's value as a page or a record gives it


class Block(msgspec.Struct, array_like=True, gc=False):
    """A run of text that a reader sees as one piece: a paragraph, a heading, a cell, a list item."""

    text: str  # never empty, on one line, with single spaces
    kind: str = "text"  # or "h1" to "h6", "term" (the thing that a definition defines), "code", "alt"
    heading: str = ""  # the nearest heading above
    anchor: str = ""  # the fragment that leads here, without "#" and not percent-encoded: an id, or "page=3"
    container: str = ""  # the path of the enclosing elements in a web page
    linked: int = 0  # how many characters of the text are link text
    ids: str = ""  # ids and names of the elements that start at this block, separated by spaces


class Link(msgspec.Struct, array_like=True, gc=False):
    url: str  # absolute http(s), or file: in a page that was read from a folder; without the fragment
    text: str = ""
    fragment: str = ""
    block: int = -1  # the position in Content.blocks of the block that holds its text
    kind: str = "link"  # or "frame", "feed"
    nofollow: bool = False


class Content(msgspec.Struct, omit_defaults=True):
    type: str  # "html", "pdf", "docx", ...
    title: str = ""  # as the file declares it; empty if it has none, or only junk
    description: str = ""
    keywords: str = ""
    language: str = ""  # the primary subtag, in small letters
    date: str = ""  # ISO 8601, as the file declares it
    blocks: list[Block] = []
    links: list[Link] = []
    canonical: str = ""  # absolute
    refresh: str = ""  # absolute target of a meta refresh
    refresh_seconds: float = 0
    robots: list[str] = []  # the content of each robots or siteseek meta tag
    has_scripts: bool = False
    note: str = ""  # what the owner should know, such as why there is no text
    file_name: str = ""  # of a download, as Content-Disposition gives it
    masked: dict[str, str] = {}  # the text of each block with data-nosnippet in it, and what may be shown of that
    alternates: dict[str, str] = {}  # hreflang: the absolute URL of the page in each language, by its tag
    trail: list[str] = []  # its breadcrumbs, without the home page. The last is its own, or empty
    fields: dict[str, list[Written]] = {}  # the owner's, not yet typed
    locale: str = ""  # the language with its region, where a field needs it
    roles: list[list[str]] = []  # of each siteseek-roles meta tag


class _Text(Content):
    links: msgspec.Raw = msgspec.Raw()  # type: ignore[assignment]  # passed over, not decoded


class _Codec(threading.local):
    """Making one costs as much as a page does, and two threads cannot share it."""

    def __init__(self) -> None:
        self.compress = zstandard.ZstdCompressor(1).compress
        self.decompress = zstandard.ZstdDecompressor().decompress


_CODEC = _Codec()
_DECODER, _TEXT_DECODER = msgspec.msgpack.Decoder(Content), msgspec.msgpack.Decoder(_Text)


def pack(content: Content) -> bytes:
    return _CODEC.compress(msgspec.msgpack.encode(content))


def unpack(packed: bytes, *, links: bool = True) -> Content:
    """Most readers need only the text, and the links take a quarter of the time."""
    content: Content = (_DECODER if links else _TEXT_DECODER).decode(_CODEC.decompress(packed))
    if not links:
        content.links = []
    return content
