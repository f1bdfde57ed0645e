"""Finds the owner's fields in a page, as they are written there, and the page's breadcrumbs."""

import re
from collections.abc import Sequence

from selectolax.lexbor import LexborHTMLParser, LexborNode

from catalog.content import Written
from catalog.fields.layout import MAX_VALUES, MAX_WRITTEN, currency_key
from pipelines.extractors.blocks import clean
from pipelines.extractors.html.fields.linked_data import LinkedData
from pipelines.extractors.html.fields.selected import selected_values
from sites.settings.fields import FieldSettings, OwnField

_META_KEYS = ("name", "property", "itemprop", "http-equiv")
_FOR_MACHINES = re.compile(r"-?\d{1,15}(?:\.\d{1,20})?(?:[eE][-+]?\d\d?)?", re.ASCII)


def read_fields(
    tree: LexborHTMLParser, declarations: Sequence[LexborNode], linked: LinkedData, site: FieldSettings
) -> dict[str, list[Written]]:
    meta = meta_tags(declarations) if any(field.meta for field in site.fields.values()) else {}
    fields: dict[str, list[Written]] = {}
    for name, field in site.fields.items():
        found: Sequence[Written] = []
        currency: list[str] = []
        if field.jsonld and (found := _as_schema_says(_tidy(linked.values(field.jsonld)), field)):
            currency = linked.values(re.sub(r"[^.]+$", "priceCurrency", field.jsonld))
        elif field.meta and (found := _tidy(meta.get(field.meta.lower(), []))):
            currency = meta.get(re.sub(r"amount$", "currency", field.meta.lower()), [])
        elif field.css:
            texts, are_declared = selected_values(tree, field.css, field)
            found = _as_schema_says(_tidy(texts), field) if are_declared else _tidy(texts)
        if found:
            fields[name] = list(found)
            if field.type == "number" and re.search("(?i)price[^.]*$", field.jsonld or field.meta or "") and currency:
                fields[currency_key(name)] = list(_tidy(currency[:1]))
    return fields


def meta_tags(declarations: Sequence[LexborNode]) -> dict[str, list[str]]:
    """By name, in small letters."""
    tags: dict[str, list[str]] = {}
    for attributes in (node.attributes for node in declarations if node.tag == "meta"):
        for name in {(attributes.get(key) or "").strip().lower() for key in _META_KEYS} - {""}:
            tags.setdefault(name, []).append(attributes.get("content") or "")
    return tags


def _tidy(texts: Sequence[str]) -> list[str]:
    return list(dict.fromkeys(filter(None, (clean(text[:MAX_WRITTEN]) for text in texts))))[:MAX_VALUES]


def _as_schema_says(texts: Sequence[str], field: OwnField) -> Sequence[Written]:
    """In structured data the point is the decimal mark, whatever the page's language."""
    if field.type != "number" or field.locale:
        return texts
    return [float(text) if _FOR_MACHINES.fullmatch(text) else text for text in texts]
