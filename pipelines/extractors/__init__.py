"""From bytes to content. The library of a format is imported when the first such file is read."""

from pipelines.extractors.dispatch import extract
from pipelines.extractors.formats.registry import document_extensions, readers_fingerprint, turned_off_extensions

__all__ = ["document_extensions", "extract", "readers_fingerprint", "turned_off_extensions"]
