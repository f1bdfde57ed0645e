"""PDF, page by page."""

import re
import time

from catalog.content import Content
from pipelines.extractors.attachments import add_attachments
from pipelines.extractors.base import ExtractionError, Locked, Source
from pipelines.extractors.blocks import Outline
from pipelines.extractors.pdf import layout, pdfium, plumber, scans
from pipelines.extractors.pdf.attached import attached_files
from pipelines.extractors.pdf.model import Pdf
from sites.site import Site

_DATE = re.compile(r"(?:D:)?(\d{4})(\d\d)(\d\d)(?:(\d\d)(\d\d)(\d\d)?(?:(Z)|([+-]\d\d)'?(\d\d)?)?)?")


def extract_pdf(source: Source, site: Site) -> Content:
    started = time.monotonic()
    pdf = _read(source.body, site)
    outline = Outline()
    outline.note = scans.read_scans(pdf, source.body, site, started)
    layout.add_pages(pdf, outline)
    if b"%%EOF" not in source.body.rstrip(b"\0")[-2048:] or any(page.damaged for page in pdf.pages):
        if not outline.blocks and not outline.note:
            raise ExtractionError("The PDF is damaged or cut short: none of its text can be read.")
        outline.note = outline.note or "The PDF is damaged or cut short, so some of its text may be missing."
    add_attachments(attached_files(source.body, pdf), source.url, site, outline, started)
    content = outline.content("pdf")
    content.title = pdf.info.get("Title", "")
    content.description = pdf.info.get("Subject", "")
    content.keywords = pdf.info.get("Keywords", "")
    content.date = iso_date(pdf.info.get("ModDate", "")) or iso_date(pdf.info.get("CreationDate", ""))
    content.language = pdf.language
    return content


def iso_date(pdf_date: str) -> str:
    if not (found := _DATE.match(pdf_date.strip())):
        return ""
    year, month, day, hour, minute, second, utc, zone_hours, zone_minutes = found.groups()
    zone = f"{zone_hours}:{zone_minutes or '00'}" if zone_hours else utc or ""
    return f"{year}-{month}-{day}" + (f"T{hour}:{minute}:{second or '00'}{zone}" if hour else "")


def _read(body: bytes, site: Site) -> Pdf:
    """Each library opens some damaged files that the other refuses."""
    readers = (plumber.read, pdfium.read) if site.pdf_reader == "pdfplumber" else (pdfium.read, plumber.read)
    for read in readers:
        try:
            if (pdf := read(body)).pages:
                return pdf
        except (Locked, MemoryError):
            raise
        except Exception:
            continue
    if b"%PDF-" not in body[:1024]:
        raise ExtractionError("It is labelled as a PDF, but it is not one.")
    raise ExtractionError("The PDF is damaged or cut short: it does not open.")
