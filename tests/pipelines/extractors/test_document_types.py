"""The content decides the type, then the header, then the name."""

import contextlib
import gzip
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import ValidationError

from catalog.content import pack
from pipelines.extractors import document_extensions, extract, turned_off_extensions
from pipelines.extractors.base import ExtractionError, Source, Unsupported
from tests.support import documents as make
from tests.support.documents import read, site, texts
from tests.support.pdfs import lines, pdf

PAGE = "<!-- top -->\n<!DOCTYPE html><html><head><title>T</title></head><body><p>quokka</p></body></html>"
NOISE = random.Random(1).randbytes(5000)
FILES = {
    "html": PAGE.encode(),
    "pdf": pdf(lines("quokka")),
    "doc": make.word6("quokka"),
    "docx": make.docx(make.paragraph("quokka")),
    "xls": make.xls("Sheet1", "quokka"),
    "xlsx": make.xlsx(Sheet1=[["quokka"]]),
    "ppt": make.ppt("", "quokka"),
    "pptx": make.pptx(("", "quokka", "")),
    "odt": make.opendocument("odt", "<text:p>quokka</text:p>"),
    "ods": make.opendocument("ods", '<table:table table:name="Sheet1"><text:p>quokka</text:p></table:table>'),
    "odp": make.opendocument("odp", "<draw:page><text:p>quokka</text:p></draw:page>"),
    "rtf": rb"{\rtf1\ansi quokka}",
    "epub": make.epub("<p>quokka</p>"),
}


@pytest.mark.parametrize("type_", FILES)
@pytest.mark.parametrize(
    ("name", "header"),
    [
        ("get?id=1", ""),
        ("a.html", "text/html"),
        ("a.pdf", "application/pdf"),
        ("a.txt", "text/plain"),
        ("a.doc", "image/png"),
    ],
)
def test_the_content_beats_any_label(type_, name, header):
    content = read(FILES[type_], name, header)
    assert (content.type, texts(content)) == (type_, ["quokka"])


@pytest.mark.parametrize(
    ("body", "name", "header", "type_"),
    [
        ("%PDF is how such a file starts.", "notes", "text/plain", "txt"),
        ("%PDF-1.4\nis the first line, and the last is\n%%EOF", "notes.txt", "text/plain", "txt"),
        ("Write <html> first, and </html> last.", "notes", "text/plain", "txt"),
        ("<html> opens a page and </html> ends it.", "notes", "text/plain", "txt"),
        ("{\\rtf is how such a file starts.", "notes", "text/plain", "txt"),
        ("<h1>Gone</h1><p>Sorry</p>", "report.pdf", "application/pdf", "html"),
        ("<table><tr><td>1</td></tr></table>", "export.xls", "application/vnd.ms-excel", "html"),
        ("a,b\n1,2", "export", "application/vnd.ms-excel", "csv"),
        ("Only words", "letter.doc", "application/msword", "txt"),
        ("Only words", "a.txt", "Text/HTML; charset=utf-8", "html"),
        ('<p align="center">Logo</p>\n\n# Title', "README.MD", "text/plain", "md"),
        ("# Title", "a.txt", "text/markdown", "md"),
        ("a,b", "a.csv?download=1", "application/octet-stream", "csv"),
        ("[1]", "notes.txt", "text/plain", "txt"),
        ("Read me", "README", "", "txt"),
        ("", "a.html", "text/html", "html"),
        (PAGE.encode("utf-16"), "a", "application/octet-stream", "html"),
        (b"<br /><b>Warning</b>: headers already sent\n" + FILES["pdf"], "get.php", "text/html", "pdf"),
    ],
)
def test_labels_decide_where_the_content_does_not(body, name, header, type_):
    assert read(body, name, header).type == type_


def test_the_name_of_an_attachment_beats_that_of_the_url():
    assert (
        extract(Source("http://127.0.0.1/get.php", b"a,b", "application/octet-stream", "A.CSV"), site()).type == "csv"
    )


@pytest.mark.parametrize(
    ("body", "name", "header"),
    [
        (b"\x89PNG\r\n\x1a\n" + NOISE, "a.pdf", "application/pdf"),
        (b"\xff\xd8\xff\xe0" + NOISE, "photo", "text/html"),
        (NOISE, "a.txt", "text/plain"),
        (gzip.compress(NOISE), "a", ""),
        (make.zipped({"a.txt": "words"}), "a", "application/zip"),
        (make.zipped({"report/word/document.xml": "words"}), "a.zip", "text/html"),
        ("p { color: red }", "a", "text/css"),
        ("alert(1)", "a.js", "text/plain"),
        ("print(1)", "a.py", "application/octet-stream"),
        ('{"a": [1]}', "api", "text/html"),
        ('<?xml version="1.0"?><svg xmlns="x"></svg>', "a", "text/plain"),
    ],
)
def test_what_is_no_document_is_unsupported(body, name, header):
    with pytest.raises(Unsupported):
        read(body, name, header)


def test_a_type_that_is_turned_off_is_neither_fetched_nor_read():
    keys = {"exclude_types": [".XLSX", "pdf"]}
    assert {"xlsx", "xlsm", "pdf"} <= turned_off_extensions(site(**keys)) <= document_extensions(site())
    assert document_extensions(site(**keys)) == document_extensions(site()) - turned_off_extensions(site(**keys))
    with pytest.raises(Unsupported, match="exclude_types"):
        read(FILES["pdf"], "a.html", "text/html", **keys)
    assert texts(read(FILES["xls"], **keys)) == ["quokka"]


@pytest.mark.parametrize("keys", [{"exclude_types": "pdf, doc"}, {"exclude_types": "html"}, {"ocr_languages": "-c x"}])
def test_settings_that_cannot_work_are_refused(keys):
    with pytest.raises(ValidationError):
        site(**keys)


@pytest.mark.parametrize("type_", sorted(FILES.keys() - {"html"}))
@pytest.mark.parametrize("length", [0, 11])
def test_a_file_that_is_cut_short_is_unreadable(type_, length):
    body = FILES[type_][: length if length == 0 or type_ == "rtf" else 200]
    with pytest.raises(ExtractionError, match=r"cut short|empty") as caught:
        read(body, f"a.{type_}")
    assert caught.value.outcome == "unreadable"


@settings(max_examples=300)
@given(st.sampled_from(sorted(FILES)), st.floats(0, 1), st.binary(max_size=8))
def test_a_damaged_file_gives_storable_content_or_a_reason(type_, place, damage):
    body = FILES[type_]
    start = int(place * len(body.rstrip(b"\0")))
    with contextlib.suppress(ExtractionError):
        content = read(body[:start] + damage + body[start + len(damage) :], f"a.{type_}")
        assert pack(content) and all(text and text == " ".join(text.split()) for text in texts(content))
