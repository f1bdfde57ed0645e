"""Rich Text Format, with its footnotes, headers, footers, comments and text boxes."""

import re
from dataclasses import dataclass, field, replace

from catalog.content import Content
from pipelines.extractors.base import ExtractionError, Source, TooLarge
from pipelines.extractors.blocks import Outline
from pipelines.extractors.office.code_pages import codec
from pipelines.extractors.typography import LOWERED, RAISED
from sites.site import Site

MAX_DEPTH = 1000

_TOKEN = re.compile(
    rb"\\(?P<word>[a-zA-Z]{1,32})(?P<number>-?\d{1,10})? ?|\\'(?P<byte>[0-9a-fA-F]{2})|\\(?P<symbol>.)"
    rb"|(?P<brace>[{}])|(?P<text>[^\\{}\r\n]+)",
    re.S,
)
_CHARACTERS = {
    **dict.fromkeys(("tab", "line", "cell", "nestcell", "emspace", "enspace", "qmspace", "~"), " "),
    **{"emdash": "—", "endash": "–", "bullet": "•", "_": "-"},
    **{"lquote": "‘", "rquote": "’", "ldblquote": "“", "rdblquote": "”"},
}
_PARAGRAPH_ENDS = {"par", "row", "nestrow", "sect", "page", "column", "\n", "\r"}
_MARGINS = {part + pages for part in ("header", "footer") for pages in ("", "l", "r", "f")}
_ASIDES = {"footnote", "annotation", "shptxt", "dptxbxtext", *_MARGINS}
_PROPERTIES = {"title", "subject", "keywords", "doccomm"}
# Groups that are marked as safe to skip, and lead to text.
_WRAPPERS = {"shpinst", "shpgrp", "do", "ud", "nesttableprops"}
_SKIPPED = {
    *("colortbl", "stylesheet", "pict", "objdata", "fldinst", "sp", "shprslt", "nonshppict", "nonesttables"),
    *("listtext", "pntext", "pntxta", "pntxtb", "xe", "tc", "ftnsep", "ftnsepc", "listtable", "revtbl"),
}
_CODE_PAGES = {"mac": 10000, "pc": 437, "pca": 850}
_CHARSETS = {
    **{0: 1252, 77: 10000, 128: 932, 129: 949, 130: 1361, 134: 936, 136: 950, 161: 1253, 162: 1254, 163: 1258},
    **{177: 1255, 178: 1256, 186: 1257, 204: 1251, 222: 874, 238: 1250, 254: 437, 255: 850},
}


@dataclass(slots=True)
class _Story:
    """A flow of text: the body, one footnote, one property."""

    paragraphs: list[tuple[str, int]] = field(default_factory=list)  # each with its heading level, or 0
    pieces: list[str] = field(default_factory=list)

    def end_paragraph(self, level: int = 0) -> None:
        self.paragraphs.append(("".join(self.pieces), level))
        self.pieces.clear()


@dataclass(slots=True)
class _Group:
    """What a pair of braces inherits and may change."""

    story: _Story | None  # None where text is not shown
    destination: str = ""
    skipped: bool = False
    font: int | None = None
    fallback_length: int = 1  # the characters after \u that stand in for it
    level: int = 0
    hidden: bool = False
    deleted: bool = False
    raised: bool = False


def extract_rtf(source: Source, site: Site) -> Content:
    if not source.body.removeprefix(b"\xef\xbb\xbf").lstrip().startswith(b"{\\rtf"):
        raise ExtractionError("It is labelled as RTF, but it is not.")
    reader = _Reader()
    outline = Outline()
    if not reader.read(source.body):
        outline.note = "The file is cut short, so some of its text may be missing."
    for text, level in reader.body.paragraphs:
        if level:
            outline.add_heading(text, level)
        else:
            outline.add(text)
    outline.start_part()
    for text in dict.fromkeys(text for story in reader.asides for text, _ in story.paragraphs):
        outline.add(text)
    if outline.note and not outline.blocks:
        raise ExtractionError("The file is cut short before its text begins.")

    content = outline.content("rtf")
    properties = {name: "".join(story.pieces) for name, story in reader.properties.items()}
    content.title, content.keywords = properties.get("title", ""), properties.get("keywords", "")
    content.description = properties.get("doccomm") or properties.get("subject", "")
    dates = ("{yr:04}-{mo:02}-{dy:02}".format(**parts) for parts in reader.dates.values() if len(parts) == 3)
    content.date = max(dates, default="")
    return content


