"""Forms made from the settings' own fields, so that every setting has one.

A form sends back what each field showed. Only the fields that differ from that are written, so an untouched form
changes nothing, and an edit that was made to the file meanwhile is never overwritten.
"""

import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field
from typing import Any, TypeGuard

from flask import request
from pydantic.fields import FieldInfo

from sites.config import Config, InvalidConfig, config_from, parse_toml, read_config_text
from sites.editing import edit_config
from sites.editing.toml import Changes, Key, changed, value_at
from sites.errors import ConfigError, SiteseekError
from sites.settings.base import Settings
from sites.settings.web import WebSettings
from webui.admin.editing.notations import TOML, Notation, bare, notation_for
from webui.admin.formats import sentence
from webui.serving.context import current

_SPELLINGS = {
    "url": "URL",
    "ocr": "OCR",
    "pdf": "PDF",
    "ca": "CA",
    "api": "API",
    "css": "CSS",
    "jsonld": "JSON-LD",
    "id": "ID",
    "env": "variable",
    "dirs": "folders",
    "aws": "AWS",
}
_NOTHING_TICKED = {"switch": "false", "choices": "[]"}
CHANGED = "The file has another value than when this form was loaded. Save again to replace it with yours."


@dataclass
class Field:
    key: Key  # within the form's table
    info: FieldInfo
    notation: Notation
    was: str  # what the file has
    text: str  # what the form shows
    errors: list[str] = field(default_factory=list)

    @property
    def name(self) -> str:
        return ".".join(self.key)

    @property
    def label(self) -> str:
        words = " ".join(_SPELLINGS.get(word, word) for word in ": ".join(self.key).replace("_", " ").split())
        return words[0].upper() + words[1:]

    @property
    def is_toml(self) -> bool:
        return self.notation is TOML

    @property
    def default(self) -> str:
        return _default_text(self.info, self.notation)


class Form:
    def __init__(self, model: type[Settings], table: Key, only: Collection[str] | None = None) -> None:
        self._path, self._table = current().config.path, table
        self._infos = {key: info for key, info in _leaves(model) if only is None or key[0] in only}
        self.errors: list[str] = []
        self.fields = self._read(self._file())

    @property
    def status(self) -> int:
        return 400 if self.errors or any(each.errors for each in self.fields) else 200

    def section(self, keys: Collection[str]) -> list[Field]:
        """`imported` is declared first for the sake of a check, and is the least often wanted."""
        return sorted((each for each in self.fields if each.key[0] in keys), key=lambda each: each.name == "imported")

    def save(self) -> Config | None:
        """Write the posted changes. None if there are mistakes, which the form then holds."""
        try:
            return edit_config(self._path, self._changes)
        except ConfigError as error:
            self._place(error)
            return None

    def preview(self) -> Config | None:
        """The configuration as `save` would make it."""
        try:
            return config_from(changed(file := self._file(), self._changes(file)), self._path)
        except ConfigError as error:
            self._place(error)
            return None

    def attempt(self, name: str, trial: Callable[[], object]) -> None:
        """Try what a field names, and put a failure beside it."""
        try:
            trial()
        except SiteseekError as error:
            next(each for each in self.fields if each.name == name).errors.append(str(error))

    def _file(self) -> dict[str, Any]:
        file = parse_toml(read_config_text(self._path), self._path)
        config_from(file, self._path)  # a form cannot show a file with a mistake
        return file

    def _read(self, file: dict[str, Any]) -> list[Field]:
        table, fields = value_at(file, self._table), []
        for key, info in self._infos.items():
            notation = notation_for(info.annotation, value := value_at(table, key))
            text = "" if value is None else notation.write(value)
            if value is None and notation.widget in ("switch", "select", "choices"):
                text = _default_text(info, notation) or _NOTHING_TICKED.get(notation.widget, "")
            fields.append(Field(key, info, notation, text, text))
        return fields

    def _changes(self, file: dict[str, Any]) -> Changes:
        self.fields = self._read(file)
        changes = {}
        for each in [each for each in self.fields if f"was:{each.name}" in request.form]:
            shown = _posted(f"was:{each.name}")
            posted = _posted(each.name) or _NOTHING_TICKED.get(each.notation.widget, "")
            if posted in (shown, each.was):
                continue
            each.text = posted
            try:
                if shown != each.was:
                    raise ValueError(CHANGED)
                changes[*self._table, *each.key] = each.notation.read(posted) if posted else None
            except ValueError as error:
                each.errors.append(sentence(str(error)))
        if self.status != 200:
            raise InvalidConfig(self._path, [])
        groups = {key[:end] for key in changes for end in range(len(self._table) + 1, len(key))}
        for group in sorted(groups, key=len, reverse=True):
            if value_at(changed(file, changes), group) == {}:  # an empty login table would still be a login
                changes[group] = None
        return changes

    def _place(self, error: ConfigError) -> None:
        """Put each mistake beside its field, and the others at the top."""
        if not isinstance(error, InvalidConfig):
            self.errors.append(str(error))
            return
        for key, cause in error.problems:
            if not key and (named := re.fullmatch(r"([\w.-]+): (.*)", cause)):  # a check across tables names its own
                key, cause = named[1], named[2]
            for each in self.fields:
                own = re.escape(".".join((*self._table, *each.key)))
                if match := re.fullmatch(rf"{own}(?:\[(\d+)\].*|\.(.*))?", key, re.DOTALL):
                    line = f"Line {int(match[1]) + 1}: " if match[1] and "\n" in each.text else ""
                    each.errors.append(sentence(f"{line or (match[2] + ': ' if match[2] else '')}{cause}"))
                    break
            else:
                self.errors.append(sentence(cause if key in ("", ".".join(self._table)) else f"{key}: {cause}"))


def is_table(kind: Any) -> TypeGuard[type[Settings]]:
    return isinstance(kind, type) and issubclass(kind, Settings)


def _leaves(model: type[Settings], within: Key = ()) -> Iterator[tuple[Key, FieldInfo]]:
    """The profiles have pages of their own."""
    for name, info in model.model_fields.items():
        if is_table(kind := bare(info.annotation)):
            yield from _leaves(kind, (*within, name))
        elif (model, name) != (WebSettings, "profiles"):
            yield (*within, name), info


def _default_text(info: FieldInfo, notation: Notation) -> str:
    default = None if info.is_required() else info.get_default(call_default_factory=True)
    return "" if default in (None, [], {}) else notation.write(default)


def _posted(name: str) -> str:
    return re.sub(r"\r\n?", "\n", "\n".join(request.form.getlist(name))).strip()
