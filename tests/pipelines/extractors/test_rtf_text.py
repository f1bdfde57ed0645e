"""Rich Text Format."""

import struct

import pytest
from hypothesis import given
from hypothesis import strategies as st

from catalog.content import pack
from pipelines.extractors.base import TooLarge
from pipelines.extractors.blocks import clean
from tests.support.documents import read, texts


def rtf(body):
    return read(b"{\\rtf1\\ansi " + body.encode("latin-1") + b"}")


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("hol{\\b i}d\r\nay\\tab pay\\par next", ["holiday pay", "next"]),
        (r"one{\footnote note} two{\header top}{\footerf bottom}", ["one two", "note", "top", "bottom"]),
        (r"a{\*\atnauthor Author}{\*\annotation remark}", ["a", "remark"]),
        (r"{\shp{\*\shpinst{\sp{\sn n}{\sv 1}}{\shptxt box}}{\shprslt{\*\do{\dptxbxtext box}}}}", ["box"]),
        (r"\trowd a\cell b\cell\row c\cell\row", ["a b", "c"]),
        (r'{\field{\*\fldinst HYPERLINK "x"}{\fldrslt shown}}', ["shown"]),
        (r"a{\v hidden}{\deleted gone}{\*\unknown {\footnote x}}{\pict 00ff}b", ["ab"]),
        ("a{\\pict\\bin4 }}\\{}b", ["ab"]),
        (r"{\b\*\cs7 styled}", ["styled"]),
        (r"\{a\}\\ co\-op\~x", ["{a}\\ coop x"]),
        (r"caf\'e9 \u1078?\uc2\u1078\'3f\'3f{\uc0\u1078}!", ["café жжж!"]),
        (r"\u-10179?\u-8704? \u-10179?x", ["😀 x"]),
        (r"\ansicpg1251 \'e4\'e0", ["да"]),
        (r"{\fonttbl{\f1\fcharset238 A;}{\f2\fcharset128 B;}}{\f1 \'e8}\'e8{\f2 \'83e\'83X\'95\\}", ["čèテス表"]),
        (r"\deff1{\fonttbl\f1\fcharset204 A;}\'e4\'e0", ["да"]),
    ],
)
def test_text_reads_as_a_word_processor_shows_it(body, expected):
    assert texts(rtf(body)) == expected


def test_headings_and_properties():
    info = r"{\info{\upr{\title ?}{\*\ud{\title \u1078?}}}{\author Author}{\keywords a}{\revtim\yr2024\mo5\dy6}}"
    content = rtf(info + r"\outlinelevel0 Leave\par\pard text")
    assert [(block.text, block.kind) for block in content.blocks] == [("Leave", "h1"), ("text", "text")]
    assert (content.title, content.keywords, content.date) == ("ж", "a", "2024-05-06")


def test_a_file_that_is_cut_short_gives_its_text_and_says_so():
    content = read(rb"{\rtf1\ansi first\par sec")
    assert texts(content) == ["first", "sec"] and "cut short" in content.note


def test_nesting_has_a_limit():
    with pytest.raises(TooLarge, match="nested"):
        rtf("{" * 5000)


@given(st.text(max_size=50))
def test_any_escaped_text_comes_back(text):
    escaped = "".join(f"\\u{unit}?" for (unit,) in struct.iter_unpack("<h", text.encode("utf-16-le")))
    assert " ".join(texts(rtf(escaped))) == clean(text)


PIECES = r"{ } \ \* \u \u-10179 \uc-1 \bin9 \'e \'83 \upr \ud \info \title \footnote \par \ansicpg0 \fcharset \yr x"


@given(st.lists(st.sampled_from(PIECES.split())))
def test_no_run_of_controls_loses_the_text_before_it(pieces):
    content = rtf("kept\\par " + "".join(pieces))
    assert texts(content)[0] == "kept" and pack(content)
