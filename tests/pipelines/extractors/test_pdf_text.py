"""PDFs: pages, words, headings, passwords and scans."""

import shutil

import pytest

from pipelines.extractors import readers_fingerprint
from pipelines.extractors.base import ExtractionError, Locked
from pipelines.extractors.blocks import Outline
from pipelines.extractors.pdf import layout, scans
from pipelines.extractors.pdf.model import Line, Page, Pdf
from tests.support.documents import read, site, texts
from tests.support.pdfs import lines, pdf, scan

both_readers = pytest.mark.parametrize("reader", ["pdfium", "pdfplumber"])
needs_tesseract = pytest.mark.skipif(not shutil.which("tesseract"), reason="Tesseract is not installed")


@both_readers
def test_text_keeps_its_page(reader):
    content = read(pdf(lines("cover"), "", lines("narwhal")), pdf_reader=reader)
    assert [(block.text, block.anchor) for block in content.blocks] == [("cover", "page=1"), ("narwhal", "page=3")]
    assert content.note == ""


@both_readers
@pytest.mark.parametrize(
    ("printed", "expected"),
    [
        (["a disci-", "plined \1sh"], "a disciplined fish"),
        (["the Franco-", "German border"], "the Franco-German border"),
        (["e-mail and e-", "mail again"], "e-mail and e-mail again"),
        (["data base database data-", "base again"], "data base database database again"),
        (["known as well, well-", "known too"], "known as well, well-known too"),
        (["regulatory and self-", "regulatory"], "regulatory and self-regulatory"),
        (["GOVERN-", "MENT"], "GOVERNMENT"),
        (["from 1990-", "1995"], "from 1990- 1995"),
    ],
)
def test_broken_words_and_ligatures_are_rejoined(reader, printed, expected):
    assert texts(read(pdf(lines(*printed)), pdf_reader=reader)) == [expected]


def test_a_line_break_does_not_part_a_chinese_word():
    outline = Outline()
    layout.add_pages(Pdf([Page([Line("内容的真"), Line("实"), Line("next")])], {}), outline)
    assert texts(outline) == ["内容的真实 next"]


@both_readers
def test_columns_and_sideways_pages_read_in_order(reader):
    columns = lines("left one", "left two") + lines("right one", "right two", left=320)
    assert texts(read(pdf(columns), pdf_reader=reader)) == ["left one left two right one right two"]
    assert texts(read(pdf(lines("turned on", "its side"), page_keys="/Rotate 90"), pdf_reader=reader)) == [
        "turned on its side"
    ]


def test_large_type_is_a_heading_for_the_text_below_it():
    body = "Plain words that outnumber those of every heading in the file."
    first = lines("Annual", "report", size=24) + lines("Costs", size=16, top=650) + lines(body, top=600)
    content = read(pdf(first, lines(body)))
    assert [(block.kind, block.heading) for block in content.blocks] == [
        ("h1", "Annual report"),
        ("h2", "Costs"),
        ("text", "Costs"),
        ("text", "Costs"),
    ]


def test_pdfplumber_keeps_the_cells_of_a_table_together():
    grid = "".join(f"{left} {bottom} 200 40 re S\n" for left in (60, 260) for bottom in (680, 720))
    drawn = lines("annual") + lines("thirty", left=272) + lines("leave", top=726) + lines("days", top=726, left=272)
    table = pdf(grid + drawn + lines("sick", top=700) + lines("ten", top=700, left=272) + lines("Below", top=600))
    assert texts(read(table, pdf_reader="pdfplumber")) == ["Below", "annual leave thirty days", "sick ten"]


@both_readers
def test_metadata_comments_and_form_values(reader):
    info = "/Title <FEFF005A006F00EB> /Subject (About) /Keywords (a, b) /ModDate (D:20240229101500+01'00')"
    notes = ["/Subtype /Text /Contents (remark)", "/Subtype /Widget /FT /Tx /V (typed)", "/Subtype /Widget /V /Off"]
    notes.append("/Subtype /Text /F 2 /Contents (hidden)")
    annotations = "/Annots [" + "".join(f"<< {note} /Rect [0 0 9 9] >>" for note in notes) + "]"
    content = read(pdf(lines("body"), info=info, catalog="/Lang (de-CH)", page_keys=annotations), pdf_reader=reader)
    assert (content.title, content.description, content.keywords) == ("Zoë", "About", "a, b")
    assert (content.language, content.date) == ("de", "2024-02-29T10:15:00+01:00")
    assert texts(content) == ["body", "remark", "typed"]


