"""How a setting's value is typed into a form. The setting's type chooses the notation."""

import contextlib
import csv
import io
import re
import tomllib
import types
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from sites.editing.toml import inline
from sites.settings.access import Role


@dataclass(frozen=True)
class Notation:
    """`read` raises ValueError, with a cause for the owner. It is never given an empty text."""

    widget: Literal["text", "number", "lines", "switch", "select", "choices"]
    write: Callable[[Any], str]
    read: Callable[[str], Any]
    hint: str = ""
    options: tuple[str, ...] = ()


def bare(annotation: Any) -> Any:
    """Without its validators, and without `| None`."""
    if get_origin(annotation) is Annotated:
        return bare(get_args(annotation)[0])
    members = [member for member in get_args(annotation) if member is not types.NoneType]
    return bare(members[0]) if get_origin(annotation) in (Union, types.UnionType) and len(members) == 1 else annotation


def notation_for(annotation: Any, value: Any = None) -> Notation:
    """TOML serves for a type with no notation of its own, and for a value that the notation would alter."""
    notation = _of_type(bare(annotation))
    if value is None or notation.options:
        return notation
    try:
        text = notation.write(value)
        is_typable = all(line.isprintable() for line in (text.split("\n") if notation.widget == "lines" else [text]))
        return notation if is_typable and _same(notation.read(text.strip()), value) else TOML
    except (ValueError, TypeError, AttributeError):
        return TOML


def _of_type(kind: Any) -> Notation:
    origin, inner = get_origin(kind), [bare(each) for each in get_args(kind)]
    if kind in _SIMPLE:
        return _SIMPLE[kind]
    if origin is Literal and all(isinstance(option, str) for option in inner):
        return Notation("select", lambda value: str(value).strip().lower(), str, options=tuple(inner))
    if origin is list:
        if options := _of_type(inner[0]).options:
            return Notation("choices", lambda value: _ticked(options, value), _read_lines, options=options)
        if inner[0] in (str, Path):
            return LINES
        if get_origin(inner[0]) in (list, tuple) and {bare(each) for each in get_args(inner[0])} == {str}:
            return ROWS
    if origin is dict:
        if inner[1] in (str, int, float):
            return _pairs(_SIMPLE[inner[1]], "One on each line, as `name = value`.")
        if inner[1] == list[Role]:
            return _pairs(_ROW, "One on each line, as `/hr/ = hr, board`.")
        if _of_type(inner[1]) is LINES:
            return _pairs(_WORDS, "One on each line, as `name = value`. Separate several values with spaces.")
    return TOML


def _same(read: Any, value: Any) -> bool:
    if isinstance(read, dict) and isinstance(value, dict):
        return read.keys() == value.keys() and all(_same(read[name], value[name]) for name in read)
    return read in (value, [value])


def _many(value: Any) -> list[Any]:
    return [value] if isinstance(value, str) else list(value)


def _ticked(options: tuple[str, ...], value: Any) -> str:
    chosen = {each.strip().lower() for each in _many(value)}
    return "\n".join(option for option in options if option in chosen) or "[]"


def _read_number(text: str) -> int | float:
    try:
        return int(text) if re.fullmatch(r"[+-]?[\d_]{1,18}", text) else float(text)
    except ValueError:
        raise ValueError(f'"{text[:50]}" is not a number such as 1500 or 0.5') from None


def _read_lines(text: str) -> list[str]:
    return [] if text == "[]" else [line.strip() for line in text.split("\n") if line.strip()]


def _or_list(read: Callable[[str], Any]) -> Callable[[str], Any]:
    """Help texts and the manual write lists as the file does, such as ["*"], so that is understood too."""

    def either(text: str) -> Any:
        with contextlib.suppress(ValueError):
            if text.startswith("[") and text.lstrip("[ \n").startswith(('"', "'")):
                return _read_toml(text)
        return read(text)

    return either


def _write_rows(rows: Any) -> str:
    def cell(text: str) -> str:
        return '"' + text.replace('"', '""') + '"' if re.search('[,"]', text) else text

    rows = [rows] if rows and isinstance(rows[0], str) else rows
    return "\n".join(", ".join(map(cell, row)) for row in rows) or "[]"


def read_row(line: str) -> list[str]:
    try:
        cells = next(csv.reader(io.StringIO(line), skipinitialspace=True), [])
    except csv.Error as error:
        raise ValueError(str(error)) from None
    return [cell.strip() for cell in cells if cell.strip()]


def _pairs(values: Notation, hint: str) -> Notation:
    def write(table: dict[str, Any]) -> str:
        return "\n".join(f"{name} = {values.write(value)}" for name, value in table.items()) or "[]"

    def read(text: str) -> dict[str, Any]:
        table = {}
        for line in _read_lines(text):
            # A URL may hold an equals sign of its own, so one with a space before it goes first.
            name, sign, value = line.partition(" =" if " =" in line else "=")
            if not sign:
                raise ValueError(f'"{line[:80]}" has no equals sign')
            if name.strip() in table:
                raise ValueError(f'"{name.strip()[:80]}" is given twice')
            table[name.strip()] = values.read(value.strip())
        return table

    return Notation("lines", write, read, hint)


def _read_toml(text: str) -> Any:
    try:
        return tomllib.loads(f"value = {text}")["value"]
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise ValueError(f"not a TOML value: {error}") from None


TOML = Notation("lines", lambda value: inline(value).as_string(), _read_toml, "A value in TOML, as in the file.")
LINES = Notation("lines", lambda value: "\n".join(_many(value)) or "[]", _or_list(_read_lines), "One on each line.")
ROWS = Notation(
    "lines",
    _write_rows,
    _or_list(lambda text: [read_row(line) for line in _read_lines(text)]),
    "One group on each line, with commas between its members.",
)
_ROW = Notation("text", lambda value: _write_rows([_many(value)]), _or_list(read_row))
_WORDS = Notation("text", lambda value: " ".join(_many(value)), str.split)
_SIMPLE: dict[Any, Notation] = {
    bool: Notation("switch", lambda value: str(value).lower(), lambda text: text == "true"),
    int: Notation("number", str, _read_number),
    float: Notation("number", str, _read_number),
    str: Notation("text", str, str),
    Path: Notation("text", str, str),
}
