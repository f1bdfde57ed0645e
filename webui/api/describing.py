"""The OpenAPI document, with the owner's fields that the caller can search by."""

from collections.abc import Sequence
from typing import Any

import msgspec

from catalog.search.fields.schema import orders
from catalog.search.model import FieldInfo
from webui.visitor.templating import STATIC

_VALUES: dict[str, dict[str, Any]] = {
    "keyword": {"type": ["string", "array"], "items": {"type": "string"}},
    "number": {"type": "number"},
    "date": {"type": "string"},
}


def described(fields: Sequence[FieldInfo], server: str) -> dict[str, Any]:
    document: dict[str, Any] = msgspec.json.decode((STATIC / "openapi.json").read_bytes())
    parameters = {each.get("name"): each for each in document["paths"]["/api/search"]["get"]["parameters"]}
    schemas = document["components"]["schemas"]
    facets = schemas["Results"]["properties"]["facets"]
    parameters["sort"]["schema"]["enum"] = orders([field.name for field in fields])
    for field in fields:
        title = {"title": f"{field.label} ({field.unit})" if field.unit else field.label}
        schemas["Hit"]["properties"]["fields"]["properties"][field.name] = _VALUES[field.type] | title
        if field.has_facet:
            facets["properties"][field.name] = facets["additionalProperties"] | title
    if fields:
        parameters["field"]["description"] += f" Here: {', '.join(f'{each.name} ({each.type})' for each in fields)}."
    return document | {"servers": [{"url": server}]}