def test_a_value_that_a_field_keeps_apart_from_its_widget():
    field = ["<< /FT /Tx /T (name) /V (typed) /Kids [8 0 R] >>", "<< /Subtype /Widget /Parent 7 0 R /Rect [0 0 9 9] >>"]
    form = pdf(lines("body"), catalog="/AcroForm << /Fields [7 0 R] >>", page_keys="/Annots [8 0 R]", more=field)
    assert texts(read(form)) == ["body", "typed"]


def test_a_dynamic_form_gives_its_own_text_and_not_the_plea_for_another_viewer():
    packets = [
        "<xdp><template><draw><value><text>Travel claim</text></value></draw><script>code()</script>"
        "<draw><value><exData><body><p>Re<b>ceipts</b></p></body></exData></value></draw></template>",
        '<datasets xmlns="http://www.xfa.org/schema/xfa-data/1.0/"><data><to>Lima</to></data></datasets></xdp>',
    ]
    streams = [f"<< /Length {len(packet)} >>\nstream\n{packet}\nendstream" for packet in packets]
    catalog = "/NeedsRendering true /AcroForm << /Fields [] /XFA [(template) 7 0 R (datasets) 8 0 R] >>"
    content = read(pdf(lines("Please wait..."), catalog=catalog, more=streams))
    assert texts(content) == ["Travel claim", "Receipts", "Lima"]


def test_a_bookmark_is_text_where_it_says_more_than_its_page():
    marks = [
        "<< /First 10 0 R /Last 11 0 R >>",
        "<< /Title (1. Agenda) /Next 11 0 R /Dest [5 0 R /Fit] >>",
        "<< /Title (Site plan) /Dest [7 0 R /Fit] >>",
    ]
    content = read(pdf(lines("agenda"), lines("north"), catalog="/Outlines 9 0 R", more=marks))
    found = [(block.text, block.anchor) for block in content.blocks]
    assert found == [("agenda", "page=1"), ("north", "page=2"), ("Site plan", "page=2")]


@both_readers
def test_only_a_pdf_that_asks_for_a_password_is_locked(reader):
    assert texts(read(pdf(lines("open"), password=""), pdf_reader=reader)) == ["open"]
    with pytest.raises(Locked, match="password"):
        read(pdf(lines("secret"), password="sesame"), pdf_reader=reader)


def test_a_pdf_that_lost_its_end_gives_its_text_and_says_so():
    content = read(pdf(lines("rescued")).partition(b"startxref")[0])
    assert texts(content) == ["rescued"] and "cut short" in content.note


def test_other_bytes_under_the_label_are_unreadable():
    with pytest.raises(ExtractionError, match="labelled as a PDF"):
        read(bytes(range(256)), "a.pdf")


@both_readers
def test_a_scan_says_how_to_turn_ocr_on(reader):
    content = read(scan(lines("words")), pdf_reader=reader)
    assert content.blocks == [] and "no text" in content.note and "ocr = true" in content.note


def test_a_scan_says_that_tesseract_is_missing(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    content = read(scan(lines("words")), ocr=True)
    assert content.blocks == [] and "Tesseract is not installed" in content.note


@needs_tesseract
def test_a_scan_is_read_page_by_page():
    content = read(scan(lines("Annual leave", size=20), lines("Sick pay", size=20)), ocr=True)
    assert [(block.text, block.anchor) for block in content.blocks] == [
        ("Annual leave", "page=1"),
        ("Sick pay", "page=2"),
    ]
    assert content.note == ""


@needs_tesseract
def test_a_scan_that_is_upside_down_is_read():
    sentence = "The committee met on Tuesday and approved the budget for the coming year"
    assert sentence in " ".join(texts(read(scan(lines(*[sentence] * 4), turn=180), ocr=True)))


@needs_tesseract
def test_a_missing_language_and_a_lack_of_time_are_named(monkeypatch):
    body = scan(lines("words"))
    assert "no data for klingon" in read(body, ocr=True, ocr_languages=["eng", "klingon"]).note
    monkeypatch.setattr(scans, "TIME_SHARE", 0)
    assert "raise extract_seconds" in read(body, ocr=True).note


@needs_tesseract
def test_installing_tesseract_changes_the_fingerprint_of_sites_that_use_it(monkeypatch, tmp_path):
    installed = readers_fingerprint(site(ocr=True)), readers_fingerprint(site())
    monkeypatch.setenv("PATH", str(tmp_path))
    assert readers_fingerprint(site(ocr=True)) != installed[0]
    assert readers_fingerprint(site()) == installed[1]
