from pathlib import Path

import pytest

from sites.config import InvalidConfig, parse_config


def parsed(*lines):
    tables = (f'[sites.s{n}]\nstart = "https://example.org/"\nfields.{line}\n' for n, line in enumerate(lines))
    return parse_config("".join(tables), Path("siteseek.toml"))


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        (['year = { meta = "y" }'], 'fields.year: "year" has a meaning in searches already'),
        (['Price = { meta = "p" }'], "fields.Price: a field's name has"),
        (['a = { css = "p[" }'], "fields.a.css: .* is not a CSS selector"),
        (['a = { jsonld = "$.offers[0]" }'], "fields.a.jsonld: .* is not a path"),
        (['a = { url = "(" }'], "fields.a.url: .* is not a regular expression"),
        (['a = { json_ld = "a" }'], 'did you mean "jsonld"'),
        (['a = { locale = "british" }'], "fields.a.locale: .* is not a language"),
        (["a = {}", 'a = { type = "date" }'], "sites.s1.fields.a: it is a date here and a keyword in s0"),
    ],
)
def test_a_mistake_is_named_with_its_cause(lines, cause):
    with pytest.raises(InvalidConfig, match=cause):
        parsed(*lines)


def test_pages_are_read_again_only_when_what_is_read_changes():
    lines = (
        'a = { css = "p" }',
        'a = { css = "p", label = "A", split = "," }',
        'a = { css = "b" }',
        'a = { url = "x" }',
    )
    plain, labelled, other, by_url = (site.markup_fields() for site in parsed(*lines).sites.values())
    assert plain == labelled != other and by_url == ""
