"""The text boxes, headers and footers of an xls workbook, which office-oxide leaves out. See [MS-XLS]."""

import itertools
import re
import struct
from collections.abc import Iterator

from pipelines.extractors.office.code_pages import codec
from pipelines.extractors.office.sheets import Sheet

BOF, FILEPASS, CODEPAGE, BOUNDSHEET = 0x0809, 0x002F, 0x0042, 0x0085
HEADER, FOOTER, OBJ, TXO, CONTINUE = 0x0014, 0x0015, 0x005D, 0x01B6, 0x003C
BIFF8 = b"\x00\x06"
COMMENT = b"\x19\x00"  # the kind of object whose text office-oxide does read

# &L, &C and &R part a header, and &P or &D stand for a field. The others switch the font, even within a word.
_FONT_CODE = re.compile(r'&(?:"[^"]*"|\d+|K[0-9A-Fa-f+-]{6}|[BIUESXYOH])|(&&)')
_OTHER_CODE = re.compile(r"&[A-Z]|&(&)")


def is_encrypted(workbook: bytes) -> bool:
    return any(kind == FILEPASS for _, kind, _ in itertools.islice(_records(workbook), 4))


def sheets(workbook: bytes) -> list[Sheet]:
    by_offset: dict[int, Sheet] = {}
    sheet = Sheet("")
    # Before Excel 97, strings are in the workbook's code page.
    encoding = "" if workbook[4:6] == BIFF8 else "cp1252"
    in_comment, wanted = False, 0
    for offset, kind, data in _records(workbook):
        if kind == CONTINUE and wanted > 0 and data:
            text = _characters(data, wanted)
            sheet.more[-1] += text
            wanted -= len(text.encode("utf-16-le")) // 2
            continue
        wanted = 0
        if kind == BOF:
            sheet = by_offset.get(offset, sheet)
        elif kind == CODEPAGE and encoding:
            encoding = codec(_number(data[:2]))
        elif kind == BOUNDSHEET:
            by_offset[_number(data[:4])] = Sheet(_string(data[6:], 1, encoding))
        elif kind in (HEADER, FOOTER):
            sheet.more.append(_without_codes(_string(data, 1 if encoding else 2, encoding)))
        elif kind == OBJ:
            in_comment = data[4:6] == COMMENT
        elif kind == TXO and not in_comment:
            wanted = _number(data[10:12])
            sheet.more.append("")
    for sheet in by_offset.values():
        sheet.more = [text for text in sheet.more if text.strip()]
    return list(by_offset.values())


def _records(workbook: bytes) -> Iterator[tuple[int, int, bytes]]:
    offset = 0
    while offset + 4 <= len(workbook):
        kind, size = struct.unpack_from("<HH", workbook, offset)
        yield offset, kind, workbook[offset + 4 : offset + 4 + size]
        offset += 4 + size


def _number(data: bytes) -> int:
    return int.from_bytes(data, "little")


def _string(data: bytes, length_bytes: int, encoding: str) -> str:
    length, rest = _number(data[:length_bytes]), data[length_bytes:]
    return rest[:length].decode(encoding, "replace") if encoding else _characters(rest, length)


def _characters(data: bytes, length: int) -> str:
    """The first byte says whether a character takes one byte or two."""
    if _number(data[:1]) & 1:
        return data[1 : 1 + 2 * length].decode("utf-16-le", "replace")
    return data[1 : 1 + length].decode("latin-1")


def _without_codes(header: str) -> str:
    return _OTHER_CODE.sub(lambda code: code[1] or " ", _FONT_CODE.sub(r"\1", header))
