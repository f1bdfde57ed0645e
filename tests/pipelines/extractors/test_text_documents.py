"""Plain text, CSV, Markdown and mail, and what all formats share: clean blocks and metadata."""

import csv
import io
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipelines.extractors import blocks, metadata
from tests.support.documents import read, texts

FRENCH = "Le conseil a décidé que la réunion aura lieu à Besançon, où les élèves seront présents."


@pytest.mark.parametrize(
    ("text", "encoding", "charset"),
    [
        *((FRENCH, encoding, "") for encoding in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252")),
        ("El niño comió piña en España, ¿sí?", "cp1252", "utf-8"),
        ("Годовой отчёт о работе отдела кадров за прошлый год", "cp866", ""),
        ("これは日本語の文章です。会議は明日です。", "shift_jis", ""),
        ("これは日本語の文章です。会議は明日です。", "euc-jp", "euc-jp"),
        ("да", "koi8-r", "koi8-r"),
        (FRENCH, "utf-8", "iso-8859-1"),
        (FRENCH, "cp1252", "nonsense"),
    ],
)
def test_text_is_decoded(text, encoding, charset):
    assert texts(read(text.encode(encoding), "a.txt", f"text/plain; charset={charset}")) == [text]


@pytest.mark.parametrize("position", [0, 100, 200])
@pytest.mark.parametrize("row", ["Schäfer,Gießen", "Muñoz,León", "Łukasz,Kraków"])
def test_one_row_in_a_legacy_encoding_leaves_the_others_whole(row, position):
    rows = [f"{number},{row}\n".encode() for number in range(200)]
    rows.insert(position, "0,René,Orléans\n".encode("cp1252"))
    assert sum(text.endswith(row.replace(",", " ")) for text in texts(read(b"".join(rows), "a.csv"))) == 200


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_blank_lines_part_paragraphs(newline):
    assert texts(read("one\ntwo\n \n\nthree\n".replace("\n", newline), "a.txt")) == ["one two", "three"]


def test_an_empty_file_has_a_note():
    assert read("", "a.txt").note == "It holds no text."


@pytest.mark.parametrize("delimiter", ",;\t|")
@pytest.mark.parametrize("top", ["", "\ufeff", "sep={}\r\n", "\r\n\r\n"])
def test_a_table_reads_the_same_however_it_is_saved(delimiter, top):
    file = io.StringIO()
    rows = [["Name", "Note", "Cost"], ["Zoë", 'one, two; "three"\nfour', "1,5"], ["Al", "", "2,5"]]
    csv.writer(file, delimiter=delimiter).writerows(rows)
    expected = ["Name Note Cost", 'Zoë one, two; "three" four 1,5', "Al 2,5"]
    assert texts(read(top.format(delimiter) + file.getvalue(), "a.csv")) == expected


def test_a_quote_that_is_never_closed_loses_no_word():
    assert " ".join(texts(read('a,"b\n' + "c,d\n" * 50_000 + "last", "a.csv"))).endswith("c,d last")


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_markdown_is_read_as_rendered(newline):
    text = (
        '\ufeff---\ntitle: "Guide: leave"\ndate: 2024-05-06\ntags:\n  - pay\n  - time-off\n---\n'
        "# Leave\n\nHol**i**day [rules](rules.md)<!-- draft -->\n\n```\nprint(1)\n```\n"
    )
    content = read(text.replace("\n", newline), "a.md")
    assert [(block.text, block.kind) for block in content.blocks] == [
        ("Leave", "h1"),
        ("Holiday rules", "text"),
        ("print(1)", "code"),
    ]
    assert (content.title, content.date, content.keywords) == ("Guide: leave", "2024-05-06", "pay, time-off")


@pytest.mark.parametrize("depth", [19, 20, 21, 40, 60])
@pytest.mark.parametrize(
    "line",
    [
        lambda n: "  " * n + f"- w{n}",
        lambda n: "   " * n + f"1. w{n}",
        lambda n: ">" * (n + 1) + f" w{n}",
        lambda n: "> - " * (n + 1) + f"w{n}",
        lambda n: "[" * n + f"*w{n}*" + "](a)" * n,
    ],
)
def test_markdown_of_any_depth_loses_no_word(line, depth):
    text = "\n".join(map(line, range(depth))) + "\n- back\n\n# After\n"
    content = read(text, "a.md")
    assert re.findall(r"w\d+|back", " ".join(texts(content))) == [*(f"w{n}" for n in range(depth)), "back"]
    assert (content.blocks[-1].text, content.blocks[-1].kind) == ("After", "h1")


def test_a_tag_that_markdown_only_mentions_hides_nothing():
    assert texts(read("Set the <title> tag\n\n<style>p {}</style>\n\nmore", "a.md")) == ["Set the <title> tag", "more"]


def test_mail_is_decoded():
    message = (
        "Subject: =?utf-8?q?Caf=C3=A9?=\nDate: Mon, 6 May 2024 07:08:09 +0200\nContent-Transfer-Encoding: base64\n"
    )
    content = read(message + "\nb3BlbnMgdG9kYXk=\n", "a.eml")
    assert (content.title, content.date, texts(content)) == ("Café", "2024-05-06T07:08:09+02:00", ["opens today"])


def test_text_past_the_limit_is_left_out_with_a_note(monkeypatch):
    monkeypatch.setattr(blocks, "MAX_CHARACTERS", 10)
    content = read("12345\n\n67890abc\n\nmore", "a.txt")
    assert texts(content) == ["12345", "67890"] and "first 10 characters" in content.note


@given(st.text(st.characters(), min_size=1, max_size=30), st.integers(1, 600))
def test_blocks_are_valid_bounded_and_lose_nothing(piece, times):
    outline = blocks.Outline()
    outline.add(piece * times)
    assert "".join(texts(outline)).replace(" ", "").encode() == blocks.clean(piece * times).replace(" ", "").encode()
    assert all(0 < len(text) <= 2 * blocks.BLOCK_CHARACTERS and text == text.strip() for text in texts(outline))


def test_text_is_spelled_as_it_is_typed():
    assert blocks.clean("\uf0b7 o\ufb03ce co\xadop cafe\u0301 x² \x1b[1mbold\x1b[0m") == "office coop café x² bold"


@pytest.mark.parametrize(
    "title",
    [
        *("Microsoft Word - final2.doc", "Microsoft PowerPoint - Talk", "Annual report v3.DOCX", "thesis.tex"),
        *("Untitled-1", "untitled document", "Document1", "Slide 1", "PowerPoint Presentation", "(anonymous)"),
        *(
            "PowerPoint-Präsentation",
            "Présentation PowerPoint",
            "C:\\Users\\a\\b",
            "SKM_20240506070809",
            "---",
            "\ufffdx",
        ),
    ],
)
def test_junk_titles_are_dropped(title):
    assert metadata.title(title) == ""


@pytest.mark.parametrize(
    "title", ["Microsoft Word for beginners", "Writing a robots.txt", "Node.js", "Document retention", "1984", "年報"]
)
def test_real_titles_stay(title):
    assert metadata.title(f" {title}\n") == title


@pytest.mark.parametrize(
    "date", ["1601-01-01T00:00:00Z", "1970-01-01", "2024-13-45", "soon", "0101-01-01T00:00:00+00:00"]
)
def test_dates_that_were_never_set_are_dropped(date):
    assert metadata.date(date) == ""
