"""Every way in which a page leads to another."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.pages import URL, read

DOCS = "https://example.org/docs/"


def urls(markup, **options):
    return [link.url for link in read(markup, **options).links]


@pytest.mark.parametrize(
    ("address", "expected"),
    [
        ("a.html", DOCS + "a.html"),
        (" \n a.\nhtml\t", DOCS + "a.html"),
        ("../../../a/./b/../c", "https://example.org/a/c"),
        ("..", "https://example.org/"),
        ("sub\\a.html?x=\\", DOCS + "sub/a.html?x=%5C"),
        ("a//b", DOCS + "a//b"),
        ("?page=2", URL + "?page=2"),
        ("", URL),
        ("//other.example/a", "https://other.example/a"),
        ("HTTP://Other.Example", "http://other.example/"),
        ("https://me:secret@other.example:8443/a", "https://other.example:8443/a"),
        ("my file é.pdf?q=é&amp;r=%2F", DOCS + "my%20file%20%C3%A9.pdf?q=%C3%A9&r=%2F"),
        ("http://bücher.example/", "http://xn--bcher-kva.example/"),
    ],
)
def test_addresses_resolve_as_in_a_browser(address, expected):
    assert urls(f'<a href="{address}">x</a>') == [expected]


@pytest.mark.parametrize(
    "address",
    [
        "http://[oops",
        "http://a:port/",
        "http://",
        "mailto:a@b",
        "javascript:go()",
        " FILE:///etc/hosts",
        "data:,",
        "#top",
    ],
)
def test_an_unusable_link_costs_only_itself(address):
    assert urls(f'<a href="a">a</a><a href="{address}">x</a><a href="b">b</a>') == [DOCS + "a", DOCS + "b"]


def test_a_query_is_sent_in_the_encoding_of_the_page():
    body = '<a href="é?q=é">x</a>'.encode("cp1252")
    assert urls(body, content_type="text/html; charset=windows-1252") == [DOCS + "%C3%A9?q=%E9"]


def test_pages_of_one_folder_do_not_share_their_own_address():
    assert [urls('<a href="?p=2">x</a>', url=DOCS + name) for name in ("a?p=1/", "b")] == [
        [DOCS + "a?p=2"],
        [DOCS + "b?p=2"],
    ]


def test_the_first_base_applies_to_the_whole_page():
    markup = '<link rel=canonical href=c><base target=_top><base href="../v2/"><base href="/no/"><a href=a>a</a>'
    content = read(markup)
    assert (content.canonical, content.links[0].url) == ("https://example.org/v2/c", "https://example.org/v2/a")


def test_only_a_file_leads_to_a_file():
    markup = """<base href="file:///srv/"><link rel=canonical href="file:///srv/c"><a href="a.html">a</a>
        <meta http-equiv=refresh content="0;url=file:///srv/r"><iframe src="file:///srv/f"></iframe>"""
    content = read(markup)
    assert ([link.url for link in content.links], content.canonical, content.refresh) == ([DOCS + "a.html"], "", "")
    assert urls(markup, url="file:///home/index.html") == ["file:///srv/a.html", "file:///srv/f"]


def test_kinds_of_link():
    content = read("""
        <link rel="Alternate" type="application/atom+xml" href="feed"><link rel="stylesheet" href="style">
        <p>See <a href="a#caf%C3%A9" rel="external NoFollow">the <b>menu</b></a>.</p>
        <map><area href="b" alt="North"></map><iframe src="c"></iframe><object data="d"></object>
        <a href="e"><img alt="Logo"></a><a href="f"><h3>Card</h3><p>text</p></a>
    """)
    found = [(link.url.removeprefix(DOCS), link.kind, link.text, link.block) for link in content.links]
    assert found == [
        ("a", "link", "the menu", 0),
        ("b", "link", "North", -1),
        ("c", "frame", "", -1),
        ("d", "frame", "", -1),
        ("e", "link", "Logo", 1),
        ("f", "link", "Card text", 2),
        ("feed", "feed", "", -1),
    ]
    assert [(link.fragment, link.nofollow) for link in content.links[:2]] == [("café", True), ("", False)]
    assert [block.linked for block in content.blocks] == [8, 4, 4, 4]


def test_frames():
    assert urls("<frameset><frame src=a><frameset><frame src=b></frameset></frameset>") == [DOCS + "a", DOCS + "b"]


def test_links_in_unread_parts_are_followed_without_their_text():
    markup = "<p hidden><a href=a>x</a><p data-siteseek-ignore><a href=b>x</a><p class=ad><a href=c>x</a></p>"
    content = read(markup + "<noscript><a href=d>x</a></noscript>", exclude_selectors=".ad")
    assert [(link.url, link.text) for link in content.links] == [(DOCS + name, "") for name in "abcd"]


@pytest.mark.parametrize(
    ("value", "target", "seconds"),
    [
        ("0; URL=a", DOCS + "a", 0),
        (" 2.5 , url = 'a b' x", DOCS + "a%20b", 2.5),
        ("3;a", DOCS + "a", 3),
        ("30", "", 0),
        ("30; ", "", 0),
        ("30; url=", "", 0),
    ],
)
def test_meta_refresh(value, target, seconds):
    content = read(f'<META HTTP-EQUIV="Refresh" CONTENT="{value}">')
    assert (content.refresh, content.refresh_seconds) == (target, seconds)


def test_a_refresh_for_browsers_without_scripts_is_passed_over():
    assert not read('<noscript><meta http-equiv=refresh content="0;url=enable.html"></noscript>').refresh


@given(st.lists(st.sampled_from([*"/\\:@[]?#%. \n", "file:", "http:", "//", "é"]) | st.text(max_size=3), max_size=8))
def test_any_address_gives_a_plain_web_url_or_nothing(pieces):
    address = "".join(pieces).replace('"', "")
    for url in urls(f'<a href="{address}">x</a>') + urls(f'<base href="{address}"><a href="a">x</a>'):
        assert url.startswith(("http://", "https://")) and url.isascii() and url.isprintable()
        assert " " not in url and "#" not in url and "@" not in url.split("/")[2]
