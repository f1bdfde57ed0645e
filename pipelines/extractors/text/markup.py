"""For formats that are HTML inside."""

from catalog.content import Content
from pipelines.extractors.base import Source
from pipelines.extractors.blocks import Outline
from pipelines.extractors.html import extract_html
from sites.site import Site


def add_html(source: Source, site: Site, outline: Outline) -> Content:
    """Add the text of the markup, and return it as read. The site's selectors describe its pages, not its files."""
    page = extract_html(source, Site.model_construct(start=site.start, exclude_between=site.exclude_between))
    for block in page.blocks:
        if block.kind in ("h1", "h2", "h3", "h4", "h5", "h6"):
            outline.add_heading(block.text, int(block.kind[1]))
        else:
            outline.add(block.text, block.kind)
    return page
