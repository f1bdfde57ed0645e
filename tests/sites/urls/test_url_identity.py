import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sites.config import InvalidConfig, parse_config
from sites.settings.identity import IdentitySettings
from sites.site import Site
from sites.urls.address import without_session
from sites.urls.identity import Identity

HOST = "http://example.org"
TOKEN = "9f86d081884c7d659a2feaa0c55ad015"
RULES = [r"tabid[=/](?<tab>\d+)", r"itemid[=/](?<id>\d+)"]


def identity(**keys):
    return Identity(Site(start=HOST, **keys))


def keys(*urls, **settings):
    return {identity(**settings).key(HOST + url if url.startswith("/") else url) for url in urls}


@pytest.mark.parametrize(
    "urls",
    [
        ("/a", "/a#top", "/a?", "/a?utm_source=x&UTM_Medium=y", "/a?gclid=1&fbclid=2&msclkid=3", "/b/../a", "/./a"),
        ("/a", "/a;jsessionid=1A2B.node1", "/a?PHPSESSID=1", f"/a?sid={TOKEN}", "/a?CFID=1&CFTOKEN=2"),
        ("/a.aspx", "/(S(lit3py55t21z5v55vlm25s55))/a.aspx", "/(X(1)S(abc))/a.aspx"),
        ("/d/", "/d/index.html", "/d/Default.aspx", "/d/index.php", "/d/e/.."),
        ("/", "http://example.org", "HTTP://EXAMPLE.org:80/", "http://example.org./", "http://user:pw@example.org/"),
        ("/~é x", "/%7E%C3%A9%20x", "/%7e%c3%a9 x"),
        ("/a_(b),c", "/a_%28b%29%2Cc"),
        ("/a?x=1&y=a+b", "/a?y=a%20b&x=1", "/a?x=1&&y=a b&"),
        ("http://bücher.example/", "http://xn--bcher-kva.example/"),
        ("file:///srv/a b.html", "file:///srv/a%20b.html#top"),
    ],
)
def test_spellings_of_one_page_share_a_key(urls):
    assert len(keys(*urls)) == 1


@pytest.mark.parametrize(
    "urls",
    [
        ("/guide", "/guide/", "/Guide", "/guide//", "/guide/default.html", "/guide/Index.html"),
        ("/a", "/a?id=1", "/a?id=2", "/a?sid=3", "/a?sid=4", "/a?ref=x", "/a?session_id=12", "/a?session=keynote"),
        ("/a/b", "/a%2Fb", "/a%252Fb"),
        ("/a?x=1&x=2", "/a?x=2&x=1", "/a?x=1%26x%3D2"),
        ("/a?q=c%2B%2B", "/a?q=c++"),
        ("/%E9", "/%E8", "/%C3%A9"),
        ("/", "https://example.org/", "http://example.org:81/", "http://www.example.org/"),
        ("file:///srv/index.html", "file:///srv/index.htm", "file:///srv/"),
        ("http://[oops", "http://[other", "http://example.org:port/"),
    ],
)
def test_different_pages_keep_their_own_keys(urls):
    assert len(keys(*urls)) == len(urls)


def test_the_key_is_a_stored_format():
    assert identity().normal("HTTP://Example.org:80/a/index.html?z=1&a=%7e#x") == "http://example.org/a/?a=~&z=1"
    assert identity().key("http://example.org/") == "3fd807b80b084d5d4cc99bc20279f6d8"


@given(st.lists(st.sampled_from([*"/?#&=;%.:@[]+ ", "http://", "%2e", "tabid/1", "é", "\ud800"]) | st.text()))
def test_any_text_has_a_key(pieces):
    everything = identity(same_page=r"x(?<rest>.*)", presets=["dotnetnuke", "mediawiki", "wordpress"])
    for url in ("".join(pieces), HOST + "/" + "".join(pieces)):
        assert re.fullmatch("[0-9a-f]{32}", everything.key(url))


def test_default_documents_can_be_changed():
    assert len(keys("/", "/index.php", default_documents=[])) == 2
    assert len(keys("/", "/start.do", default_documents="start.do")) == 1


def test_same_page_joins_what_all_matching_patterns_capture():
    tab = ("/Default.aspx?tabid=7", "/Zoo/tabid/7/Default.aspx", "https://example.org/x?TabId=7&skin=blue")
    assert len(keys(*tab, same_page=RULES)) == 1
    assert len(keys("/?itemid=1&tabid=7", "/Zoo/tabid/7/itemid/1/", same_page=RULES)) == 1
    others = ("/?tabid=7", "/?itemid=7", "/?tabid=7&itemid=1", "http://example.org:81/?tabid=7", "/#tabid=7")
    assert len(keys(*others, same_page=RULES)) == len(others)


def test_the_rule_that_decided_is_named():
    rules = identity(same_page=RULES, presets="WordPress")
    assert rules.rule(HOST + "/?tabid=7") == RULES[0]
    assert rules.rule(HOST + "/news/page/1/") == "the wordpress preset"
    assert rules.rule(HOST + "/news/") is None


def test_a_session_id_is_removed_and_the_rest_stays_as_written():
    assert without_session(f"{HOST}/A%7e;jsessionid=1?z=a+b&sid={TOKEN}&sid=3") == f"{HOST}/A%7e?z=a+b&sid=3"


def site_with_rules(folder, rules):
    (folder / "rules.txt").write_bytes(rules)
    text = f"[sites.a]\nstart = '{HOST}'\nsame_page = '{RULES[0]}'\nsame_page_file = 'rules.txt'"
    return parse_config(text, folder / "siteseek.toml").sites["a"]


def test_rules_of_a_file_travel_with_the_settings(tmp_path):
    site = site_with_rules(tmp_path, f"\ufeff# Items\r\n\r\n  {RULES[1]} \r\n".encode())
    (tmp_path / "rules.txt").unlink()
    elsewhere = Site.model_validate(site.model_dump())
    assert elsewhere.same_page == RULES
    assert elsewhere.fingerprint(IdentitySettings) == site.fingerprint(IdentitySettings)
    assert site.fingerprint(IdentitySettings) != site_with_rules(tmp_path, b"").fingerprint(IdentitySettings)


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        (b"# first\n(?<a>\n", r"same_page_file: .*rules.txt, line 2: .* not a regular expression"),
        (b"id=(\\d+)", r"line 1: .* captures nothing by name"),
        ("(?<a>b)".encode("utf-16"), "not UTF-8"),
    ],
)
def test_a_mistake_in_the_file_is_located(tmp_path, rules, message):
    with pytest.raises(InvalidConfig, match=message):
        site_with_rules(tmp_path, rules)
