"""The owner's selectors and comment markers."""

import pytest
from pydantic import ValidationError

from tests.support.pages import read, texts

NOINDEX = [["<!-- noindex -->", "<!-- /noindex -->"]]
CONTENT = [["<!-- content -->", "<!-- /content -->"]]


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("<p>a</p><!--NOINDEX--><p>x</p><!--  /noindex\n--><p>b</p>", ["a", "b"]),
        ("<p>a<!-- noindex -->x<!-- /noindex -->b</p>", ["a b"]),
        ("<div>a<!-- noindex --></div><img alt=x><ul><li>x<!-- /noindex --><li>b</ul>", ["a", "b"]),
        ("<!-- noindex --><html>x<!-- noindex -->x<!-- /noindex -->x<!-- /noindex -->a", ["a"]),
        ("<!-- /noindex -->a<!-- noindex -->x", ["a"]),
    ],
)
def test_exclude_between(markup, expected):
    assert texts(markup, exclude_between=NOINDEX) == expected


def test_exclusion_beats_inclusion():
    markup = "<title>T</title>x<!-- content -->a<!-- noindex -->x<!-- /noindex --><p>b<p class=ad>x<!-- /content -->x"
    content = read(markup, include_between=CONTENT, exclude_between=NOINDEX, exclude_selectors=".ad")
    assert (content.title, [block.text for block in content.blocks]) == ("T", ["a", "b"])


def test_selectors():
    markup = '<p>x</p><div id=main>a <span class="ad">x</span><p hidden>x</p></div><p>x <span class="keep">b</span> x'
    assert texts(markup, include_selectors=["#main", "p > .keep"], exclude_selectors="span.ad") == ["a", "b"]


def test_a_page_that_no_include_rule_matches_is_read_whole():
    assert texts("<p>a</p>", include_selectors="#main", include_between=CONTENT) == ["a"]


def test_one_pair_needs_no_outer_brackets_nor_comment_signs():
    assert texts("a<!-- off -->x<!-- on -->", exclude_between=["off", "on"]) == ["a"]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"exclude_selectors": ["div["]}, "is not a CSS selector"),
        ({"include_selectors": [""]}, "is not a CSS selector"),
        ({"exclude_between": [["<!-- a -->"]]}, "pairs of a start and an end"),
        ({"include_between": [["<div>", "</div>"]]}, "is not one HTML comment"),
    ],
)
def test_a_wrong_rule_is_refused(settings, message):
    with pytest.raises(ValidationError, match=message):
        read("", **settings)
