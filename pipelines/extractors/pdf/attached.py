"""The files inside a PDF: those of the whole document, which make up a portfolio, and those pinned to a page."""

import contextlib
import ctypes
import functools
from collections.abc import Iterator
from typing import Any

import pypdfium2
from pypdfium2 import raw

from pipelines.extractors.attachments import Attachment
from pipelines.extractors.base import ExtractionError
from pipelines.extractors.pdf.model import Pdf
from pipelines.extractors.pdf.pdfium import string_of


def attached_files(body: bytes, pdf: Pdf) -> Iterator[Attachment]:
    """Each can be loaded until the next is asked for."""
    with contextlib.suppress(pypdfium2.PdfiumError), pypdfium2.PdfDocument(body) as document:
        for number in range(document.count_attachments()):
            yield from _file(raw.FPDFDoc_GetAttachment(document, number))
        for number in (number for number, page in enumerate(pdf.pages[: len(document)]) if page.has_files):
            page = document[number]
            for position in range(raw.FPDFPage_GetAnnotCount(page)):
                annotation = raw.FPDFPage_GetAnnot(page, position)
                yield from _file(raw.FPDFAnnot_GetFileAttachment(annotation), f"page={number + 1}")
                raw.FPDFPage_CloseAnnot(annotation)
            page.close()


def _file(handle: Any, anchor: str = "") -> Iterator[Attachment]:
    if handle:
        # A portfolio puts the number of its folder before a name.
        name = string_of(raw.FPDFAttachment_GetName, handle).rpartition(">")[2]
        media_type = string_of(raw.FPDFAttachment_GetSubtype, handle)
        yield Attachment(name, media_type, functools.partial(_load, handle), anchor)


def _load(handle: Any) -> bytes:
    size = ctypes.c_ulong()
    if not raw.FPDFAttachment_GetFile(handle, None, 0, size):
        raise ExtractionError("Its content is missing.")
    buffer = ctypes.create_string_buffer(size.value)
    raw.FPDFAttachment_GetFile(handle, buffer, size.value, size)
    return buffer.raw
