"""Collects the text of a document as blocks, each with the heading and the anchor that lead to it."""

import re
import unicodedata

from catalog.content import Block, Content
from pipelines.extractors.typography import LOWERED, RAISED, close_up, part_marks

MAX_CHARACTERS = 10_000_000
BLOCK_CHARACTERS = 2000
HEADING_CHARACTERS = 200

_COLOUR_CODE = re.compile(r"\x1b\[[0-9;]*m")  # in a log that was written for a terminal
_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\u200c\u200d\u2060\ufeff\ufffc\ufffe\uffff]")
# A zero-width space parts words. Symbol fonts put their bullets in the private use area.
_SPACE_LIKE = re.compile("[\u200b\ue000-\uf8ff]")
# Ligatures, and the shaped Arabic letters and the radicals that PDF fonts give in place of what people type.
_GLYPH_FORMS = re.compile("[\u0132\u0133\u2f00-\u2fd5\ufb00-\ufdff\ufe70-\ufefc]+")
_SURROGATE = re.compile("[\ud800-\udfff]")
_DEFAULT_SHEET_NAME = re.compile(
    r"(?:sheet|tabelle|feuil(?:le)?|hoja|foglio|folha|planilha|plan|blad|ark|arkusz|list|taul|munka|sayfa|лист|工作表)"
    r" ?\d{1,3}",
    re.I,
)
_BLANK_LINE = re.compile(r"\n[^\S\n]*\n|\r[^\S\r\n]*\r|[\f\u2029]")


def clean(text: str) -> str:
    """Valid Unicode on one line, with single spaces, spelled as it would be typed."""
    if not (text.isascii() and text.isprintable()):
        if RAISED in text or LOWERED in text:
            text = part_marks(text)
        if _SURROGATE.search(text):
            text = text.encode("utf-16", "surrogatepass").decode("utf-16", "ignore")
        text = _SPACE_LIKE.sub(" ", _INVISIBLE.sub("", _COLOUR_CODE.sub("", text)))
        text = _GLYPH_FORMS.sub(lambda forms: unicodedata.normalize("NFKC", forms[0]), text)
        text = unicodedata.normalize("NFC", text)
    return " ".join(text.split())


class Outline:
    """Takes text in reading order. What comes after MAX_CHARACTERS is left out, and the note says so."""

    def __init__(self) -> None:
        self.blocks: list[Block] = []
        self.note = ""
        self._heading = ""
        self.anchor = ""
        self._room = MAX_CHARACTERS

    @property
    def full(self) -> bool:
        return self._room < 0

    def start_part(self, anchor: str = "", name: str = "") -> None:
        """Begin a slide, sheet or chapter. Its text stands under its name until a heading comes."""
        self._heading, self.anchor = clean(name), clean(anchor)

    def start_sheet(self, anchor: str, name: str) -> None:
        """A name that the author chose is text; one such as "Sheet1" is not."""
        self.start_part(anchor, name)
        if not _DEFAULT_SHEET_NAME.fullmatch(name):
            self.add_heading(name)

    def add_heading(self, text: str, level: int = 2) -> None:
        if len(text := clean(close_up(text))) > HEADING_CHARACTERS:
            self.add(text)  # a paragraph in a heading's style
        elif text:
            self._heading = text
            self.add(text, f"h{min(max(level, 1), 6)}")

    def add_paragraphs(self, text: str) -> None:
        """Blank lines part the paragraphs."""
        for paragraph in _BLANK_LINE.split(text):
            self.add(paragraph)

    def add(self, text: str, kind: str = "text") -> None:
        if self.full:
            return
        text = clean(text)
        kept = text[: self._room]
        self._room -= len(text)
        start = 0
        while start < len(kept):
            end = _block_end(kept, start)
            self.blocks.append(Block(kept[start:end].strip(), kind, self._heading, self.anchor))
            start = end + (kept[end : end + 1] == " ")

    def content(self, type_: str) -> Content:
        note = f"Only its first {MAX_CHARACTERS:,} characters are searched." if self.full else self.note
        return Content(type_, blocks=self.blocks, note=note)


def _block_end(text: str, start: int) -> int:
    """Long text is parted after a sentence if it has any, so that phrases stay whole."""
    if len(text) - start <= 2 * BLOCK_CHARACTERS:
        return len(text)
    for mark in (". ", "。", " "):
        if (position := text.find(mark, start + BLOCK_CHARACTERS, start + 2 * BLOCK_CHARACTERS)) >= 0:
            return position + 1
    return start + 2 * BLOCK_CHARACTERS
