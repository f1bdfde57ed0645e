"""The fields of a pushed record."""

import math
from collections.abc import Mapping

from catalog.content import Content, Written
from catalog.fields.layout import MAX_VALUES, MAX_WRITTEN
from pipelines.extractors.blocks import clean
from pipelines.fields.values import column_key, values_of
from sites.settings.fields import FieldSettings

MAX_COLUMNS = 200


def given_fields(site: FieldSettings, given: Mapping[str, object], language: str = "") -> dict[str, list[Written]]:
    """For Content.fields. Those that the site does not declare are kept for the day when it does.

    Raises ValueError, with a sentence that names the field and the cause.
    """
    if len(given) > MAX_COLUMNS:
        raise ValueError(f"It has more than {MAX_COLUMNS} fields.")
    fields = {}
    for name, value in given.items():
        listed = value if isinstance(value, list) else [value]
        if len(listed) > MAX_VALUES:
            raise ValueError(f'The field "{clean(name)[:60]}" has more than {MAX_VALUES} values.')
        if values := [found for each in listed if (found := _written(name, each)) != ""]:
            fields[column_key(name)] = values
    content = Content("", language=language[:3].rstrip("-_").lower(), locale=language, fields=fields)
    for name, problem in values_of(site, "", content).problems.items():
        raise ValueError(f'The field "{name}" cannot be read. {problem}')
    return fields


def _written(name: str, value: object) -> Written:
    match value:
        case None:
            return ""
        case bool():
            return str(value).lower()
        case int():
            return str(value)[:MAX_WRITTEN]
        case float() if math.isfinite(value):
            return value
        case str():
            return clean(value[:MAX_WRITTEN])
    raise ValueError(f'The field "{clean(name)[:60]}" should be a text, a number or a list of those.')
