"""Documents as they travel in a portable catalog: without the fields that the importing side works out itself."""

import functools
from collections.abc import Callable, Iterator
from datetime import datetime
from typing import Annotated, Any
from urllib.parse import urlsplit

import msgspec

from catalog.engine import reads
from catalog.engine.client import Engine
from catalog.fields.layout import MAX_KEYWORD, MAX_VALUES
from catalog.index.building import Document, Entry, seal
from catalog.index.documents import DERIVED, index_body, with_derived
from catalog.index.door import View
from catalog.index.page import Copy, Kind
from catalog.index.rights.carrying import narrow
from sites.audience import MAX_LENGTH, OPEN, Audience
from sites.settings.fields import FIELD_NAME, MAX_FIELDS
from sites.urls.access import Access

_NOT_CARRIED = {"site", "revision", "copy_keys", *DERIVED, *Entry.__struct_fields__} - {"url", "type"}
_Count = Annotated[int, msgspec.Meta(ge=0, lt=2**31)]
_FieldName = Annotated[str, msgspec.Meta(pattern=rf"\A{FIELD_NAME}\Z")]
_Keyword = Annotated[str, msgspec.Meta(min_length=1, max_length=MAX_KEYWORD)]
_Keywords = Annotated[list[_Keyword], msgspec.Meta(min_length=1, max_length=MAX_VALUES)]
# A source may have any scheme. Results link to the address, so it must not be a script.
_Address = Annotated[str, msgspec.Meta(pattern=r"(?i)\A(?!javascript:|vbscript:|data:)[a-z][a-z0-9+.-]*://")]
_Day = Annotated[str, msgspec.Meta(pattern=r"\A[0-9]{4}(?:-[0-9TZ:+-]{2,30})?\Z")]


class _Quoted(msgspec.Struct, kw_only=True):
    text: str
    comments: str = ""
    borrowed: str = ""
    description: str = ""
    headings: list[str] = []
    template_text: list[str] = []
    places: list[list[int | str]] = []

    def __post_init__(self) -> None:
        if any(list(map(type, place)) not in ([int, str], [int, str, str]) for place in self.places):
            raise ValueError("a place is not [line, anchor, heading]")


class _Quotable(_Quoted, kw_only=True, forbid_unknown_fields=True):
    max_snippet: _Count = 0


class _Shape(_Quoted, kw_only=True):
    """What searching relies on. The engine would take other shapes, and searches would then fail."""

    key: Annotated[str, msgspec.Meta(pattern=r"\A[0-9a-f]{32}\Z")]
    url: _Address
    title: str
    type: str
    size: _Count
    inbound: _Count
    link_share: Annotated[float, msgspec.Meta(ge=0, lt=2**31)]
    kind: Kind = ""
    standing: Annotated[float, msgspec.Meta(gt=0, le=1)] = 1
    listing_names: list[str] = []
    language: str = ""
    date: str = ""
    year: str = ""
    host: str = ""
    keywords: str = ""
    file_name: str = ""
    url_words: str = ""
    anchors: str = ""
    version_of: str = ""
    edition: str = ""
    audience: Annotated[str, msgspec.Meta(min_length=1, max_length=MAX_LENGTH)] | msgspec.UnsetType = msgspec.UNSET
    narrowed: bool = False
    has_own_title: bool = False
    link_texts: list[str] = []
    definitions: list[str] = []
    copies: list[Copy] = []
    fields: Annotated[dict[_FieldName, _Keywords | float | _Day], msgspec.Meta(max_length=MAX_FIELDS)] = {}
    currencies: Annotated[dict[_FieldName, _Keyword], msgspec.Meta(max_length=MAX_FIELDS)] = {}
    unread_fields: list[_FieldName] = []
    trail: list[str] = []
    quotable: _Quotable | msgspec.UnsetType = msgspec.UNSET
    unavailable_after: Annotated[datetime, msgspec.Meta(tz=True)] | msgspec.UnsetType = msgspec.UNSET

    def __post_init__(self) -> None:
        super().__post_init__()
        urlsplit(self.url)  # raises ValueError
        if self.audience:
            msgspec.json.decode(self.audience, type=Annotated[list[list[str]], msgspec.Meta(min_length=1)])


def withheld_pages(engine: Engine, view: View) -> int:
    """How many `carried_pages` leaves out."""
    body = {"size": 0, "track_total_hits": True, "query": {"bool": {"should": view.barred}}}
    return int(reads.search(engine, [view.index], body)["hits"]["total"]["value"]) if view.barred else 0


def carried_pages(engine: Engine, view: View, access: Access | None = None) -> Iterator[bytes]:
    """Each page as one line of JSON. Rules that are newer than the generation travel in their pages' audiences."""
    shown = {"bool": {"must_not": view.barred}}
    for key, source in reads.scan(engine, view.index, shown, {"excludes": sorted(_NOT_CARRIED)}, batch=100):
        if access:
            narrow(source, access.audience(source["url"]))
        yield msgspec.json.encode({"key": key} | source, order="sorted")


def checked_key(line: bytes) -> str:
    """Raises msgspec.DecodeError unless the line is a page."""
    # In two steps, since a typed decoder passes over unknown fields that `document_from` would stumble on.
    return msgspec.convert(msgspec.json.decode(line), _Shape).key


def document_from(line: bytes, site: str, further: Callable[[str, str], Audience] = lambda key, url: OPEN) -> Document:
    """The document that the page had where it was crawled. `further` is what this host asks of its visitors."""
    carried: dict[str, Any] = msgspec.json.decode(line)
    narrow(carried, further(carried["key"], carried["url"]))
    fields = with_derived({"site": site} | {name: carried[name] for name in _carried_fields() if name in carried})
    copies = msgspec.convert(carried.get("copies", []), list[Copy])
    return seal(carried["key"], fields | {"copies": copies, "copy_keys": [copy.key for copy in copies]})


@functools.cache
def _carried_fields() -> list[str]:
    return [name for name in index_body()["mappings"]["properties"] if name not in _NOT_CARRIED]
