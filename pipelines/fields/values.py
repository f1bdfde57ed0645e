"""The typed values of a page's fields. The store keeps them as they were written, and publishing calls this."""

import functools
from collections.abc import Iterator
from dataclasses import dataclass, field
from urllib.parse import unquote, urlsplit

from catalog.content import Content, Written
from catalog.fields.layout import MAX_KEYWORD, MAX_VALUES, Value, as_text, currency_key, key_of
from catalog.fields.numbers import MAX_NUMBER, is_currency, read_amount
from catalog.language import languages
from pipelines.extractors.blocks import clean
from pipelines.fields.dates import Ambiguous, order_of, order_shown_by, read_field_date
from sites.settings.base import search
from sites.settings.fields import FieldSettings, OwnField

SAMPLE_BLOCKS = 200


@dataclass
class Values:
    found: dict[str, Value] = field(default_factory=dict)
    currencies: dict[str, str] = field(default_factory=dict)
    problems: dict[str, str] = field(default_factory=dict)  # why what was written gave no value, as a sentence


def column_key(name: str) -> str:
    """Where it has a record's value. Spreadsheets write Due Date for due_date."""
    return "." + "".join(filter(str.isalnum, name.casefold()))


def values_of(site: FieldSettings, url: str, content: Content) -> Values:
    values, page = Values(), _Page(url, content)
    for name, declared in site.fields.items():
        if not (texts := _written(name, declared, url, content)):
            continue
        try:
            if declared.type == "keyword":
                values.found[name] = _keywords(texts, declared)
            elif declared.type == "date":
                values.found[name] = _date(texts, declared, page)
            else:
                values.found[name], currency = _number(texts, declared, page)
                stated = (str(each).upper() for each in content.fields.get(currency_key(name), ()))
                if currency := currency or next(filter(is_currency, stated), ""):
                    values.currencies[name] = currency
        except ValueError as error:
            values.problems[name] = str(error)
    return values


def _written(name: str, declared: OwnField, url: str, content: Content) -> list[Written]:
    given = content.fields.get(name) if declared.is_in_markup else None
    texts = given or content.fields.get(column_key(declared.record or name)) or []
    if not texts and declared.url:
        texts = [clean(_group(declared.url, unquote(url)))]
    if declared.pattern:
        texts = [_group(declared.pattern, as_text(each)).strip() for each in texts]
    return [each for each in texts if each != ""]


def _group(pattern: str, text: str) -> str:
    """The first group that took part, or the whole match of a pattern that has none."""
    match = search(pattern, text)
    return next(filter(None, match.groups() or (match[0],)), "") if match else ""


def _keywords(texts: list[Written], declared: OwnField) -> list[str]:
    pieces = (
        piece for each in map(as_text, texts) for piece in (each.split(declared.split) if declared.split else [each])
    )
    distinct: dict[str, str] = {}
    for piece in pieces:
        if 0 < len(piece := piece.strip()) <= MAX_KEYWORD:
            distinct.setdefault(key_of(piece), piece)
    distinct.pop("", None)
    if not distinct:
        raise ValueError(f"{_quoted(texts[0])} is no keyword of 1 to {MAX_KEYWORD} characters.")
    return list(distinct.values())[:MAX_VALUES]


def _number(texts: list[Written], declared: OwnField, page: "_Page") -> tuple[float, str]:
    for each in texts:
        if not isinstance(each, str):
            if abs(each) < MAX_NUMBER:
                return each, ""
        elif amount := read_amount(each, declared.locale or page.locale):
            return amount
    raise ValueError(f"{_quoted(texts[0])} holds no number of up to 15 digits.")


def _date(texts: list[Written], declared: OwnField, page: "_Page") -> str:
    language = (declared.locale or page.locale).replace("_", "-").partition("-")[0].lower()
    for each in map(as_text, texts):
        try:
            day = read_field_date(each, language, lambda: order_of(declared.locale) if declared.locale else page.order)
        except Ambiguous:
            advice = 'Give the field a locale, such as "en-GB" or "en-US".'
            raise ValueError(f"In {_quoted(each)} the day or the month may come first. {advice}") from None
        if day:
            return day
    raise ValueError(f"{_quoted(texts[0])} holds no date.")


def _quoted(value: Written) -> str:
    text = as_text(value)
    return f'"{text[:60]}{"…" * (len(text) > 60)}"'


class _Page:
    """What a page shows of how it writes numbers and dates."""

    def __init__(self, url: str, content: Content) -> None:
        self._url, self._content = url, content

    @functools.cached_property
    def _text(self) -> str:
        return "\n".join([block.text for block in self._content.blocks[:SAMPLE_BLOCKS]])

    @functools.cached_property
    def locale(self) -> str:
        return self._content.locale or self._content.language or languages.guess(self._text)

    @functools.cached_property
    def order(self) -> bool | None:
        """Whether the day comes first. Publishing systems declare en-US wherever they run, so the host may object."""
        if (shown := order_shown_by(self._text)) is not None:
            return shown
        orders = {order for order in map(order_of, self._locales()) if order is not None}
        return orders.pop() if len(orders) == 1 else None

    def _locales(self) -> Iterator[str]:
        yield self.locale
        country = (urlsplit(self._url).hostname or "").rpartition(".")[2]
        if self.locale[:2] in ("", "en") and country in ("uk", "ie", "au", "nz", "in", "us"):
            yield f"en-{'gb' if country == 'uk' else country}"
