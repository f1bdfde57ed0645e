"""The single-file XML of Word and Excel 2003, which many applications still export as doc and xls."""

from catalog.content import Content
from pipelines.extractors.blocks import Outline
from pipelines.extractors.office.package import Element, attribute, parse_xml


def read_document(body: bytes) -> Content:
    root = parse_xml(body)
    outline = Outline()
    for paragraph in root.iter("{*}p"):
        # A text box or a footnote inside a run has paragraphs of its own, which come next.
        runs = (run for run in paragraph.iter("{*}r") if next(run.iterancestors("{*}p")) is paragraph)
        pieces = (piece for run in runs for piece in run.iterchildren("{*}t", "{*}tab", "{*}br"))
        outline.add("".join(piece.text or " " for piece in pieces))
    return _describe(outline.content("doc"), root)


def read_workbook(body: bytes) -> Content:
    root = parse_xml(body)
    outline = Outline()
    for sheet in root.iterfind("{*}Worksheet"):
        if sheet.find(".//{*}Data") is not None:
            outline.start_sheet("", attribute(sheet, "Name"))
        for row in sheet.iter("{*}Row"):
            outline.add(" ".join("".join(data.itertext()) for data in row.iter("{*}Data")))
    return _describe(outline.content("xls"), root)


def _describe(content: Content, root: Element) -> Content:
    def value(name: str) -> str:
        return str(root.findtext("{*}DocumentProperties/{*}" + name, ""))

    content.title, content.keywords = value("Title"), value("Keywords")
    content.description = value("Description") or value("Subject")
    content.date = value("LastSaved") or value("Created")
    return content
