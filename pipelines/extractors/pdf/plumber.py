"""Reads a PDF with pdfplumber, which is slow and finds the cells of ruled tables."""

import contextlib
import functools
import io
import re
from collections.abc import Callable, Iterator
from typing import Any

from pypdfium2 import PdfiumError

from pipelines.extractors.pdf import glyphs, pdfium
from pipelines.extractors.pdf.model import STAMP_CHARACTERS, Line, Page, Pdf, lines_of

# Drawing order keeps columns apart, and a gap that is relative to the type finds the spaces of tightly set text.
_SPACE = 0.15
_WORDS = {"use_text_flow": True, "x_tolerance_ratio": _SPACE}
_UNMAPPED_GLYPH = re.compile(r"\(cid:\d+\)")


def read(body: bytes) -> Pdf:
    import pdfplumber

    with pdfplumber.open(io.BytesIO(body)) as document:
        info = {key: value for key, value in document.metadata.items() if isinstance(value, str)}
        language = document.doc.catalog.get("Lang")
        by_pdfium = functools.cache(lambda: pdfium.read(body).pages)
        return Pdf([_page(page, by_pdfium) for page in document.pages], info, _text(language))


def _page(page: Any, by_pdfium: Callable[[], list[Page]]) -> Page:
    if sum(not character["upright"] for character in page.chars) > len(page.chars) / 2:
        # pdfplumber scatters the letters of text that runs sideways.
        with contextlib.suppress(PdfiumError, IndexError):
            page.close()
            return by_pdfium()[int(page.page_number) - 1]
    lines = list(_lines(_mended(page)))
    characters = sum(len(line.text) for line in lines)
    covered = sum(image["width"] * image["height"] for image in page.images)
    scanned = bool(page.objects) if not characters else covered > page.width * page.height / 2
    result = Page(lines, list(_remarks(page)), scanned and characters <= STAMP_CHARACTERS)
    result.has_files = any("FS" in annotation for annotation in _annotations(page))
    page.close()
    return result


def _mended(page: Any) -> Any:
    """pdfplumber makes words from the characters and their places, so the edits are made to those."""
    characters: list[dict[str, Any]] = []
    last = None
    for character in page.chars:
        if last and abs(character["top"] - last["top"]) > last["size"]:
            characters.append({**last, "text": "\n"})
        elif last and character["x0"] - last["x1"] > _SPACE * last["size"]:
            characters.append({**last, "text": " "})
        characters.append(last := character)

    def box_at(position: int) -> glyphs.Box:
        return glyphs.Box(*(characters[position][side] for side in ("x0", "y0", "x1", "y1")))

    text = "".join(character["text"][:1] or " " for character in characters)
    edits = glyphs.edits(text, box_at)
    for position, edit in sorted(edits.items(), reverse=True):
        characters[position]["text"] = edit + characters[position]["text"][1:]
        if text[position] == " ":  # the gap closes
            following = characters[position + 1]
            characters[position - 1]["x1"] = characters[position]["x0"] = following["x0"]
    return page.filter(lambda thing: thing.get("text") != "") if edits else page


def _lines(page: Any) -> Iterator[Line]:
    """The text around the tables, then each row as a paragraph."""
    tables = page.find_tables()
    boxes = [(table.bbox, table.cells) for table in tables]

    def in_table(thing: dict[str, Any]) -> bool:
        return any(_is_inside(thing, cell) for box, cells in boxes if _is_inside(thing, box) for cell in cells)

    around = page.filter(lambda thing: not in_table(thing))
    yield from lines_of(_UNMAPPED_GLYPH.sub("", around.extract_text(**_WORDS)))
    for table in tables:
        for row in table.extract(**_WORDS):
            yield Line("")
            yield Line(" ".join(line.text for line in lines_of(_UNMAPPED_GLYPH.sub("", " ".join(filter(None, row))))))


def _annotations(page: Any) -> list[dict[str, Any]]:
    from pdfminer.pdftypes import resolve1

    return [entry for entry in map(resolve1, resolve1(page.page_obj.annots) or []) if isinstance(entry, dict)]


def _remarks(page: Any) -> Iterator[str]:
    from pdfminer.pdftypes import resolve1

    for annotation in _annotations(page):
        if not resolve1(annotation.get("F", 0)) & 2:  # 2 hides it
            yield _text(resolve1(annotation.get("V") or annotation.get("Contents")))


def _text(value: object) -> str:
    from pdfminer.utils import decode_text

    return decode_text(value) if isinstance(value, bytes) else ""


def _is_inside(thing: dict[str, Any], box: tuple[float, float, float, float]) -> bool:
    left, top, right, bottom = box
    return bool(
        left <= (thing["x0"] + thing["x1"]) / 2 < right and top <= (thing["top"] + thing["bottom"]) / 2 < bottom
    )
