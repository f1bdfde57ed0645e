"""EPUB books, chapter by chapter."""

import posixpath
import re
from urllib.parse import unquote

from catalog.content import Content
from pipelines.extractors.base import ExtractionError, Locked, Source
from pipelines.extractors.blocks import Outline
from pipelines.extractors.office.package import Element, Package, describe
from pipelines.extractors.text.markup import add_html
from sites.site import Site

# A chapter is XML, where these may close themselves. To an HTML parser they would swallow the rest of it.
_SELF_CLOSED = re.compile(
    rb"<(title|script|style|textarea|iframe|noscript|template|video|audio|object)\b[^<>]*/>", re.I
)
_DECLARES_ENCODING = re.compile(rb"<\?xml[^>]*encoding")
_TAG = re.compile(r"<[^<>]*>")


def extract_epub(source: Source, site: Site) -> Content:
    package = Package(source.body, site)
    if (root := package.xml("META-INF/container.xml").find(".//{*}rootfile[@full-path]")) is None:
        raise ExtractionError("The book is damaged: it does not name its package file.")
    book = package.xml(path := root.get("full-path"))
    chapters = _chapters(book, posixpath.dirname(path))
    # Many open books list their fonts here.
    encrypted = package.optional_xml("META-INF/encryption.xml").iter("{*}CipherReference")
    if not {unquote(part.get("URI", "")) for part in encrypted}.isdisjoint(chapters):
        raise Locked("The book is encrypted (DRM). Publish an open copy to have it searched.")

    outline = Outline()
    for chapter in chapters:
        if chapter not in package:
            outline.note = "The book is damaged: a chapter is missing."
        elif not outline.full:
            markup = _SELF_CLOSED.sub(b"", package.read(chapter))
            header = "text/html" if _DECLARES_ENCODING.match(markup) else "text/html; charset=utf-8"
            outline.start_part()
            add_html(Source(source.url, markup, header), site, outline)
    content = describe(outline.content("epub"), book)
    content.description = _TAG.sub(" ", content.description)
    return content


def _chapters(book: Element, folder: str) -> list[str]:
    """The paths of the text files in reading order, each once."""
    paths = {
        item.get("id"): posixpath.normpath(posixpath.join(folder, unquote(item.get("href", "").partition("#")[0])))
        for item in book.iter("{*}item")
        if item.get("media-type", "html").endswith(("html", "xml", "document"))
    }
    spine = (paths.get(entry.get("idref")) for entry in book.iter("{*}itemref"))
    return list(dict.fromkeys(filter(None, spine)))
