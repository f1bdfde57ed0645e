"""The zip archives of XML behind Office, OpenDocument and EPUB files."""

import io
import zipfile
import zlib
from typing import Any

from lxml import etree

from catalog.content import Content
from pipelines.extractors.base import ExtractionError, TooLarge
from sites.site import Site

MAX_PARTS = 65_535

Element = Any  # lxml has no type annotations

_DAMAGED = "The file is damaged or cut short"


class Package:
    """Refuses an archive that would unpack past the site's limit, before anything is unpacked."""

    def __init__(self, body: bytes, site: Site) -> None:
        try:
            self._archive = zipfile.ZipFile(io.BytesIO(body))
        except (zipfile.BadZipFile, ValueError):
            raise ExtractionError(f"{_DAMAGED}: it does not unpack.") from None
        parts = self._archive.infolist()
        if len(parts) > MAX_PARTS:
            raise TooLarge(f"It has {len(parts):,} parts, and the limit is {MAX_PARTS:,}.")
        if (megabytes := sum(part.file_size for part in parts) / 2**20) > site.unpacked_megabytes:
            raise TooLarge(
                f"It unpacks to {megabytes:,.0f} MB, and the limit is {site.unpacked_megabytes:g}. "
                "Raise unpacked_megabytes to read it."
            )
        self._parts = {part.filename.lower().replace("\\", "/"): part for part in parts}

    def __contains__(self, name: str) -> bool:
        return name.lower() in self._parts

    def names(self) -> list[str]:
        return list(self._parts)

    def read(self, name: str) -> bytes:
        if (part := self._parts.get(name.lower())) is None:
            raise ExtractionError(f"{_DAMAGED}: its part {name} is missing.")
        try:
            with self._archive.open(part) as stream:
                # With a size given, a part that lies about its own is not unpacked any further.
                return stream.read(part.file_size + 1)
        except (zipfile.BadZipFile, zlib.error, EOFError):
            raise ExtractionError(f"{_DAMAGED}: its part {name} does not unpack.") from None

    def xml(self, name: str) -> Element:
        return parse_xml(self.read(name))

    def optional_xml(self, name: str) -> Element:
        """An empty element for a part that is missing or damaged, since the text can do without it."""
        try:
            return self.xml(name)
        except ExtractionError:
            return etree.Element("missing")


def parse_xml(markup: bytes) -> Element:
    """Entities are never expanded, and nothing that the markup names is opened."""
    parser = etree.XMLParser(resolve_entities=False, huge_tree=True, remove_comments=True, remove_pis=True)
    try:
        return etree.fromstring(markup.lstrip(), parser)
    except etree.XMLSyntaxError as error:
        if error.code == etree.ErrorTypes.ERR_NO_MEMORY:
            raise MemoryError from None
        raise ExtractionError(f"{_DAMAGED}: its XML is not valid ({error.msg}).") from None


def attribute(node: Element, name: str) -> str:
    """In whichever namespace, since that differs between versions of a format."""
    return next((str(value) for key, value in node.items() if key.endswith("}" + name)), "")


def describe(content: Content, properties: Element) -> Content:
    """Fill in the Dublin Core properties, which all three families use."""

    def values(*names: str) -> list[str]:
        return [node.text for name in names for node in properties.iter("{*}" + name) if (node.text or "").strip()]

    def first(*names: str) -> str:
        return next(iter(values(*names)), "")

    # A book's subjects are keywords. In an office file, the subject is a line about it.
    is_book = content.type == "epub"
    content.title = first("title")
    content.description = first("description") or ("" if is_book else first("subject"))
    content.keywords = ", ".join(values("subject") if is_book else values("keywords", "keyword"))
    content.language = first("language") or content.language
    content.date = first("modified", "date", "created", "creation-date")
    return content
