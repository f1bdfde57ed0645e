"""Word, Excel and PowerPoint files."""

import struct

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipelines.extractors.base import Locked
from pipelines.extractors.office import biff
from tests.support import documents as make
from tests.support.documents import paragraph, read, record, texts, wide


def test_word_text_is_found_wherever_it_stands():
    box = (
        f"<w:pict><v:shape><v:textbox><w:txbxContent>{paragraph('box')}</w:txbxContent></v:textbox></v:shape></w:pict>"
    )
    body = (
        paragraph("Leave", '<w:outlineLvl w:val="0"/>')
        + '<w:p><w:r><w:t>hol</w:t></w:r><w:commentRangeStart w:id="1"/><w:r><w:rPr><w:b/></w:rPr><w:t>iday</w:t></w:r>'
        + '<w:r><w:footnoteReference w:id="2"/></w:r><w:r><w:br/><w:t>pay</w:t></w:r>'
        + f"<w:del><w:r><w:delText>withdrawn</w:delText></w:r></w:del></w:p><w:p><w:r>{box}</w:r></w:p>"
        + f"<w:tbl><w:tr><w:tc>{paragraph('left')}</w:tc><w:tc>{paragraph('right')}</w:tc></w:tr></w:tbl>"
    )
    notes = {
        f"{kind}s": f'<w:{kind} w:id="{number}">{paragraph(kind)}</w:{kind}>'
        for number, kind in enumerate(("comment", "footnote", "endnote"), 1)
    }
    content = read(make.docx(body, header=paragraph("header"), footer=paragraph("footer"), **notes))
    assert texts(content)[:4] == ["Leave", "holiday pay", "box", "left right"]
    assert sorted(texts(content)[4:]) == ["comment", "endnote", "footer", "footnote", "header"]
    assert (content.blocks[0].kind, content.blocks[1].heading, content.title) == ("h1", "Leave", "")


def test_word_properties():
    properties = (
        "<dc:title>Staff handbook</dc:title><dc:subject>Rules</dc:subject><keywords>leave, pay</keywords>"
        "<dc:language>fr-CA</dc:language><dcterms:created>2020-01-01T00:00:00Z</dcterms:created>"
        "<dcterms:modified>2024-05-06T07:08:09Z</dcterms:modified>"
    )
    content = read(make.docx(paragraph("text"), properties))
    assert (content.title, content.description, content.keywords) == ("Staff handbook", "Rules", "leave, pay")
    assert (content.language, content.date) == ("fr", "2024-05-06T07:08:09+00:00")


def test_word_6_in_a_cyrillic_code_page():
    content = read(make.word6("Годовой отчёт готов.", "cp1251", 0x419, title="Отчёт"))
    assert (texts(content), content.title) == (["Годовой отчёт готов."], "Отчёт")


def test_sheets_keep_their_names_and_every_row():
    rows = [[f"item{number}", number] for number in range(10_500)]
    content = read(
        make.xlsx(Sheet1=[["Contents"], ["Stock"], ["Bob's"]], Stock=rows, Empty=[], **{"Bob's": [["last"]]})
    )
    places = {block.text: (block.heading, block.anchor) for block in content.blocks}
    assert places["Contents"] == ("Sheet1", "'Sheet1'!A1")
    assert places["item10499 10499"] == ("Stock", "'Stock'!A1")
    assert places["last"] == ("Bob's", "'Bob''s'!A1")
    assert [block.text for block in content.blocks if block.kind == "h2"] == ["Stock", "Bob's"]
    assert (content.title, content.note) == ("", "")


def test_xls_text_boxes_headers_and_footers():
    box = record(biff.OBJ, struct.pack("<3H", 0x15, 18, 6)) + record(biff.TXO, struct.pack("<10xH6x", 9))
    box += record(biff.CONTINUE, b"\0text ") + record(biff.CONTINUE, b"\1" + "ящик".encode("utf-16-le"))
    box += record(biff.CONTINUE, bytes(16))
    margins = record(biff.HEADER, wide('&L&"Arial,Bold"&12R&&D&RDra&Bft')) + record(biff.FOOTER, wide("&CPage &P"))
    content = read(make.xls("Бюджет", "cell", margins + box))
    assert texts(content) == ["Бюджет", "cell", "R&D Draft", "Page", "text ящик"]
    assert {block.heading for block in content.blocks} == {"Бюджет"}


@given(st.lists(st.tuples(st.sampled_from([0x809, 0x42, 0x85, 0x14, 0x5D, 0x1B6, 0x3C]), st.binary(max_size=20))))
def test_any_records_give_at_most_the_sheets_that_they_declare(records):
    found = biff.sheets(b"".join(record(*pair) for pair in records))
    assert len(found) <= sum(kind == biff.BOUNDSHEET for kind, _ in records)


def test_slides_keep_their_numbers_and_notes():
    content = read(make.pptx(("Plans", "first", "spoken"), ("", "second", "")))
    assert [(block.text, block.heading, block.anchor) for block in content.blocks] == [
        ("Plans", "Plans", "1"),
        ("first", "Plans", "1"),
        ("spoken", "Plans", "1"),
        ("second", "Slide 2", "2"),
    ]


@pytest.mark.parametrize("name", ["a.docx", "a.doc", "download"])
def test_a_new_file_with_a_password_is_locked(name):
    with pytest.raises(Locked):
        read(make.encrypted(make.docx(paragraph("secret")), "sesame"), name)


@pytest.mark.parametrize(
    "body", [make.word6("secret", flags=0x100), make.xls("a", "secret", globals_=record(biff.FILEPASS, bytes(6)))]
)
def test_an_old_file_with_a_password_is_locked(body):
    with pytest.raises(Locked):
        read(body)


def test_a_workbook_that_opens_without_a_prompt_is_read():
    assert texts(read(make.encrypted(make.xlsx(Sheet1=[["open"]]), "VelvetSweatshop"))) == ["open"]


def test_xml_and_web_archive_exports():
    word = (
        '<?xml version="1.0"?><w:wordDocument xmlns:w="w"><w:p><w:r><w:t>hol</w:t></w:r><w:r><w:t>iday</w:t>'
        f"<w:footnote>{paragraph('note')}</w:footnote></w:r></w:p></w:wordDocument>"
    )
    assert texts(read(word, "a.doc")) == ["holiday", "note"]
    excel = (
        '<Workbook xmlns="urn:schemas-microsoft-com:office:spreadsheet" xmlns:ss="s"><Worksheet ss:Name="Stock">'
        "<Table><Row><Cell><Data>nails</Data></Cell><Cell><Data>5</Data></Cell></Row></Table></Worksheet></Workbook>"
    )
    assert texts(read(excel, "a.xls")) == ["Stock", "nails 5"]
    archive = (
        'MIME-Version: 1.0\r\nSubject: Export\r\nContent-Type: multipart/related;\r\n boundary="b"\r\n\r\n--b\r\n'
        "Content-Type: text/html; charset=UTF-8\r\nContent-Transfer-Encoding: quoted-printable\r\n\r\n"
        "<title>Menu</title><p>caf=C3=A9 ope=\r\nns</p>\r\n--b--\r\n"
    )
    content = read(archive, "a.doc")
    assert (content.type, content.title, texts(content)) == ("doc", "Menu", ["café opens"])
