"""Plain text."""

import chardet
from chardet.registry import lookup_encoding
from w3lib.encoding import http_content_type_encoding

from catalog.content import Content
from pipelines.extractors.base import Source
from pipelines.extractors.blocks import Outline
from sites.site import Site


def extract_txt(source: Source, site: Site) -> Content:
    outline = Outline()
    outline.add_paragraphs(decode(source))
    return outline.content("txt")


def decode(source: Source) -> str:
    """The text of a file that has no way to declare its encoding."""
    body = source.body
    found = chardet.detect(
        body,
        max_bytes=len(body) + 1,
        prefer_superset=True,
        include_encodings=_candidates(source),
        no_match_encoding="utf-8",
    )
    return body.decode(found["encoding"] or "utf-8", "replace")


def _candidates(source: Source) -> list[str] | None:
    """A legacy encoding in the header settles which one it is. Servers claim UTF-8 for any file."""
    declared = lookup_encoding(http_content_type_encoding(source.content_type) or "utf-8")
    return [declared, "utf-8", "utf-8-sig", "utf-16"] if declared and not declared.startswith("utf") else None
