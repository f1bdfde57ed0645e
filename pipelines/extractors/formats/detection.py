"""The type of a file. The content decides, then the header, then the name: servers mislabel files both ways."""

from urllib.parse import unquote, urlsplit

import msgspec

from pipelines.extractors.base import ExtractionError, Format, Source, Unsupported
from pipelines.extractors.formats import registry, signatures
from pipelines.extractors.formats.registry import HTML
from sites.site import Site

# What servers send when they do not know. The name then says more than the header.
_VAGUE_MEDIA_TYPES = {
    *("", "text/plain", "application/octet-stream", "binary/octet-stream", "application/binary", "application/unknown"),
    *("application/download", "application/x-download", "application/force-download"),
}
_CODE_EXTENSIONS = {"css", "js", "mjs", "map", "json", "svg", "xml"}
_TEXT_TYPES = {"txt", "md", "csv", "eml"}
_BINARY_TYPES = {format_.type for format_ in registry.BUILT_IN} - _TEXT_TYPES


def detect(source: Source, site: Site) -> Format:
    """The format that reads this file. Raises Unsupported if there is none."""
    head = signatures.head_of(source.body)
    if signatures.is_whole_page(head):
        return HTML
    formats = registry.formats(site)
    for format_ in formats.values():
        if format_.recognise and format_.recognise(source.body):
            return format_
    signature = signatures.by_signature(source.body)
    if signature in formats:
        return formats[signature]
    labelled = _by_labels(source, [*formats.values(), HTML])
    if signature == "encrypted":
        # Only a workbook can be encrypted and still open without a password. Each reader reports the lock.
        return labelled if labelled and labelled.type in ("docx", "pptx") else formats["xlsx"]
    if labelled and labelled is not HTML and labelled not in registry.BUILT_IN:
        return labelled  # Only a plug-in knows what its files hold.
    if not source.body and labelled and labelled.type in _BINARY_TYPES:
        raise ExtractionError("The file is empty.")
    if signature or (signatures.is_binary(head) and not _is_wide_text(source.body)):
        # The reader that the labels name says what is wrong with a damaged document.
        if labelled and labelled.type in _BINARY_TYPES and signature in ("", "zip", "ole"):
            return labelled
        raise _unsupported(signature if signature != "ole" else "")
    return _text_format(source, head, labelled, formats)


def media_type(source: Source) -> str:
    return source.content_type.partition(";")[0].strip().lower()


def extension(source: Source) -> str:
    name = source.file_name or unquote(urlsplit(source.url).path).rpartition("/")[2]
    return name.rpartition(".")[2].strip().lower() if "." in name else ""


def _by_labels(source: Source, formats: list[Format]) -> Format | None:
    header, suffix = media_type(source), extension(source)
    by_header = next((format_ for format_ in formats if header in format_.media_types), None)
    by_name = next((format_ for format_ in formats if suffix in format_.extensions), None)
    if header in _VAGUE_MEDIA_TYPES:
        return by_name or (None if suffix in _CODE_EXTENSIONS else by_header)
    # A header that names no format may still be right, as text/css is for style.txt.
    return by_header or (None if header.endswith(("css", "script")) else by_name)


def _text_format(source: Source, head: str, labelled: Format | None, formats: dict[str, Format]) -> Format:
    """For text with no signature."""
    suffix = extension(source)
    named = next((formats[type_] for type_ in _TEXT_TYPES if suffix in formats[type_].extensions), None)
    if not named and _is_json(source.body, head):
        raise _unsupported("JSON")
    if labelled is HTML:
        return HTML
    if labelled and labelled.type in ("md", "csv", "eml"):
        return labelled
    if labelled and labelled.type == "pdf" and head.startswith("%PDF"):
        return labelled
    if labelled and labelled.type == "doc" and signatures.is_web_archive(source.body):
        return labelled
    if not labelled and (media_type(source) not in _VAGUE_MEDIA_TYPES or suffix in _CODE_EXTENSIONS):
        raise _unsupported(suffix if media_type(source) in _VAGUE_MEDIA_TYPES else media_type(source))
    if not named and signatures.starts_like_page(head):
        return HTML
    if head.lstrip().startswith(("<?xml", "<svg")) and not named:
        raise _unsupported("XML")
    if not labelled and suffix:
        raise _unsupported(suffix)
    # Programs export text as "Word" and tables as "Excel", since those programs open it.
    return named or formats["csv" if labelled and labelled.type in ("xls", "xlsx") else "txt"]


def _is_wide_text(body: bytes) -> bool:
    """UTF-16 with no byte order mark: the zeros are in every second place, and the other places hold text."""
    even, odd = body[: signatures.HEAD_BYTES : 2], body[1 : signatures.HEAD_BYTES : 2]
    high, low = (even, odd) if even.count(0) > odd.count(0) else (odd, even)
    return high.count(0) > len(high) * 0.8 and not signatures.is_binary(low.decode("latin-1"))


def _is_json(body: bytes, head: str) -> bool:
    if not head.lstrip().startswith(("{", "[")):
        return False
    try:
        msgspec.json.decode(body, type=msgspec.Raw)
    except (msgspec.DecodeError, RecursionError):
        return False
    return True


def _unsupported(kind: str) -> Unsupported:
    if not kind:
        return Unsupported("It is a binary file of a type that no extractor reads.")
    return Unsupported(f"No extractor reads its type ({kind[:80]}).")
