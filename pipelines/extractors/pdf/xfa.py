"""Dynamic XFA forms. Their one real page only asks for Adobe Reader; the form itself is XML."""

import ctypes
from collections.abc import Iterator

import pypdfium2
from pypdfium2 import raw

from pipelines.extractors.base import ExtractionError
from pipelines.extractors.office.package import parse_xml
from pipelines.extractors.pdf.model import Line

_FILLED_IN = "{http://www.xfa.org/schema/xfa-data/1.0/}data"


def form_lines(document: pypdfium2.PdfDocument) -> list[Line]:
    """The form's labels and paragraphs, then what was typed into it. Empty for any other PDF."""
    if document.get_formtype() != raw.FORMTYPE_XFA_FULL:
        return []
    try:
        form = parse_xml(b"".join(_packets(document)))
    except ExtractionError:
        return []
    texts = [value.text or "" for value in form.iterfind("{*}template//{*}value/{*}text")]
    texts += ["".join(paragraph.itertext()) for paragraph in form.iterfind("{*}template//{*}exData//{*}p")]
    texts += [text for data in form.iter(_FILLED_IN) for text in data.itertext()]
    return [line for text in texts if text.strip() for line in (Line(text), Line(""))]


def _packets(document: pypdfium2.PdfDocument) -> Iterator[bytes]:
    """The pieces of one XML document."""
    size = ctypes.c_ulong()
    for number in range(raw.FPDF_GetXFAPacketCount(document)):
        if raw.FPDF_GetXFAPacketContent(document, number, None, 0, size):
            buffer = ctypes.create_string_buffer(size.value)
            raw.FPDF_GetXFAPacketContent(document, number, buffer, size.value, size)
            yield buffer.raw
