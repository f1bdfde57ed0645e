"""OpenDocument and EPUB, and the limits on every zipped format."""

import contextlib
import struct

import pytest

from pipelines.extractors.base import ExtractionError, Locked, TooLarge
from tests.support import documents as make
from tests.support.documents import opendocument, read, texts


def p(text):
    return f"<text:p>{text}</text:p>"


def test_writer_text_is_found_wherever_it_stands():
    note = (
        f"<text:note><text:note-citation>1</text:note-citation><text:note-body>{p('note')}</text:note-body></text:note>"
    )
    comment = f"<office:annotation><dc:creator>Author</dc:creator>{p('comment')}</office:annotation>"
    body = (
        f"<text:tracked-changes><text:deletion>{p('withdrawn')}</text:deletion></text:tracked-changes>"
        '<text:h text:outline-level="2">Leave</text:h>'
        + p(f'hol<text:span>iday</text:span>{note}<text:s text:c="999999999"/>pay{comment}<text:tab/>rules')
        + p(f"<draw:frame><draw:text-box>{p('box')}</draw:text-box></draw:frame>")
        + f"<table:table><table:table-row><table:table-cell>{p('a')}</table:table-cell>"
        + f"<table:table-cell>{p('b')}</table:table-cell></table:table-row></table:table>"
    )
    margins = f"<style:header>{p('header')}</style:header><style:footer-left>{p('footer')}</style:footer-left>"
    meta = "<dc:title>Rules</dc:title><meta:keyword>a</meta:keyword><meta:keyword>b</meta:keyword>"
    meta += "<dc:date>2024-05-06T07:08:09.123456789</dc:date>"
    content = read(opendocument("odt", body, f"<style:master-page>{margins}</style:master-page>", meta))
    assert texts(content) == ["Leave", "holiday pay rules", "note", "comment", "box", "a b", "header", "footer"]
    assert content.blocks[0].kind == "h2"
    assert (content.title, content.keywords, content.date) == ("Rules", "a, b", "2024-05-06T07:08:09")


def test_a_row_that_repeats_a_million_times_is_read_once():
    cell = f'<table:table-cell table:number-columns-repeated="16384">{p("nails")}</table:table-cell>'
    row = f'<table:table-row table:number-rows-repeated="1048576">{cell}</table:table-row>'
    content = read(opendocument("ods", f'<table:table table:name="Stock">{row}</table:table>'))
    assert [(block.text, block.anchor) for block in content.blocks] == [("Stock", "Stock"), ("nails", "Stock")]


def test_slides_have_their_titles_and_notes_and_no_placeholders():
    title = f'<draw:frame presentation:class="title"><draw:text-box>{p("Plans")}</draw:text-box></draw:frame>'
    slides = f'<draw:page draw:name="one">{p("first")}{title}<presentation:notes>{p("spoken")}</presentation:notes>'
    slides += f'</draw:page><draw:page draw:name="two">{p("second")}</draw:page>'
    master = (
        f'<draw:frame presentation:class="title">{p("Click to edit")}</draw:frame><draw:rect>{p("motto")}</draw:rect>'
    )
    content = read(opendocument("odp", slides, f"<style:master-page>{master}</style:master-page>"))
    assert texts(content) == ["Plans", "first", "spoken", "second", "motto"]
    assert [block.heading for block in content.blocks] == ["Plans", "Plans", "Plans", "Slide 2", ""]


def test_a_flat_file():
    kind = 'office:mimetype="application/vnd.oasis.opendocument.text"'
    body = f"<office:body><office:text>{p('flat')}</office:text></office:body>"
    content = read(f'<?xml version="1.0"?>\n<office:document {make.ODF_NAMESPACES} {kind}>{body}</office:document>')
    assert (content.type, texts(content)) == ("odt", ["flat"])


def test_an_opendocument_file_with_a_password_is_locked():
    manifest = "<manifest><file-entry><encryption-data/></file-entry></manifest>"
    with pytest.raises(Locked):
        read(opendocument("odt", "", **{"META-INF/manifest.xml": manifest, "content.xml": b"\x99\x01"}))


def test_a_book_is_read_in_the_order_of_its_spine():
    meta = "<dc:title>Tales</dc:title><dc:language>en-GB</dc:language><dc:subject>fiction</dc:subject>"
    meta += "<dc:date>1999</dc:date>"
    content = read(make.epub("<h1>One</h1><p>café</p>", '<script src="a.js"/><p>two</p>', meta=meta))
    assert [(block.text, block.heading) for block in content.blocks] == [("One", "One"), ("café", "One"), ("two", "")]
    assert (content.title, content.language, content.keywords, content.date) == ("Tales", "en", "fiction", "1999-01-01")


def test_encrypted_chapters_lock_a_book_and_encrypted_fonts_do_not():
    def book(part):
        return make.epub("text", **{"META-INF/encryption.xml": f'<e><CipherReference URI="{part}"/></e>'})

    assert texts(read(book("book/font.otf"))) == ["text"]
    with pytest.raises(Locked):
        read(book("book/ch%200.xhtml"))


@pytest.mark.parametrize("build", [make.docx, make.epub, lambda text: opendocument("odt", text)])
def test_a_file_that_unpacks_past_the_limit_is_refused(build):
    with pytest.raises(TooLarge, match="unpacked_megabytes"):
        read(build(" " * 3_000_000), unpacked_megabytes=2)


def test_nesting_past_all_use_is_refused():
    with pytest.raises(TooLarge, match="nested"):
        read(opendocument("odt", "<text:section>" * 1500 + "</text:section>" * 1500))


def test_a_part_that_lies_about_its_size_is_not_unpacked():
    body = bytearray(opendocument("odt", p("x" * 3_000_000)))
    struct.pack_into("<I", body, body.rindex(b"content.xml") - 22, 100)
    with pytest.raises(ExtractionError, match="does not unpack"):
        read(bytes(body), unpacked_megabytes=2)


@pytest.mark.parametrize("type_", ["docx", "odt"])
@pytest.mark.parametrize("entity", ["file", "e9"])
def test_xml_entities_neither_open_files_nor_multiply(type_, entity, tmp_path):
    (secret := tmp_path / "secret.txt").write_text("classified")
    doubling = "".join(f'<!ENTITY e{n} "{f"&e{n - 1};" * 10}">' for n in range(1, 10))
    prologue = f'<!DOCTYPE d [<!ENTITY file SYSTEM "{secret.as_uri()}"><!ENTITY e0 "classified">{doubling}]>'
    if type_ == "docx":
        body = make.docx(make.paragraph(f"a &{entity}; b"), prologue=prologue)
    else:
        body = opendocument("odt", p(f"a &{entity}; b"), prologue=prologue)
    with contextlib.suppress(ExtractionError):
        assert "classified" not in " ".join(texts(read(body)))


def test_a_footer_typed_on_the_master_slide_is_read_and_its_prompts_are_not():
    frames = "".join(
        f'<draw:frame presentation:class="{kind}"><draw:text-box><text:p>{text}</text:p></draw:text-box></draw:frame>'
        for kind, text in (("title", "Click to edit"), ("footer", "Board only"), ("footer", "<presentation:footer/>"))
    )
    deck = make.opendocument("odp", "<draw:page/>", styles=f"<style:master-page>{frames}</style:master-page>")
    assert texts(read(deck)) == ["Board only"]