class _Reader:
    def __init__(self) -> None:
        self.body = _Story()
        self.asides: list[_Story] = []
        self.properties: dict[str, _Story] = {}
        self.dates: dict[str, dict[str, int]] = {"creatim": {}, "revtim": {}}
        self._group = _Group(self.body)
        self._outer: list[_Group] = []
        self._encoding = "cp1252"
        self._default_font: int | None = None
        self._font_encodings: dict[int | None, str] = {}
        self._pending = bytearray()  # One character may be written as an escape and a letter.
        self._to_skip = 0
        self._optional = False  # after \*

    def read(self, body: bytes) -> bool:
        """Returns whether the document came to its end."""
        position, whole = body.index(b"{"), False
        while not whole and (token := _TOKEN.search(body, position)):
            position = token.end()
            word, number, byte, symbol, brace, text = token.groups()
            if text or byte or symbol in (b"\\", b"{", b"}"):
                self._take_bytes(text or symbol or bytes([int(byte, 16)]))
                continue
            self._flush()
            self._to_skip = 0
            if word == b"bin":
                position += max(int(number or 0), 0)
            elif brace:
                whole = self._take_brace(brace)
            elif not self._group.skipped:
                self._take_word((word or symbol).decode("latin-1"), int(number) if number else None)
        self._flush()
        for story in (self.body, *self.asides):
            story.end_paragraph()
        return whole

    def _take_bytes(self, data: bytes) -> None:
        if self._group.story and not self._group.skipped:
            self._pending += data[self._to_skip :]
        self._to_skip = max(self._to_skip - len(data), 0)

    def _flush(self) -> None:
        if self._pending:
            font = self._default_font if self._group.font is None else self._group.font
            self._write(self._pending.decode(self._font_encodings.get(font, self._encoding), "ignore"))
            self._pending.clear()

    def _write(self, text: str) -> None:
        if self._group.story and not (self._group.hidden or self._group.deleted):
            self._group.story.pieces.append(RAISED + text + LOWERED if self._group.raised else text)

    def _take_brace(self, brace: bytes) -> bool:
        """Returns whether it closes the document."""
        self._optional = False
        if brace == b"}":
            self._group = self._outer.pop()
        elif len(self._outer) < MAX_DEPTH:
            self._outer.append(self._group)
            self._group = replace(self._group)
        else:
            raise TooLarge(f"Its groups are nested more than {MAX_DEPTH} deep.")
        return not self._outer

    def _take_word(self, word: str, number: int | None) -> None:
        group = self._group
        optional, self._optional = self._optional, word == "*"
        if self._enter_destination(word):
            return
        if (optional and word != "cs") or word in _SKIPPED:  # OpenOffice marks a character style in running text
            group.skipped = True
        elif word in _CHARACTERS:
            self._write(_CHARACTERS[word])
        elif word in _PARAGRAPH_ENDS:
            if group.story:
                group.story.end_paragraph(group.level)
        elif word == "u" and number is not None:
            self._write(chr(number % 0x10000))  # Outline joins surrogate pairs.
            self._to_skip = group.fallback_length
        elif word in ("yr", "mo", "dy") and group.destination in self.dates:
            self.dates[group.destination][word] = number or 0
        else:
            self._set_format(word, number)

    def _enter_destination(self, word: str) -> bool:
        group = self._group
        if word in _ASIDES:
            group.story, group.hidden, group.raised, group.level = _Story(), False, False, 0
            self.asides.append(group.story)
        elif word in _PROPERTIES:
            # Of the two copies in a \upr group, the second is Unicode.
            group.story = self.properties[word] = _Story()
        elif word in ("info", "fonttbl", *self.dates):
            group.story, group.destination = None, word
        elif word == "upr":
            group.story = None
        elif word == "ud":
            group.story = next((outer.story for outer in self._outer[-2:-1]), None)
        else:
            return word in _WRAPPERS
        return True

    def _set_format(self, word: str, number: int | None) -> None:
        group = self._group
        match word:
            case "f":
                group.font = number
            case "plain":
                group.font, group.hidden, group.deleted, group.raised = None, False, False, False
            case "super" | "sub" | "nosupersub":
                group.raised = word == "super" and number != 0
            case "pard":
                group.level = 0
            case "outlinelevel" if number is not None and 0 <= number < 9:
                group.level = number + 1
            case "v":
                group.hidden = number != 0
            case "deleted":
                group.deleted = number != 0
            case "uc":
                group.fallback_length = max(number or 0, 0)
            case "deff":
                self._default_font = number
            case "ansicpg" | "mac" | "pc" | "pca":
                self._encoding = codec(_CODE_PAGES.get(word, number or 1252))
            case "fcharset" if number in _CHARSETS:
                self._font_encodings[group.font] = codec(_CHARSETS[number])
            case "cpg" if number:
                self._font_encodings[group.font] = codec(number)
