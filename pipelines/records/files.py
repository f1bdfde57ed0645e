"""Records from a file of JSON lines, or from a table as spreadsheets save it. Its content says which it is."""

import csv
import io
import itertools
import json
import re
from collections.abc import Iterator
from typing import IO

from pipelines.extractors.base import Source
from pipelines.extractors.text.plain import decode
from pipelines.fields.dates import order_shown_by
from pipelines.records.checking import KEYS, Given
from pipelines.records.pushing import BadBatch

MAX_BYTES = 256 * 2**20
HEADER_WITHIN = 50  # rows

_DELETE = "delete"
_OWN_COLUMNS = {*KEYS, _DELETE} - {"fields"}
_YES = {"true", "yes", "y", "x", "1", "wahr", "ja", "vrai", "oui", "verdadero", "sí"}
_NO = {"", "false", "no", "n", "0", "falsch", "nein", "faux", "non", "falso"}
_IS_JSON = re.compile(r'\s*(?:\[\s*)?(?:\{\s*["\'}]|\]\s*$)')
_EXPONENT = re.compile(r"-?\d(?:[.,]\d+)?[Ee][+-]\d\d")
_FORMULA_ERROR = re.compile(r"#(?:N/A|NV|[A-ZÄÖÜ¡¿/0]+[!?])|Err:\d{3}")
_BETWEEN = re.compile(r"[\s,\ufeff]*")


def records_in(file: IO[bytes], *, delete: bool = False) -> Iterator[Given]:
    """With `delete`, each is one to delete. Raises BadBatch where the file's form is wrong."""
    if len(body := file.read(MAX_BYTES + 1)) > MAX_BYTES:
        raise BadBatch(f"The file is larger than {MAX_BYTES >> 20} MB. Push it in parts.")
    if body.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"\x1f\x8b")):
        raise BadBatch("The file is a workbook or an archive. Save it as CSV, or unpack it.")
    text = decode(Source("", body, "")).lstrip("\ufeff").rstrip("\x1a")
    if not text.strip():
        raise BadBatch("The file is empty. Check the export that made it.")
    return _json_records(text, delete) if _IS_JSON.match(text) else _table_records(text, delete)


def _json_records(text: str, delete: bool) -> Iterator[Given]:
    """A record may take several lines, and all of them may stand in one list."""
    text, decoder = re.sub(r"\r\n?", "\n", text).rstrip(), json.JSONDecoder(strict=False)
    is_list = text.lstrip().startswith("[") and text.endswith("]")
    start, last = (text.index("[") + 1, len(text) - 1) if is_list else (0, len(text))
    line, counted = 1, 0
    for number in itertools.count(1):
        if (start := _BETWEEN.match(text, start).end()) >= last:  # type: ignore[union-attr]
            return
        line, counted = line + text.count("\n", counted, start), start
        place = f"Record {number:,}, on line {line:,}" if is_list else f"Line {line:,}"
        try:
            record, start = decoder.raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            raise BadBatch(f"{place}: It is not JSON ({error}).") from None
        is_deleted = record.pop(_DELETE, False) if isinstance(record, dict) else False
        if not isinstance(is_deleted, bool):
            raise BadBatch(f'{place}: Its "{_DELETE}" should be true or false.')
        yield Given(place, record, is_deleted or delete)


def _table_records(text: str, delete: bool) -> Iterator[Given]:
    csv.field_size_limit(max(len(text), csv.field_size_limit()))
    delimiter, above, header = _header(text)
    names = [_name(cell) for cell in header]
    if twice := next((name for name in names if name and names.count(name) > 1), None):
        raise BadBatch(f'Two columns are called "{twice}". Rename one.')
    if "text" not in names and _DELETE not in names and not delete:
        raise BadBatch(f'No column is called "text". Its columns are: {", ".join(filter(None, names))[:300]}.')

    def rows() -> Iterator[tuple[int, list[str]]]:
        """Without blank ones, comments, and the header where it comes again."""
        for number, row in itertools.islice(_rows(text, delimiter), above, None):
            cells = [cell.strip() for cell in row]
            is_comment = cells and cells[0].startswith("#") and not any("://" in cell for cell in cells[1:])
            if any(cells) and list(map(_name, cells[: len(names)])) != names and not is_comment:
                yield number, cells

    dates = (" ".join(row[names.index("date") :][:1]) for _, row in rows()) if "date" in names else ()
    day_first = order_shown_by("\n".join(dates))
    for number, row in rows():
        place, cells = f"Row {number:,}", dict(zip(names, row, strict=False))
        if any(row[len(names) :]):
            cause = (
                f"It has {len(row)} cells, and the header {len(names)}. Put a cell that holds {delimiter!r} in quotes."
            )
            raise BadBatch(f"{place}: {cause}")
        if "roles" in names and "roles" not in cells:
            raise BadBatch(f"{place}: It ends before its roles. The file may be cut short.")
        if (mark := cells.pop(_DELETE, "").casefold()) not in _YES | _NO:
            raise BadBatch(f'{place}: Its "{_DELETE}" should be yes, no or empty.')
        record: dict[str, object] = {name: cell for name, cell in cells.items() if name in _OWN_COLUMNS}
        record["roles"] = re.sub(r"[;\r\n]", ",", cells.get("roles", ""))
        record["fields"] = {name: _value(cell) for name, cell in cells.items() if name and name not in _OWN_COLUMNS}
        yield Given(place, record, delete or mark in _YES, day_first)


def _value(cell: str) -> str | float:
    """A spreadsheet writes a long number with an exponent, and #DIV/0! where a formula has no value."""
    if _EXPONENT.fullmatch(cell):
        return float(cell.replace(",", "."))
    return "" if _FORMULA_ERROR.fullmatch(cell) else cell


def _header(text: str) -> tuple[str, int, list[str]]:
    """The delimiter, the header's number and its cells. It has a cell "url", and a title may stand above it."""
    found = []
    for delimiter in ",;\t|":
        rows = itertools.islice(_rows(text[: 2**20], delimiter, strict=False), HEADER_WITHIN)
        found += [(delimiter, number, row) for number, row in rows if "url" in map(_name, row)][:1]
    if not found:
        raise BadBatch('The file is neither JSON lines nor a table with a column "url". Name the columns in a row.')
    return max(found, key=lambda each: (len(_OWN_COLUMNS.intersection(map(_name, each[2]))), -each[1], len(each[2])))


def _rows(text: str, delimiter: str, *, strict: bool = True) -> Iterator[tuple[int, list[str]]]:
    """Numbered as a spreadsheet shows them. A quote that is left open would swallow the rows after it."""
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True, strict=strict)
    number = 0
    try:
        for number, row in enumerate(reader, 1):
            yield number, row
    except csv.Error as error:
        cause = f"Its quotes do not pair up ({error}). A quote within a quoted cell is written twice."
        raise BadBatch(f"Row {number + 1:,}: {cause}") from None


def _name(cell: str) -> str:
    return " ".join(cell.replace("\ufeff", "").strip('#" \t').split()).casefold()
