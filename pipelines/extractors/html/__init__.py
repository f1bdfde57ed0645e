"""Reads a web page: its text in blocks, its links, and what it declares about itself."""

import re

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser
from w3lib.encoding import html_to_unicode

from catalog.content import Content
from pipelines.extractors.base import Source
from pipelines.extractors.html.addresses import Addresses
from pipelines.extractors.html.cloaked import may_have_cloaked_addresses, restore_addresses
from pipelines.extractors.html.declarations import declared_roles, read_declarations, read_locale, read_refresh
from pipelines.extractors.html.fields import meta_tags, read_fields
from pipelines.extractors.html.fields.breadcrumbs import may_have_trail, read_trail
from pipelines.extractors.html.fields.linked_data import LinkedData
from pipelines.extractors.html.flex import may_have_flex, part_flex_items
from pipelines.extractors.html.highlighting import without_highlighting
from pipelines.extractors.html.jumps import jump_links
from pipelines.extractors.html.nesting import check_nesting
from pipelines.extractors.html.routes import add_routes
from pipelines.extractors.html.shadow import expose_shadows, fill_slots, may_have_shadows
from pipelines.extractors.html.steering import Steering
from pipelines.extractors.html.viewers import embedded_documents, look_through_viewers
from pipelines.extractors.html.walk import Walk
from sites.folders import root_of_file
from sites.site import Site

__all__ = ["extract_html"]

# In XHTML these are empty elements. In HTML each would swallow the rest of the page.
_SELF_CLOSED = re.compile(r"<(a|div|h[1-6]|iframe|script|select|span|style|textarea|title)(\s[^<>]*)?/>")


def extract_html(source: Source, site: Site) -> Content:
    encoding, markup = html_to_unicode(source.content_type, source.body, url=source.url)
    if "xhtml" in source.content_type.lower():
        markup = _SELF_CLOSED.sub(r"<\1\2></\1>", markup)
    has_flex = may_have_flex(markup)
    if not (has_flex or site.include_selectors or site.exclude_selectors):
        markup = without_highlighting(markup, " ".join(field.css for field in site.fields.values() if field.css))
    if has_shadows := may_have_shadows(markup):
        markup = expose_shadows(markup)
    check_nesting(markup)
    tree = LexborHTMLParser(markup, options=LexborDocumentOptions.WO_EVENTS)
    roles = declared_roles(tree, markup)
    if has_shadows:
        fill_slots(tree)
    if may_have_cloaked_addresses(markup):
        restore_addresses(tree)
    if has_flex:
        part_flex_items(tree)
    walk = Walk(tree, Steering(tree, markup, site))
    walk.run()

    addresses = Addresses(source.url, walk.base, encoding, root_of_file(site, source.url))
    written = [*walk.writer.links, *jump_links(walk.controls), *embedded_documents(tree, markup)]
    content = Content("html", blocks=walk.writer.blocks, links=addresses.resolve_links(written))
    content.masked, content.roles = walk.writer.masked, roles
    look_through_viewers(content.links)
    add_routes(source.url, content)
    read_declarations(tree, walk.declarations, walk.labelled, addresses, content)
    read_refresh(source.refresh, addresses, content)  # a browser obeys the header before the tag
    linked = LinkedData(walk.declarations)
    if may_have_trail(markup, content):
        content.trail = read_trail(tree, linked, addresses)
    if site.fields and (fields := read_fields(tree, walk.declarations, linked, site)):
        content.fields, content.locale = fields, read_locale(tree, meta_tags(walk.declarations), content.language)
    return content
