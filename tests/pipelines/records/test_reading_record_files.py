"""A file gives the same records however it was saved, or a message that names the cause."""

import csv
import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from catalog.content import unpack
from pipelines.records.checking import Given, checked
from pipelines.records.files import records_in
from pipelines.records.pushing import BadBatch
from sites.audience import audience_of
from sites.site import Site

SITE = Site(fields={"price": {"record": "price", "type": "number"}})
URL = "https://example.org/t"
ROWS = [
    ["url", "title", "text", "date", "roles", "price"],
    [URL + "1", "Café; bar", 'It says "no", twice.\n\nSecond', "2025-03-04", "", "9.5"],
    [URL + "2", "Größe", "Zwei Wörter über Bäume", "2025-03-14", "hr, board", ""],
]


def table(rows=ROWS, **options):
    csv.writer(text := io.StringIO(), **options).writerows(rows)
    return text.getvalue()


def read(saved, locale="", **options):
    file = io.BytesIO(saved if isinstance(saved, bytes) else saved.encode())
    return [checked(each, SITE, locale) for each in records_in(file, **options)]


def test_a_table_gives_its_records():
    first, second = read(table())
    content = unpack(first.content)
    assert (first.url, first.audience, content.title, content.date) == (URL + "1", "", "Café; bar", "2025-03-04")
    assert [block.text for block in content.blocks] == ['It says "no", twice.', "Second"]
    assert content.fields == {".price": ["9.5"]} and second.audience == audience_of([["hr", "board"]])


def _lines():
    records = [dict(zip(ROWS[0], row, strict=True)) for row in ROWS[1:]]
    return [record | {"fields": {"price": price}} for record in records for price in [record.pop("price")]]


SAVED = {
    "byte-order mark": table().encode("utf-8-sig"),
    "Windows": table(delimiter=";").encode("cp1252"),
    "Unicode text": table(delimiter="\t").encode("utf-16"),
    "old Mac": table(lineterminator="\r", quoting=csv.QUOTE_ALL),
    "declared separator": "sep=|\r\n" + table(delimiter="|"),
    "title and blank rows": table([["Tickets, 2025", ""], [], ROWS[0], [""] * 6, ROWS[1], [], ROWS[2], [" "]]),
    "header as typed": table([[f" {name.upper()} " for name in ROWS[0]], *ROWS[1:]], delimiter=";"),
    "other order, empty columns": table([["", *reversed(row), ""] for row in ROWS]),
    "two files joined": table([*ROWS[:2], ["# the second"], ROWS[0], ROWS[2]]),
    "dates by the column": table().replace("2025-03-04", "4/3/2025").replace("2025-03-14", "14/3/2025"),
    "American dates": table().replace("2025-03-04", "3/4/25").replace("2025-03-14", "3/14/25"),
    "JSON lines": "\ufeff" + "\r\n\r\n".join(map(json.dumps, _lines())) + "\r\n",
    "JSON list": json.dumps(_lines(), indent=2, ensure_ascii=False).encode("utf-16"),
}


@pytest.mark.parametrize("saved", SAVED.values(), ids=SAVED)
def test_it_does_not_matter_how_the_file_was_saved(saved):
    assert read(saved) == read(table())


@pytest.mark.parametrize(
    ("saved", "message"),
    [
        ("link,text\nhttps://example.org,Hello", 'a table with a column "url"'),
        ("url,body\nhttps://example.org,Hello", 'No column is called "text". Its columns are: url, body'),
        ("url,text,Text\n", 'Two columns are called "text"'),
        (f'url,text\n{URL},"Open\n{URL}2,Next\n', "Row 2: Its quotes do not pair up"),
        (f"url,text\n\n{URL},Hello, world\n", "Row 3: It has 3 cells, and the header 2"),
        (f"url,text,roles\n{URL},Secr", "Row 2: It ends before its roles"),
        (f"url,text,delete\n{URL},Hello,maybe", 'Row 2: Its "delete" should be yes, no or empty'),
        (f'{{"url": "{URL}", "text": "a"}}\n\n{{"url": "{URL}", "te', "Line 3: It is not JSON"),
        ("\ufeff\r\n", "The file is empty"),
        (b"PK\x03\x04", "Save it as CSV"),
    ],
)
def test_a_file_of_another_form_is_refused_with_the_cause(saved, message):
    with pytest.raises(BadBatch, match=message):
        read(saved)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"url": None}, 'It has no "url"'),
        ({"url": "javascript:alert(1)"}, "is no URL that starts with"),
        ({"url": "//example.org/1"}, "is no URL that starts with"),
        ({"url": URL + "a" * 8000}, "longer than 8,000"),
        ({"text": " \n"}, 'It has no "text"'),
        ({"text": ["a"]}, '"text" should be a text'),
        ({"role": ["hr"]}, 'Did you mean "roles"'),
        ({"status": "open"}, 'go in "fields"'),
        ({"roles": [""]}, "a role is empty"),
        ({"roles": ","}, "a role is empty"),
        ({"roles": {"hr": True}}, "list of names"),
        ({"date": "01/02/2025"}, "the day or the month may come first"),
        ({"date": "2025-02-30"}, "is no date"),
        ({"language": "English"}, "should be a code"),
        ({"fields": {"price": "ask us"}}, 'The field "price" cannot be read'),
        ({"fields": []}, "should be an object"),
    ],
)
def test_a_bad_record_is_refused_with_the_cause(change, message):
    with pytest.raises(ValueError, match=message):
        checked(Given("", {"url": URL, "text": "Hello"} | change), SITE)


def test_a_locale_settles_a_date():
    dates = [unpack(read(f"url,text,date\n{URL},Hi,01/02/2025", each)[0].content).date for each in ("en-GB", "en-US")]
    assert dates == ["2025-02-01", "2025-01-02"]


def test_a_spreadsheets_exponents_and_errors_are_no_other_numbers():
    cells = ["1,2095E+03", "#DIV/0!", "#N/A"]
    records = read("url;text;price\n" + "".join(f"{URL}{n};Hi;{cell}\n" for n, cell in enumerate(cells)))
    assert [unpack(each.content).fields for each in records] == [{".price": [1209.5]}, {}, {}]


def test_an_anchor_or_a_parameter_tells_records_apart():
    urls = [URL, URL + "#ann", URL + "#/bob", URL + "?sid=1", URL + "?sid=2"]
    assert [each.url for each in read("url\n" + "\n".join(urls), delete=True)] == urls


def test_deletions_stand_among_the_records():
    rows = read(f"url,text,Delete\n{URL}1,Hello,\n{URL}2,,TRUE\n")
    lines = read(f'{{"url": "{URL}1", "text": "Hello"}}\n{{"url": "{URL}2", "delete": true}}')
    assert rows == lines and [bool(each.content) for each in rows] == [True, False]


@given(st.lists(st.text('aé ,;|\t"\n#', max_size=12), min_size=1, max_size=5), st.sampled_from(",;\t|"))
def test_any_cell_comes_back(texts, delimiter):
    rows = [["text", "url"], *([text, f"{URL}{n}"] for n, text in enumerate(texts))]
    found = records_in(io.BytesIO(table(rows, delimiter=delimiter).encode("utf-8-sig")))
    assert [each.record["text"] for each in found] == [text.strip() for text in texts]


@given(st.text('{}[]":,;\n urltex\\0\ufeff', max_size=40), st.sampled_from(["", "url,text\n", '{"url":']))
def test_any_file_is_read_or_refused(text, start):
    try:
        assert all(each.url for each in read(start + text))
    except (BadBatch, ValueError) as error:
        assert type(error) in (BadBatch, ValueError)
