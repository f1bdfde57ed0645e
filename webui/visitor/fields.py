"""The owner's fields as a visitor reads them, and the form for a range of one."""

from collections.abc import Mapping
from datetime import date

import regex
from babel.dates import format_skeleton
from babel.numbers import format_currency, format_decimal
from flask_babel import get_locale, gettext

from catalog.search.model import FieldInfo, Shown
from webui.visitor.presenting import day

MAX_SHOWN = 5  # keywords of one field in a result


def field_value(value: Shown, field: FieldInfo) -> str:
    if isinstance(value, list):
        return ", ".join(value[:MAX_SHOWN]) + " …" * (len(value) > MAX_SHOWN)
    if not isinstance(value, str):
        return _number(value, field)
    return _date(value) if field.type == "date" else value


def choice_label(value: str, field: FieldInfo) -> str:
    """For a facet's value, or a filter's."""
    low, is_range, high = value.partition("..")
    if field.type == "keyword" or not regex.fullmatch(r"(?:-?[0-9]{1,16}(?:[.-][0-9]+){0,2}|\.\.<?){1,3}", value):
        return value
    try:
        ends = [
            end and (_date(end) if field.type == "date" else _number(float(end), field))
            for end in (low, high.lstrip("<"))
        ]
    except ValueError:
        return value
    if not is_range:
        return ends[0]
    if high.startswith("<") and low in ("", "0"):
        return str(gettext("Under %(value)s", value=ends[1]))
    if not low or not high:
        return str(gettext("From %(value)s", value=ends[0]) if low else gettext("Up to %(value)s", value=ends[1]))
    return " – ".join(ends)


def orders_of(field: FieldInfo) -> dict[str, str]:
    """The values of `sort`, with their labels."""
    if field.type == "date":
        rising, falling = gettext("earliest first"), gettext("latest first")
    elif field.type == "number":
        rising, falling = gettext("low to high"), gettext("high to low")
    else:
        rising, falling = "A–Z", "Z–A"
    return {field.name: f"{field.label}: {rising}", f"-{field.name}": f"{field.label}: {falling}"}


def with_range(form: Mapping[str, str], given: list[str]) -> list[str]:
    """The values of `field` once the form's range has replaced what was chosen of that field."""
    name, low, high = (form.get(key, "").strip() for key in ("range", "from", "to"))
    others = [each for each in given if each.partition(":")[0] != name]
    return [*others, f"{name}:{low}..{high}"] if low or high else others


def _number(number: float, field: FieldInfo) -> str:
    """A year has no comma, and a round price no pence."""
    locale = get_locale()
    if not field.is_money:
        is_grouped = bool(field.unit) or abs(number) >= 10_000
        text = format_decimal(number, locale=locale, decimal_quantization=False, group_separator=is_grouped)
        return f"{text}\u00a0{field.unit}" if field.unit else text
    pattern = locale.currency_formats["standard"].pattern
    pattern = pattern.replace(".00", "") if number == int(number) else pattern
    text = format_currency(number, field.unit, pattern, locale, currency_digits=False, decimal_quantization=False)
    return regex.sub(r"(?<=\p{L}{2}\.?)(?=\d)", "\u00a0", text)


def _date(text: str) -> str:
    if len(text) == len("2024-03"):
        return format_skeleton("yMMM", date.fromisoformat(f"{text}-01"), locale=get_locale())
    return day(text) or text
