"""Word, Excel and PowerPoint, old and new, through office-oxide."""

import contextlib
from collections.abc import Iterator
from typing import Any

import office_oxide

from catalog.content import Content
from pipelines.extractors.base import ExtractionError, Locked, Source
from pipelines.extractors.blocks import Outline
from pipelines.extractors.formats import signatures
from pipelines.extractors.office import biff, flat_xml, flow, ole, sheets
from pipelines.extractors.office.package import Package, attribute, describe
from pipelines.extractors.text import mail
from sites.site import Site

_PARTLY_READ = "The file is damaged or cut short, so some of its text may be missing."


def extract_docx(source: Source, site: Site) -> Content:
    body, package = _unpack(source.body, site)
    content = _read_flow(body, "docx")
    language = package.optional_xml("word/styles.xml").find("{*}docDefaults//{*}lang")
    if language is not None:
        content.language = attribute(language, "val")
    return describe(content, package.optional_xml("docProps/core.xml"))


def extract_pptx(source: Source, site: Site) -> Content:
    body, package = _unpack(source.body, site)
    return describe(_read_flow(body, "pptx"), package.optional_xml("docProps/core.xml"))


def extract_xlsx(source: Source, site: Site) -> Content:
    body, package = _unpack(source.body, site)
    found = [sheets.Sheet(node.get("name", "")) for node in package.optional_xml("xl/workbook.xml").iter("{*}sheet")]
    return describe(_read_sheets(body, "xlsx", found), package.optional_xml("docProps/core.xml"))


def extract_doc(source: Source, site: Site) -> Content:
    if signatures.xml_root(source.body):
        return flat_xml.read_document(source.body)
    if signatures.is_web_archive(source.body):
        return mail.read_web_archive(source, site)
    return ole.describe(_read_flow(source.body, "doc"), source.body)


def extract_ppt(source: Source, site: Site) -> Content:
    try:
        return ole.describe(_read_flow(source.body, "ppt"), source.body)
    except Locked:
        return _read_flow(ole.unlock(source.body, ole.POWERPOINT_PASSWORD), "ppt")


def extract_xls(source: Source, site: Site) -> Content:
    if signatures.xml_root(body := source.body):
        return flat_xml.read_workbook(body)
    if biff.is_encrypted(workbook := ole.stream(body, "Workbook", "Book")):
        body = ole.unlock(body, ole.EXCEL_PASSWORD)
        workbook = ole.stream(body, "Workbook", "Book")
    return ole.describe(_read_sheets(body, "xls", biff.sheets(workbook)), body)


def _unpack(body: bytes, site: Site) -> tuple[bytes, Package]:
    if ole.stream(body, "EncryptionInfo"):
        body = ole.unlock(body, ole.EXCEL_PASSWORD)
    return body, Package(body, site)


def _read_flow(body: bytes, type_: str) -> Content:
    with _opened(body, type_) as opened:
        document = flow.parse(opened.to_ir_json())
    outline = Outline()
    if type_.startswith("ppt"):
        flow.add_slides(document, outline)
    else:
        flow.add_sections(document, outline)
    if document.metadata.text_truncated:
        outline.note = _PARTLY_READ
    return outline.content(type_)


def _read_sheets(body: bytes, type_: str, found: list[sheets.Sheet]) -> Content:
    # The library's tree of a workbook stops at 10,000 rows a sheet, and its plain text does not.
    with _opened(body, type_) as opened:
        text = opened.plain_text()
    outline = Outline()
    if not sheets.add_sheets(text, found, outline):
        outline.note = _PARTLY_READ
    return outline.content(type_)


@contextlib.contextmanager
def _opened(body: bytes, type_: Any) -> Iterator[office_oxide.Document]:
    try:
        with office_oxide.Document.from_bytes(body, type_) as document:
            yield document
    except office_oxide.OfficeOxideError as error:
        if "password" in str(error):
            raise Locked(ole.NEEDS_PASSWORD) from None
        raise ExtractionError(f"The file is damaged, cut short or not a {type_} file ({str(error)[:200]}).") from None
