"""Reads a PDF with PDFium, the fast reader."""

import bisect
import ctypes
import functools
import math
import re
from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any

import pypdfium2
from pypdfium2 import raw

from pipelines.extractors.base import Locked
from pipelines.extractors.blocks import MAX_CHARACTERS
from pipelines.extractors.pdf import glyphs, xfa
from pipelines.extractors.pdf.model import BROKEN_WORD, NEEDS_PASSWORD, STAMP_CHARACTERS, Line, Page, Pdf
from pipelines.extractors.typography import part_marks

_FIELDS_WITH_TEXT = (raw.FPDF_FORMFIELD_TEXTFIELD, raw.FPDF_FORMFIELD_COMBOBOX, raw.FPDF_FORMFIELD_LISTBOX)
_LINE_END = re.compile(f"\r\n|[\x02{BROKEN_WORD}]")
_TWO_UNITS = re.compile("[\U00010000-\U0010ffff]")
_WORD = re.compile(r"[^\W\d_]+")


def read(body: bytes) -> Pdf:
    try:
        document = pypdfium2.PdfDocument(body)
    except pypdfium2.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise Locked(NEEDS_PASSWORD) from None
        raise
    with document:
        document.init_forms()
        info = {
            key: string_of(raw.FPDF_GetMetaText, document, key.encode())
            for key in ("Title", "Subject", "Keywords", "ModDate", "CreationDate")
        }
        pages = [Page(form)] if (form := xfa.form_lines(document)) else list(_pages(document))
        bookmarks = [(string_of(raw.FPDFBookmark_GetTitle, mark), _target(mark)) for mark in document.get_toc()]
        _add_telling_bookmarks(bookmarks, pages)
        return Pdf(pages, info, string_of(raw.FPDFCatalog_GetLanguage, document), {title for title, _ in bookmarks})


def _target(bookmark: pypdfium2.PdfBookmark) -> int:
    """The index of the page that it leads to, or else of the first."""
    destination = bookmark.get_dest()
    return int((destination and destination.get_index()) or 0)


def _add_telling_bookmarks(bookmarks: list[tuple[str, int]], pages: list[Page]) -> None:
    """Most bookmarks repeat a heading. One that says more, as in a bundle of scans, is text of its page."""

    @functools.cache
    def text_of(number: int) -> str:
        return " ".join(line.text for line in pages[number].lines).lower()

    for title, number in bookmarks:
        if number < len(pages) and not all(word in text_of(number) for word in _WORD.findall(title.lower())):
            pages[number].remarks.append(title)


def _pages(document: pypdfium2.PdfDocument) -> Iterator[Page]:
    characters = 0
    for number in range(len(document)):
        if characters > 2 * MAX_CHARACTERS:
            return
        try:
            page = document[number]
            text_page = _upright_text(page)
        except pypdfium2.PdfiumError:
            yield Page(damaged=True)
            continue
        text = text_page.get_text_range()
        characters += len(text)
        result = Page(list(_lines(text, text_page.raw)), scanned=_is_scan(page, text))
        _add_annotations(page.raw, document.formenv, result)
        yield result
        page.close()


