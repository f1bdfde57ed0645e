"""Plain text."""

import chardet
import ftfy
from chardet.registry import lookup_encoding
from w3lib.encoding import http_content_type_encoding

from catalog.content import Content
from pipelines.extractors.base import Source
from pipelines.extractors.blocks import Outline
from sites.site import Site

# The rarer Latin code pages differ from these in a few letters, and chardet takes a mixed file for any of them.
_ENCODINGS = (
    "ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1250", "cp1251", "cp1252", "cp1253",
    "cp1254", "cp1255", "cp1256", "cp1257", "cp1258", "cp874", "cp437", "cp866", "iso8859-1", "iso8859-2", "iso8859-5",
    "iso8859-6", "iso8859-7", "iso8859-8", "koi8-r", "koi8-u", "mac-roman", "cp932", "euc-jp", "iso-2022-jp", "gb18030",
    "big5", "cp949",
)  # fmt: skip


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
    encoding = found["encoding"] or "utf-8"
    text = body.decode(encoding, "replace")
    if encoding.lower().startswith(("utf", "ascii")):
        return text
    # One row in a legacy encoding makes the whole file count as that. This turns its rows of UTF-8 back.
    return "\n".join(map(ftfy.fix_encoding, text.split("\n")))


def _candidates(source: Source) -> tuple[str, ...]:
    """A legacy encoding in the header settles which one it is. Servers claim UTF-8 for any file."""
    declared = lookup_encoding(http_content_type_encoding(source.content_type) or "utf-8")
    return (declared, "utf-8", "utf-8-sig", "utf-16") if declared and not declared.startswith("utf") else _ENCODINGS
