import pytest
from hypothesis import given
from hypothesis import strategies as st

from sites.robots import MAX_BYTES, RobotsTxt, forbidding, max_snippet, unavailable_after

RULES = b"""User-agent: otherbot
Disallow: /private/letters/

User-agent: *
Disallow: /

User-Agent: SiteSeek
Disallow: /private/
Allow: /private/open
disallow: /*.txt$  # notes
Crawl-delay: 2.5
"""


@pytest.mark.parametrize(
    "body",
    [
        RULES,
        b"\xef\xbb\xbf" + RULES.replace(b"\n", b"\r\n"),
        RULES.replace(b"\n", b"\r"),
        RULES.decode().encode("utf-16"),
    ],
)
def test_our_own_group_decides_and_its_line_is_named(body):
    robots = RobotsTxt(body)
    assert robots.allows("https://a.example/page") and robots.allows("https://a.example/private/open")
    assert robots.deciding_line("https://a.example/private/letters/1") == (8, "Disallow: /private/")
    assert robots.deciding_line("https://a.example/a.txt") == (10, "disallow: /*.txt$  # notes")
    assert robots.deciding_line("https://a.example/page") is None
    assert robots.crawl_delay == 2.5


@pytest.mark.parametrize(
    ("agent", "ours"),
    [("Siteseek/1.0", True), ("* # all", True), ("*siteseek*", True), ("Site", False), ("Siteseeker", False)],
)
def test_a_group_is_ours_by_its_whole_product_token(agent, ours):
    assert RobotsTxt(f"User-agent: {agent}\nDisallow: /".encode()).allows("https://a.example/") != ours


@pytest.mark.parametrize(
    ("rule", "path", "matches"),
    [
        ("/a?to=https://b.example", "/a?to=https%3A%2F%2Fb.example", True),
        ("/a?to=https%3A%2F%2Fb.example", "/a?to=https://b.example", True),
        ("/*to=%2f", "/a?to=%2Fb", True),
        ("/a%2Fb", "/a/b", False),
        ("/ツ", "/%E3%83%84", True),
        ("/%62%61%7A", "/baz", True),
        ("/a-%2A.html", "/a-*.html", True),
        ("/a-%2A.html", "/a-b.html", False),
        ("/a-%24", "/a-$", True),
        ("/*?", "/a?", True),
        ("/a\u2028b", "/a", False),
        ("/b # or\x85Disallow: /a", "/a", False),
        ("/", "/robots.txt", False),
    ],
)
def test_a_rule_and_a_url_are_compared_as_the_rfc_says(rule, path, matches):
    line = RobotsTxt(f"User-agent: *\nDisallow: {rule}".encode()).deciding_line("https://a.example" + path)
    assert line == ((2, f"Disallow: {rule}") if matches else None)


@pytest.mark.parametrize(
    ("between", "ends"),
    [
        ("", False),
        ("Sitemap: https://a.example/map.xml", False),
        ("Clean-param: ref", False),
        ("Visit-time: 0100-0500", False),
        ("Disallow:", True),
        ("Crawl-delay: 1", True),
    ],
)
def test_only_a_rule_or_a_delay_ends_a_list_of_agents(between, ends):
    robots = RobotsTxt(f"User-agent: siteseek\n{between}\nUser-agent: other\nDisallow: /".encode())
    assert robots.allows("https://a.example/") == ends


@pytest.mark.parametrize("line_end", [b"\n", b"\r"])
def test_a_rule_that_the_size_limit_cuts_does_not_count(line_end):
    head = b"User-agent: *\nDisallow: /a\n#"
    body = head + b"x" * (MAX_BYTES - len(head) - 12) + b"\nDisallow: /only-this\n"
    robots = RobotsTxt(body.replace(b"\n", line_end))
    assert robots.allows("https://a.example/page") and not robots.allows("https://a.example/a")


LINES = ["User-agent: *", "User-agent: siteseek", "User-agent: x", "Disallow: /", "Disallow: /a", "Allow: /a/b", ""]


@given(st.lists(st.sampled_from(LINES)), st.sampled_from(["/", "/a", "/a/b", "/c"]))
def test_every_refusal_has_a_line(lines, path):
    robots = RobotsTxt("\n".join(lines).encode())
    line = robots.deciding_line("https://a.example" + path)
    assert (line is None) == robots.allows("https://a.example" + path)
    assert line is None or (lines[line[0] - 1] == line[1] and path.startswith(line[1].removeprefix("Disallow: ")))


@pytest.mark.parametrize(
    ("value", "noindex", "nofollow"),
    [
        ("NOINDEX,Follow", True, False),
        ("none", True, True),
        ("noindex nofollow", True, True),
        ("max-image-preview: none", False, False),
        ("max-snippet:-1, nofollow", False, True),
        ("googlebot: noindex, nofollow", False, False),
        ("googlebot: nofollow, siteseek: noindex", True, False),
        ("unavailable_after: Sunday, 01 Jan 2040 10:00:00 GMT, noindex", True, False),
        ("noimageindex", False, False),
    ],
)
def test_directives(value, noindex, nofollow):
    assert (bool(forbidding("noindex", [value])), bool(forbidding("nofollow", [value]))) == (noindex, nofollow)


@pytest.mark.parametrize(
    ("values", "most"),
    [
        (["index, follow, max-snippet:-1, max-image-preview:none"], None),
        (["NoSnippet"], 0),
        (["max-snippet: 50", "noarchive max-snippet:20"], 20),
        (["otherbot: nosnippet, max-snippet:5", "otherbot: nofollow, siteseek: max-snippet:70"], 70),
        (["max-snippet:many"], None),
    ],
)
def test_the_strictest_limit_on_snippets_counts(values, most):
    assert max_snippet(values) == most


@pytest.mark.parametrize(
    ("written", "moment"),
    [
        ("2030-06-25", "2030-06-25 00:00"),
        ("2030-06-25T15:00:00Z, nofollow", "2030-06-25 15:00"),
        ("2030-06-25T15:00:00+02:00", "2030-06-25 13:00"),
        ("2030-06-25 15:00:00 UTC", "2030-06-25 15:00"),
        ("25 Jun 2030 15:00:00 PST", "2030-06-25 23:00"),
        ("Tue, 25 Jun 2030 15:00:00 EST, noarchive", "2030-06-25 20:00"),
        ("Tuesday, 25-Jun-30 15:00:00 GMT", "2030-06-25 15:00"),
        ("25-Jun-2030", "2030-06-25 00:00"),
        ("June 25, 2030", "2030-06-25 00:00"),
        ("2031-01-01, unavailable_after: 2030-06-25", "2030-06-25 00:00"),
        ("soon", None),
        ("0001-01-01", None),
    ],
)
def test_unavailable_after_in_the_usual_spellings(written, moment):
    found = unavailable_after([f"index, unavailable_after: {written}", "otherbot: unavailable_after: 2001-01-01"])
    assert (found and f"{found:%Y-%m-%d %H:%M}") == moment