def _upright_text(page: pypdfium2.PdfPage) -> pypdfium2.PdfTextPage:
    """PDFium orders text as the page is shown, which jumbles the lines of a page that is shown sideways."""
    text_page, matrix = page.get_textpage(), raw.FS_MATRIX()
    count = text_page.count_chars()
    angles = Counter(
        round(math.atan2(matrix.b, matrix.a) * 2 / math.pi) % 4 * 90
        for index in range(0, count, count // 8 + 1)
        if raw.FPDFText_GetMatrix(text_page, index, matrix)
    )
    angle = max(angles, key=angles.__getitem__, default=None)
    if angle is None or angle == page.get_rotation():
        return text_page
    text_page.close()
    page.set_rotation(angle)
    return page.get_textpage()


def _lines(text: str, text_page: Any) -> Iterator[Line]:
    matrix, rectangle = raw.FS_MATRIX(), raw.FS_RECTF()
    wide = [character.start() for character in _TWO_UNITS.finditer(text)]  # PDFium counts UTF-16 units.

    def index_of(position: int) -> int:
        return int(raw.FPDFText_GetCharIndexFromTextIndex(text_page, position + bisect.bisect_left(wide, position)))

    def size_at(position: int) -> float:
        if not raw.FPDFText_GetMatrix(text_page, index := index_of(position), matrix):
            return 0
        return float(round(raw.FPDFText_GetFontSize(text_page, index) * math.hypot(matrix.c, matrix.d), 1))

    @functools.cache
    def box_at(position: int) -> glyphs.Box:
        if not raw.FPDFText_GetLooseCharBox(text_page, index_of(position), rectangle):
            return glyphs.Box(0, 0, 0, 0)
        return glyphs.Box(rectangle.left, rectangle.bottom, rectangle.right, rectangle.top)

    edits = glyphs.edits(text, box_at)
    edited = sorted(edits)
    last_size = 0.0
    for start, end in _line_spans(text, box_at):
        line = text[start:end]
        if words := line.strip():
            size = size_at(end - len(line.lstrip()))
            if size != last_size:
                # A large first letter makes no heading, and a small footnote mark makes no small line.
                size = size_at(start + len(line) // 2 + (line[len(line) // 2] == " ")) or size
            last_size = size
            if bisect.bisect_left(edited, start) < bisect.bisect_left(edited, end):
                words = part_marks("".join(edits.get(n, text[n]) for n in range(start, end))).strip()
            words = words.replace("\x02", BROKEN_WORD)
            yield Line(words[:-1] + "-" if words.endswith(BROKEN_WORD) else words, size)
        else:
            yield Line("")


def _line_spans(text: str, box: glyphs.Boxes) -> Iterator[tuple[int, int]]:
    """After a hyphen PDFium joins the next line, even if that is the page's footer."""
    start = 0
    for end in _LINE_END.finditer(text):
        if end[0] == "\r\n":
            yield start, end.start()
        elif end.start() and (above := box(end.start() - 1)).bottom - box(end.end()).top > 1.5 * above.height:
            yield start, end.end()
        else:
            continue
        start = end.end()
    yield start, len(text)


def _add_annotations(page: Any, form: Any, result: Page) -> None:
    for number in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, number)
        kind = raw.FPDFAnnot_GetSubtype(annotation)
        hidden = raw.FPDFAnnot_GetFlags(annotation) & raw.FPDF_ANNOT_FLAG_HIDDEN
        result.has_files |= kind == raw.FPDF_ANNOT_FILEATTACHMENT
        if not hidden and kind == raw.FPDF_ANNOT_WIDGET:
            result.remarks.append(_typed(annotation, form))
        elif not hidden and kind not in (raw.FPDF_ANNOT_LINK, raw.FPDF_ANNOT_POPUP):
            result.remarks.append(string_of(raw.FPDFAnnot_GetStringValue, annotation, b"Contents"))
        raw.FPDFPage_CloseAnnot(annotation)


def _typed(widget: Any, form: Any) -> str:
    """The text in a form's field. A field that is shown in several places keeps it apart from its widgets."""
    if form and raw.FPDFAnnot_GetFormFieldType(form, widget) in _FIELDS_WITH_TEXT:
        return string_of(raw.FPDFAnnot_GetFormFieldValue, form, widget)
    # The state of a check box is a name, not a string.
    is_text = raw.FPDFAnnot_GetValueType(widget, b"V") != raw.FPDF_OBJECT_NAME
    return string_of(raw.FPDFAnnot_GetStringValue, widget, b"V") if is_text else ""


def _is_scan(page: pypdfium2.PdfPage, text: str) -> bool:
    """Something is drawn and there is no text, or pictures fill most of a page that has next to none."""
    if not text.strip():
        return bool(raw.FPDFPage_CountObjects(page))
    if len(text) > STAMP_CHARACTERS:
        return False
    boxes = [image.get_bounds() for image in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE])]
    covered = sum((right - left) * (top - bottom) for left, bottom, right, top in boxes)
    return bool(covered > page.get_width() * page.get_height() / 2)


def string_of(function: Callable[..., int], *arguments: Any) -> str:
    """Call one of the functions that first tell the size of a UTF-16 string, then fill a buffer with it."""
    size = function(*arguments, None, 0)
    buffer = (ctypes.c_ushort * (size // 2 + 1))()
    function(*arguments, buffer, size)
    return bytes(buffer).decode("utf-16-le", "ignore").rstrip("\0")
