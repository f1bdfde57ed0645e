"""Which formats a site reads: Siteseek's own, those of other packages, and textract's."""

import functools
import hashlib
import importlib
import logging

from catalog.content import Content
from pipelines.extractors import tesseract
from pipelines.extractors.base import Extractor, Format, Source
from pipelines.extractors.formats import long_tail
from sites.site import Site

ENTRY_POINT_GROUP = "siteseek.extractors"

logger = logging.getLogger(__name__)


def _late(module: str, function: str) -> Extractor:
    def extract(source: Source, site: Site) -> Content:
        extractor: Extractor = getattr(importlib.import_module(f"pipelines.extractors.{module}"), function)
        return extractor(source, site)

    return extract


def _own(type_: str, module: str, more_extensions: str, *media_types: str) -> Format:
    return Format(type_, _late(module, f"extract_{type_}"), (type_, *more_extensions.split()), media_types)


_OOXML = "application/vnd.openxmlformats-officedocument."
_ODF = "application/vnd.oasis.opendocument."

HTML = _own("html", "html", "htm xhtml shtml", "text/html", "application/xhtml+xml")
BUILT_IN = (
    _own("pdf", "pdf", "", "application/pdf", "application/x-pdf"),
    _own("doc", "office", "dot", "application/msword"),
    _own("docx", "office", "docm dotx dotm", _OOXML + "wordprocessingml.document"),
    _own("xls", "office", "xlt", "application/vnd.ms-excel"),
    _own("xlsx", "office", "xlsm xltx xltm", _OOXML + "spreadsheetml.sheet"),
    _own("ppt", "office", "pps", "application/vnd.ms-powerpoint"),
    _own("pptx", "office", "pptm ppsx ppsm potx potm", _OOXML + "presentationml.presentation"),
    _own("odt", "office.opendocument", "ott fodt", _ODF + "text"),
    _own("ods", "office.opendocument", "ots fods", _ODF + "spreadsheet"),
    _own("odp", "office.opendocument", "otp fodp", _ODF + "presentation"),
    _own("rtf", "office.rtf", "", "application/rtf", "text/rtf"),
    _own("epub", "text.epub", "", "application/epub+zip"),
    _own("eml", "text.mail", "", "message/rfc822"),
    _own("txt", "text.plain", "text", "text/plain"),
    _own("md", "text.markdown", "markdown", "text/markdown", "text/x-markdown"),
    _own("csv", "text.delimited", "tsv", "text/csv", "application/csv", "text/tab-separated-values"),
)


def formats(site: Site) -> dict[str, Format]:
    """Every document format by type, turned off or not. A plug-in replaces a format of the same type."""
    return _formats(site.ocr_images)


def is_turned_off(format_: Format, site: Site) -> bool:
    """An owner may name a type by any of its extensions."""
    return not {format_.type, *format_.extensions}.isdisjoint(site.exclude_types)


def document_extensions(site: Site) -> frozenset[str]:
    """The extensions, without the dot, of the documents that this site reads."""
    read = [format_ for format_ in formats(site).values() if not is_turned_off(format_, site)]
    return frozenset(extension for format_ in read for extension in format_.extensions)


def turned_off_extensions(site: Site) -> frozenset[str]:
    """The extensions of the types in `exclude_types`, which need not be fetched."""
    off = [format_ for format_ in formats(site).values() if is_turned_off(format_, site)]
    return frozenset(site.exclude_types).union(*(format_.extensions for format_ in off))


def readers_fingerprint(site: Site) -> str:
    """Changes when a plug-in, textract, or the OCR that this site asks for is installed, upgraded or removed."""
    readers = [release for release, _ in _plug_ins()]
    readers += [format_.type for format_ in long_tail.formats(site.ocr_images)]
    if site.ocr or site.ocr_images:
        readers.append(tesseract.obstacle(site))
    return hashlib.sha256(repr(readers).encode()).hexdigest()[:16]


@functools.cache
def _formats(images: bool) -> dict[str, Format]:
    found = (*long_tail.formats(images), *BUILT_IN, *(format_ for _, format_ in _plug_ins()))
    # Plug-ins come first, so that they win an extension or a media type that two formats claim.
    return dict(reversed({format_.type: format_ for format_ in found}.items()))


@functools.cache
def _plug_ins() -> list[tuple[str, Format]]:
    """The formats of other packages, each with its name and version."""
    from importlib.metadata import entry_points

    found = []
    for entry in sorted(entry_points(group=ENTRY_POINT_GROUP), key=lambda entry: entry.value):
        try:
            if not isinstance(format_ := entry.load(), Format):
                raise TypeError("it is not a pipelines.extractors.base.Format")
        except Exception as error:
            logger.warning("The extractor %s is left out: %s. Mend or uninstall its package.", entry.value, error)
        else:
            found.append((f"{entry.value} {entry.dist.version if entry.dist else ''}", format_))
    return found
