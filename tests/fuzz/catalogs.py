"""Any file is refused as a bad catalog, or can be imported and shown in results.

An input's first byte says which layer the rest is: the file, the packed lines under a right checksum, the lines, or
the value of one field.
"""

import functools
import hashlib
import io
import operator
import re
from itertools import islice

import msgspec
import tomlkit
import zstandard

from catalog.content import Block, Content
from catalog.index.documents import DERIVED, index_body, to_document
from catalog.index.page import Copy, Page
from catalog.index.portable import document_from
from catalog.search.query.syntax import Word
from catalog.search.results.marking import Marker
from catalog.search.results.snippets import snippet
from catalog.search.scoring.weights import Weighted
from pipelines.portable.container import BadCatalog, pack
from pipelines.portable.importing import settings_of, verified
from pipelines.portable.manifest import CARRIED_SETTINGS, Manifest
from sites.site import Site

FILE, PACKED, LINES, FIELD = range(4)
_EMPTY = b"".join(pack([]))
_HEAD, _SEAL = _EMPTY[:28], _EMPTY[-40:-32]


def _lines():
    blocks = [Block("Leave", kind="h1", anchor="top", heading="Leave"), Block("Ask for annual leave.", heading="Leave")]
    content = Content("html", "Leave", language="en", description="How to ask", blocks=blocks)
    page = Page(
        key="a" * 32, site="docs", url="https://example.org/a", title="Leave", content=content, date="2024-05-01"
    )
    fields = {name: value for name, value in to_document(page).items() if name not in ("site", *DERIVED)}
    settings = {"synonyms": [["a", "b"]], "pins": {"a": ["https://example.org/a"]}, "boosts": {"/a": 2.0}}
    manifest = {"site": "docs", "created": "2025-01-01T00:00:00Z", "pages": 1, "audiences": [["staff"]]}
    copies = [Copy("b" * 32, "https://example.org/b", "an exact copy")]
    return [manifest | {"settings": settings}, fields | {"key": page.key, "copies": copies}]


_TEXT = b"\n".join(map(msgspec.json.encode, _lines()))
_FILE = b"".join(pack(_TEXT.split(b"\n")))
SEEDS = [bytes([FILE]) + _FILE, bytes([PACKED]) + _FILE[28:-40], bytes([LINES]) + _TEXT]
_FIELDS = [
    *((0, name) for name in Manifest.__struct_fields__),
    *((0, "settings", name) for name in sorted(CARRIED_SETTINGS)),
    *((1, name) for name in ("key", "copies", *index_body()["mappings"]["properties"])),
]


def _holder(lines, path):
    return functools.reduce(operator.getitem, path[:-1], lines)


SEEDS += [
    bytes([FIELD, number]) + msgspec.json.encode(_holder(_lines(), path).get(path[-1], ["a"]))
    for number, path in enumerate(_FIELDS)
]
TOKENS = [
    *("null", "true", "[]", "{}", '""', "-1", "1e999", "9" * 20, "\\ud800", "\\u0000", "\\n", "[[", "]]", "é"),
    *('"stop_words":["a"],', '"go_words":["a"],', '"link_share":null,', '"anchors":{},', '"url_words":[1],'),
    *('"link_texts":["a"],', '"template_text":["a"],', '"date":"x",', '"x":1e999,', '"x":"\\ud800",'),
]


def file_of(data):
    layer, rest = min(data[0], FIELD) if data else FILE, data[1:]
    if layer == FIELD and rest:
        lines, path = msgspec.json.Decoder().decode_lines(_TEXT), _FIELDS[rest[0] % len(_FIELDS)]
        _holder(lines, path)[path[-1]] = msgspec.Raw(rest[1:])
        rest = msgspec.json.Encoder().encode_lines(lines)
    if layer == FILE:
        return rest
    body = _HEAD + (rest if layer == PACKED else zstandard.compress(rest, 1))
    return body + _SEAL + hashlib.sha256(body).digest()


def check(data):
    try:
        with verified(io.BytesIO(file_of(data))) as (manifest, container):
            lines = list(islice(container.lines(), 1, None))
    except BadCatalog as refusal:
        assert "Nothing was imported" in str(refusal) and len(str(refusal).encode()) < 2000
        return
    assert data[0] != FILE or file_of(data) == _FILE, "An altered file passed its checksum"
    assert re.fullmatch(r"[a-z0-9][a-z0-9_-]*", manifest.site), manifest.site
    table = settings_of(manifest)
    written = Site.model_validate(tomlkit.loads(tomlkit.dumps(table)).unwrap())
    assert written == Site.model_validate(table) and written.imported and not written.start
    documents = [document_from(line, manifest.site) for line in lines]
    assert len({document.key for document in documents}) == manifest.pages
    for document in documents:
        _check_document(msgspec.json.decode(document.source), manifest.site)


def _check_document(fields, site):
    """The engine refuses a value of another type, and ranking fails on one out of range."""
    assert fields["site"] == site and re.match(r"(?i)(?!javascript:)[a-z][a-z0-9+.-]*://", fields["url"])
    assert type(fields["link_share"]) in (int, float) and 0 <= fields["link_share"] < 1e38, fields["link_share"]
    assert all(isinstance(fields.get(name, ""), str) for name in ("anchors", "url_words", "keywords", "host"))
    shown = snippet(fields, Marker([Weighted(Word("leave"), 1)], lambda words: dict.fromkeys(words, frozenset())))
    assert shown.link.startswith(fields["url"]) and "<" not in re.sub("</?mark>", "", shown.html)
