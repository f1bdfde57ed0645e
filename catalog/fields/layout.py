"""How a document holds the owner's fields.

`fields` has them as they are shown, and the shape of a value tells its type. `by_field` has them for the engine, under
their type. Its mapping is a template, so every site has one layout, and a field that changes its type meets no old one.
"""

from collections.abc import Mapping
from typing import Any, Literal

from catalog.fields.numbers import written
from catalog.language.words import fold
from sites.settings.fields import FieldType

MAX_KEYWORD = 200  # characters
MAX_VALUES = 50  # of one field on one page
MAX_WRITTEN = 2000  # characters of the text that a value is taken from

Value = list[str] | float | str  # keywords, a number, or a date in ISO 8601
Part = FieldType | Literal["key", "year", "currency"]


def type_of(value: Value) -> FieldType:
    return "keyword" if isinstance(value, list) else "date" if isinstance(value, str) else "number"


def as_text(value: Value) -> str:
    return ", ".join(value) if isinstance(value, list) else value if isinstance(value, str) else written(value)


def key_of(keyword: str) -> str:
    """Keywords are compared and sorted without regard to case and accents."""
    return " ".join(fold(keyword).split())


def currency_key(name: str) -> str:
    """Where Content.fields has the currency that a page declares beside a number."""
    return f"{name} currency"


def path_of(part: Part, name: str) -> str:
    return f"by_field.{part}.{name}"


def indexed(fields: Mapping[str, Value], currencies: Mapping[str, str]) -> dict[str, dict[str, Any]]:
    """A date is indexed as the clock showed it there, so that an evening's event stays on its day."""
    parts: dict[str, dict[str, Any]] = {"currency": dict(currencies)} if currencies else {}
    for name, value in fields.items():
        parts.setdefault(type_of(value), {})[name] = value[:19] if isinstance(value, str) else value
        if isinstance(value, list):
            parts.setdefault("key", {})[name] = list(map(key_of, value))
        elif isinstance(value, str):
            parts.setdefault("year", {})[name] = value[:4]
    return parts


def keywords_in(fields: Mapping[str, Value]) -> list[str]:
    return [keyword for value in fields.values() if isinstance(value, list) for keyword in value]
