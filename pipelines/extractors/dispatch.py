"""Finds the extractor of a file, and makes what it returns or raises fit for the store."""

from catalog.content import Content
from pipelines.extractors import metadata
from pipelines.extractors.base import ExtractionError, Source, TooLarge, Unsupported, unreadable
from pipelines.extractors.blocks import clean
from pipelines.extractors.formats import registry
from pipelines.extractors.formats.detection import detect
from pipelines.extractors.leftovers import drop_leftover_title
from sites.site import Site


def extract(source: Source, site: Site) -> Content:
    """Read a page or a document. Raises an ExtractionError whose message is the reason for the owner."""
    try:
        format_ = detect(source, site)
        if format_ is registry.HTML:
            return format_.extract(source, site)
        if registry.is_turned_off(format_, site):
            raise Unsupported(f"Its type ({format_.type}) is turned off by exclude_types.")
        content = format_.extract(source, site)
    except (ExtractionError, MemoryError):
        raise
    except RecursionError:
        raise TooLarge("Its parts are nested hundreds deep, which is more than can be read.") from None
    except Exception as error:
        raise unreadable(error) from error
    if format_ not in registry.BUILT_IN:
        _clean_blocks(content)
    content.file_name = metadata.file_name(source.file_name)
    metadata.tidy(content)
    drop_leftover_title(content)
    if not content.blocks and not content.note:
        content.note = "It holds no text."
    return content


def _clean_blocks(content: Content) -> None:
    """A plug-in may hand over text as it found it."""
    for block in content.blocks:
        block.text, block.heading, block.anchor = clean(block.text), clean(block.heading), clean(block.anchor)
    content.blocks = [block for block in content.blocks if block.text]
    for link in content.links:
        link.url, link.text, link.fragment, link.block = clean(link.url), clean(link.text), clean(link.fragment), -1
    content.note = clean(content.note)
