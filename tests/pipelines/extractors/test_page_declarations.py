"""What a page says about itself."""

import pytest

from tests.support.pages import read


def test_names_in_any_letter_case():
    content = read("""
        <html LANG="pt_BR"><title> Fees &amp;
        dues </title><META NAME="Description" CONTENT=" What we  charge"><meta name="KEYWORDS" content="a, b">
        <meta name="Robots" content="NOINDEX"><meta name=" SiteSeek" content="nofollow">
        <meta name="googlebot" content="none"><link rel="CANONICAL" href="/fees#top">
    """)
    assert (content.title, content.description, content.keywords) == ("Fees & dues", "What we charge", "a, b")
    assert (content.language, content.canonical) == ("pt", "https://example.org/fees")
    assert content.robots == ["NOINDEX", "nofollow"]


def test_a_title_in_the_body_counts():
    assert read("<div><svg><g><title>An icon</title></g></svg><title>Late</title><title>Later</title>").title == "Late"


def test_open_graph_fills_in():
    content = read("""
        <meta property="og:title" content="Shared"><meta property="og:description" content="Summary">
        <meta property="og:locale" content="de_DE"><svg><title>An icon</title></svg>
    """)
    assert (content.title, content.description, content.language) == ("Shared", "Summary", "de")


@pytest.mark.parametrize(
    ("markup", "expected"),
    [("<script src=a.js></script>", True), ("<script type=module></script>", True), ("<p>text", False),
     ('<script type="application/ld+json">{}</script>', False)],
)  # fmt: skip
def test_scripts_are_noticed(markup, expected):
    assert read(markup).has_scripts is expected


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ("2024-03-05", "2024-03-05"),
        ("2024-03-05T10:20:30.123Z", "2024-03-05T10:20:30+00:00"),
        ("2024/3/5 10.20", "2024-03-05"),
        ("Tue, 05 Mar 2024 10:20:30 GMT", "2024-03-05T10:20:30+00:00"),
        ("March 5, 2024", "2024-03-05"),
        ("03/05/2024", ""),
        ("2024-13-45", ""),
        ("0001-01-01T00:00:00Z", ""),
    ],
)
def test_spellings_of_a_date(value, expected):
    assert read(f'<meta name="DC.Date" content="{value}">').date == expected


def test_the_date_of_the_last_change_comes_first():
    published = '<meta property="article:published_time" content="2020-01-01"><meta name="revised" content="never">'
    linked = '<script type="application/ld+json">{"@graph": [{"dateModified": "2023-04-05",}]}</script>'
    assert (read(published).date, read(published + linked).date) == ("2020-01-01", "2023-04-05")
