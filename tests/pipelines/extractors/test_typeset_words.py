"""Words that a typesetter took apart, or set against a footnote mark."""

import pytest

from tests.support.documents import ODF_NAMESPACES, docx, paragraph, read, texts
from tests.support.pdfs import lines, pdf

both_readers = pytest.mark.parametrize("reader", ["pdfium", "pdfplumber"])


def raised(mark, rise=4):
    return f"/F1 8 Tf {rise} Ts ({mark}) Tj /F1 12 Tf 0 Ts"


@both_readers
@pytest.mark.parametrize(
    ("drawn", "expected"),
    [
        (r"[(Pr) -111 (\310) 444 (ufung na) 28 (\310) 305 (\365ve)] TJ", "Prüfung naïve"),
        (r"[(Age) 444 (\303) -111 (ncia fac) 416 (\313) -83 (ade)] TJ", "Agência façade"),
        (r"(Die) Tj 24 3 Td (\310) Tj -3 -3 Td (Ubung hier) Tj", "Die Übung hier"),
        (r"(it\302s x^y) Tj", "it´s x^y"),
        ("5 Tc (QUOKKA HANDBOOK) Tj", "QUOKKA HANDBOOK"),
        ("[(P) -300 (A) -300 (R) -300 (T) -900 (O) -300 (N) -300 (E)] TJ", "PART ONE"),
        ("(A B C D E) Tj", "A B C D E"),
        ("[(Y) -3000 (N) -3000 (Y) -3000 (N)] TJ", "Y N Y N"),
        (f"(the tapir) Tj {raised(12)} ( and bzip2) Tj", "the tapir 12 and bzip2"),
        (f"(5 m) Tj {raised(2)} ( of floor) Tj", "5 m2 of floor"),
        (f"(a quokka) Tj {raised('a')} 0 -40 Td {raised('a')} (Source) Tj", "a quokka a a Source"),
    ],
)
def test_the_places_of_glyphs_make_the_words(reader, drawn, expected):
    assert " ".join(texts(read(pdf(f"BT /F1 12 Tf 72 720 Td {drawn} ET"), pdf_reader=reader))) == expected


def test_a_subscript_stays_in_its_formula():
    assert texts(read(pdf(f"BT /F1 12 Tf 72 720 Td (NaHCO) Tj {raised(3, -2)} ET"))) == ["NaHCO3"]


def test_a_word_that_is_broken_between_pages_is_whole_on_the_first():
    first = lines("claim a reimburse-") + lines("Page 1", size=8, top=40)
    content = read(pdf(first, lines("Handbook", size=8, top=770) + lines("ment for boots")))
    assert [text.split() for text in texts(content)] == [
        ["claim", "a", "reimbursement", "Page", "1"],
        ["Handbook", "for", "boots"],
    ]


def test_marks_in_office_files():
    up = '<w:r><w:rPr><w:vertAlign w:val="superscript"/></w:rPr><w:t>2</w:t></w:r>'
    word = docx(f"<w:p><w:r><w:t>tapir</w:t></w:r>{up}<w:r><w:t>, m</w:t></w:r>{up}</w:p>")
    style = '<style:style style:name="T"><style:text-properties style:text-position="super 58%"/></style:style>'
    up = '<text:span text:style-name="T">2</text:span>'
    flat = (
        f'<office:document {ODF_NAMESPACES} office:mimetype="application/vnd.oasis.opendocument.text">'
        f"<office:automatic-styles>{style}</office:automatic-styles>"
        f"<office:body><office:text><text:p>tapir{up}, m{up}</text:p></office:text></office:body></office:document>"
    )
    for body in (word, flat, r"{\rtf1\ansi tapir{\super 2}, m\super 2\nosupersub}"):
        assert texts(read(body, "a.fodt")) == ["tapir 2, m2"]


def test_a_heading_that_was_typed_with_spaces():
    heading = paragraph("A N N U A L   R E P O R T", '<w:outlineLvl w:val="0"/>')
    assert texts(read(docx(heading + paragraph("Y N Y N")))) == ["ANNUAL REPORT", "Y N Y N"]
