"""Word documents and slides, from office-oxide's tree."""

import re
from collections.abc import Iterator

import msgspec

from pipelines.extractors.blocks import Outline
from pipelines.extractors.typography import LOWERED, RAISED

MASTER_SECTION = "Slide Master"  # the library's name for the text that every slide shows

# The library describes an embedded object as if the author had written that as alt text.
_OBJECT_LABEL = re.compile(
    r"(?:Embedded|Linked) (?:.*(?:Microsoft|OLE|PowerPoint|Equation|[Oo]bject)).*|.*\(ActiveX control\)"
)
_FILE_NAME = re.compile(r".*\.(?:png|jpe?g|gif|bmp|tiff?|[ew]mf|svg)", re.I | re.S)


class Node(msgspec.Struct, gc=False):
    """Any element of the tree. Pictures and most formatting are skipped while it is parsed."""

    type: str = ""
    text: str = ""
    level: int = 2
    vertical_align: str | None = None
    alt_text: str | None = None
    caption: str | None = None
    content: "list[Node] | str" = ""
    rows: "list[Node] | None" = None
    cells: "list[Node] | None" = None
    items: "list[Node] | None" = None
    nested: "Node | None" = None

    @property
    def children(self) -> "list[Node]":
        content = [] if isinstance(self.content, str) else self.content
        return [*(self.rows or self.cells or self.items or content), *([self.nested] if self.nested else [])]


class Section(msgspec.Struct):
    title: str | None = None
    elements: list[Node] = []
    speaker_notes: list[Node] | None = None
    header: Node | None = None
    first_page_header: Node | None = None
    even_page_header: Node | None = None
    footer: Node | None = None
    first_page_footer: Node | None = None
    even_page_footer: Node | None = None

    @property
    def margins(self) -> list[Node]:
        headers = (self.first_page_header, self.header, self.even_page_header)
        return [node for node in (*headers, self.first_page_footer, self.footer, self.even_page_footer) if node]


class Metadata(msgspec.Struct):
    text_truncated: bool = False


class Document(msgspec.Struct):
    metadata: Metadata
    sections: list[Section]


def parse(tree: str) -> Document:
    return msgspec.json.decode(tree, type=Document)


def add_sections(document: Document, outline: Outline) -> None:
    """The body, then each distinct header and footer."""
    for section in document.sections:
        _add(section.elements, outline)
    outline.start_part()
    for text in dict.fromkeys(_text(node) for section in document.sections for node in section.margins):
        outline.add(text)


def add_slides(document: Document, outline: Outline) -> None:
    for number, section in enumerate(document.sections, 1):
        if section.title == MASTER_SECTION and number == len(document.sections):
            outline.start_part()
        else:
            outline.start_part(str(number), f"Slide {number}")
        _add([*section.elements, *(section.speaker_notes or []), *section.margins], outline)


def _add(nodes: list[Node], outline: Outline) -> None:
    for node in nodes:
        if node.type == "heading":
            outline.add_heading(_text(node), node.level)
        elif node.type == "image":
            outline.add(_text(node), "alt")
        elif node.type == "paragraph" or (isinstance(node.content, str) and node.content) or _is_plain_row(node):
            outline.add(_text(node))
        else:
            outline.add(node.caption or "")
            _add(node.children, outline)


def _is_plain_row(node: Node) -> bool:
    """A row of data reads as one line. A row that lays out a page does not."""
    return bool(node.cells) and all(len(cell.children) <= 1 for cell in node.children)


def _text(node: Node) -> str:
    return "".join(_pieces(node))


def _pieces(node: Node) -> Iterator[str]:
    if node.type == "text":
        yield RAISED + node.text + LOWERED if node.vertical_align == "superscript" else node.text
    elif node.alt_text:
        if not (_OBJECT_LABEL.fullmatch(node.alt_text) or _FILE_NAME.fullmatch(node.alt_text)):
            yield f" {node.alt_text} "
    elif not node.type.endswith(("_ref", "_start")):  # A comment may start in the middle of a word.
        yield f" {node.content}" if isinstance(node.content, str) else " "
        for child in node.children:
            yield from _pieces(child)
        yield " "
