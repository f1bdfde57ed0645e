"""OpenDocument text, spreadsheets and presentations, zipped or as one XML file."""

import re
from collections.abc import Iterator

from catalog.content import Content
from pipelines.extractors.base import Locked, Source
from pipelines.extractors.blocks import Outline
from pipelines.extractors.formats import signatures
from pipelines.extractors.office.package import Element, Package, attribute, describe, parse_xml
from pipelines.extractors.typography import LOWERED, RAISED
from sites.site import Site

_PARAGRAPHS = {"p", "h"}
_SPACES = {"s", "tab", "line-break"}
# What stands inside a paragraph, and is no part of its sentence.
_ASIDES = {"note", "footnote", "endnote", "annotation", "frame", "text-box", "custom-shape", "g", "ruby-text"}
_NEVER_SHOWN = {
    *("tracked-changes", "deletion", "note-citation", "binary-data", "creator", "creator-initials", "date-string"),
    *("page-number", "page-count", "sheet-name", "forms", "content-validations", "scripts", "index-title-template"),
}
_ALT_TEXT = {"title", "desc"}
_ABOVE_THE_LINE = re.compile(r"super|[1-9]")
_MARGINS = [f"{{*}}{part}{pages}" for part in ("header", "footer") for pages in ("", "-left", "-first")]


def extract_odt(source: Source, site: Site) -> Content:
    return _extract(source.body, site, "odt")


def extract_ods(source: Source, site: Site) -> Content:
    return _extract(source.body, site, "ods")


def extract_odp(source: Source, site: Site) -> Content:
    return _extract(source.body, site, "odp")


def _extract(body: bytes, site: Site, type_: str) -> Content:
    if signatures.xml_root(body):
        document = styles = properties = parse_xml(body)
        embedded = []
    else:
        package = Package(body, site)
        if package.optional_xml("META-INF/manifest.xml").find(".//{*}encryption-data") is not None:
            raise Locked("It is an OpenDocument file that needs a password. Publish a copy without one to search it.")
        document = package.xml("content.xml")
        styles, properties = package.optional_xml("styles.xml"), package.optional_xml("meta.xml")
        embedded = [package.optional_xml(name) for name in package.names() if name.endswith("/content.xml")]

    _mark_superscript(document, styles)
    outline = Outline()
    for part in document.iterfind("{*}body/*"):
        {"odt": _add_children, "ods": _add_sheets, "odp": _add_slides}[type_](part, outline)
    outline.start_part()
    for chart in embedded:
        for part in chart.iterfind("{*}body"):
            _add_children(part, outline)
    for text in dict.fromkeys(_margins(document, styles, type_)):
        outline.add(text)

    content = outline.content(type_)
    default_text = styles.iterfind("{*}styles/{*}default-style/{*}text-properties")
    content.language = next(filter(None, (attribute(style, "language") for style in default_text)), "")
    meta = properties.find("{*}meta")
    return content if meta is None else describe(content, meta)


def _mark_superscript(document: Element, styles: Element) -> None:
    raised = {
        attribute(properties.getparent(), "name")
        for part in (document, styles)
        for properties in part.iterfind("*/{*}style/{*}text-properties")
        if _ABOVE_THE_LINE.match(attribute(properties, "text-position"))
    }
    for span in document.iter("{*}span") if raised else ():
        if span.text and attribute(span, "style-name") in raised:
            span.text = RAISED + span.text + LOWERED


def _add_sheets(spreadsheet: Element, outline: Outline) -> None:
    for table in spreadsheet.iterfind("{*}table"):
        if table.find(".//{*}p") is not None:
            outline.start_sheet(name := attribute(table, "name"), name)
            _add_children(table, outline)


def _add_slides(presentation: Element, outline: Outline) -> None:
    for number, slide in enumerate(presentation.iterfind("{*}page"), 1):
        outline.start_part(attribute(slide, "name"), f"Slide {number}")
        # The title leads, wherever it is in the drawing order.
        for shape in sorted(slide, key=lambda shape: attribute(shape, "class") != "title"):
            if attribute(shape, "class") == "title":
                outline.add_heading(_text(shape))
            else:
                _add(shape, outline)


def _margins(document: Element, styles: Element, type_: str) -> Iterator[str]:
    """Headers, footers, and what was drawn on a master slide."""
    in_use = {attribute(style, "master-page-name") for style in document.iterfind("{*}automatic-styles/{*}style")}
    for master in styles.iterfind("{*}master-styles/{*}master-page"):
        if type_ == "ods" and attribute(master, "name") not in in_use:
            continue  # Every spreadsheet comes with a page style that is full of placeholders.
        if type_ == "odp":
            # A shape with any other class is a placeholder, whose text is a prompt.
            drawn = (shape for shape in master if _name(shape) != "notes")
            shapes = [shape for shape in drawn if attribute(shape, "class") in ("", "header", "footer")]
        else:
            shapes = [part for part in master.iterchildren(*_MARGINS) if attribute(part, "display") != "false"]
        # A spreadsheet's footer says "Page" unless someone changed it.
        yield from (text for shape in shapes if (text := _text(shape)).strip(" /") != "Page")
    for declaration in document.iter("{*}header-decl", "{*}footer-decl"):
        yield declaration.text or ""


def _add_children(node: Element, outline: Outline) -> None:
    for child in node:
        _add(child, outline)


def _add(node: Element, outline: Outline) -> None:
    name = _name(node)
    if name in _NEVER_SHOWN or outline.full or attribute(node, "display") == "none":
        return
    if name in _ALT_TEXT and not len(node):
        outline.add(node.text or "", "alt")
    elif name in _PARAGRAPHS or (name == "table-row" and node.find(".//{*}h") is None):
        # A row or cell that says that it repeats a million times is read once.
        asides: list[Element] = []
        text = "".join(_pieces(node, asides))
        if name == "h":
            level = attribute(node, "outline-level")
            outline.add_heading(text, int(level) if level.isdecimal() else 1)
        elif name == "p" and attribute(node, "style-name") == "Title":
            outline.add_heading(text, 1)
        else:
            outline.add(text)
        for aside in asides:
            _add_children(aside, outline)
    else:
        _add_children(node, outline)


def _text(node: Element) -> str:
    return "".join(_pieces(node, None))


def _pieces(node: Element, asides: list[Element] | None, in_paragraph: bool = False) -> Iterator[str]:
    """The text in and below a node. Notes and frames go to `asides`, if it is given."""
    is_paragraph = _name(node) in _PARAGRAPHS
    if is_paragraph:
        in_paragraph = True
        yield " "
    if in_paragraph and node.text:
        yield node.text
    for child in node:
        name = _name(child)
        if name in _SPACES:
            yield " "
        elif name in _ASIDES:
            if asides is None:
                yield from (" ", *_pieces(child, None))
            else:
                asides.append(child)
        elif name and name not in _NEVER_SHOWN:
            yield from _pieces(child, asides, in_paragraph)
        if in_paragraph and child.tail:
            yield child.tail
    if is_paragraph:
        yield " "


def _name(node: Element) -> str:
    """Without the namespace; empty for an entity reference."""
    return node.tag.rpartition("}")[2] if isinstance(node.tag, str) else ""
