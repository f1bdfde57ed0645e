"""The owner's own fields: where each is found, and how it is shown."""

from collections.abc import Mapping
from typing import Annotated, Literal

import regex
from pydantic import AfterValidator, Field

from sites.settings.base import AnyCase, Pattern, Settings
from sites.settings.text import Selector

MAX_FIELDS = 30
FIELD_NAME = r"[a-z][a-z0-9_-]{0,39}"
JSON_PATH = r"[\w@:-]+(?:\.[\w@:-]+)*"
SECTION = "section"  # the field that every site has, unless it declares its own
# Operators, facets and orders that are built in, and the schemes of addresses that visitors paste.
TAKEN = frozenset({
    "after", "before", "date", "file", "filetype", "http", "https", "intitle", "inurl", "lang", "language", "mailto",
    "relevance", "site", "type", "year",
})  # fmt: skip

FieldType = Literal["keyword", "number", "date"]


def _check_name(name: str) -> str:
    if not regex.fullmatch(FIELD_NAME, name):
        raise ValueError('a field\'s name has up to 40 small letters, digits, "-" and "_", and starts with a letter')
    if name in TAKEN:
        raise ValueError(f'"{name}" has a meaning in searches already; choose another name, and give it a label')
    return name


def _check_path(path: str) -> str:
    if not regex.fullmatch(JSON_PATH, path):
        raise ValueError(f'"{path}" is not a path of names with dots between them, such as "offers.price"')
    return path


def _check_locale(tag: str) -> str:
    from babel import Locale, UnknownLocaleError

    try:
        Locale.parse(tag.replace("-", "_"))
    except (ValueError, UnknownLocaleError):
        raise ValueError(f'"{tag}" is not a language with its region, such as "en-GB" or "de-CH"') from None
    return tag


FieldName = Annotated[str, AfterValidator(_check_name)]
Text = Annotated[str, Field(pattern=r"\S", max_length=200), AfterValidator(str.strip)]


class OwnField(Settings):
    """Of several sources, the first that the page has counts: jsonld, meta, css, url. Records can give any field."""

    jsonld: Annotated[Text, AfterValidator(_check_path)] | None = Field(
        None, description='A path in the page\'s JSON-LD, such as "brand.name" or "Event.startDate".'
    )
    meta: Text | None = Field(None, description="The name or property of a meta tag.")
    css: Selector | None = Field(None, description="A CSS selector for the elements that hold it.")
    attribute: Text | None = Field(None, description="The attribute of those elements to read, in place of their text.")
    url: Pattern | None = Field(None, description="A regular expression whose first group takes it from the URL.")
    record: Text | None = Field(None, description="Its key or column in pushed records. Left out: the field's name.")
    type: Annotated[FieldType, AnyCase] = Field("keyword", description="A keyword, a number or a date.")
    pattern: Pattern | None = Field(
        None, description="A regular expression whose first group takes the value from a longer text."
    )
    split: str | None = Field(None, min_length=1, description='What stands between several keywords, such as ",".')
    locale: Annotated[Text, AfterValidator(_check_locale)] | None = Field(
        None, description='Settles what 1.234 and 01/02/2024 mean, such as "en-GB". Left out: the page\'s language.'
    )
    label: Text | None = Field(None, description="What visitors read. Left out: its name.")
    unit: Text | None = Field(
        None, description='Of a number, such as "kg", "£" or "EUR". Left out: the currency that the pages give.'
    )
    facet: bool = Field(True, description="Whether its values are counted and offered as filters.")
    shown: bool = Field(True, description="Whether results show it, on the pages and in the widget.")

    @property
    def is_in_markup(self) -> bool:
        return bool(self.jsonld or self.meta or self.css)


class FieldSettings(Settings):
    fields: dict[FieldName, OwnField] = Field(
        {},
        max_length=MAX_FIELDS,
        description="The site's own fields, by name. Each gives a facet, a filter, an operator and an order.",
    )

    def markup_fields(self) -> str:
        """Changes when pages have to be read again."""
        keys = {"jsonld", "meta", "css", "attribute", "type", "locale"}
        read = {name: field for name, field in sorted(self.fields.items()) if field.is_in_markup}
        return "".join(name + field.model_dump_json(include=keys) for name, field in read.items())


def check_types_agree(sites: Mapping[str, FieldSettings]) -> None:
    """One search covers several sites, and a name has one facet and one order in it."""
    first: dict[str, tuple[str, FieldType]] = {}
    for site, settings in sites.items():
        for name, field in settings.fields.items():
            other, kind = first.setdefault(name, (site, field.type))
            if kind != field.type:
                cause = f"it is a {field.type} here and a {kind} in {other}; give both one type, or rename one"
                raise ValueError(f"sites.{site}.fields.{name}: {cause}")
