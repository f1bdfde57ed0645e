import pytest
from hypothesis import given
from hypothesis import strategies as st

from sites.site import Site
from sites.urls.links import absolute
from sites.urls.scope import Scope, are_twins, matches


def scope(start="https://example.org/docs/index.html", **keys):
    return Scope(Site(start=start, **keys), documents=frozenset({"pdf"}), turned_off=frozenset({"xls"}))


@pytest.mark.parametrize(
    "url",
    [
        "https://example.org/docs/a.html",
        "https://EXAMPLE.org:443/docs/deep/b?x=1.png",
        "https://example.org/docs",
        "https://example.org/%64ocs/a",
        "https://example.org/files/price-list.PDF",
        "https://example.org/docs/gateway.exe?page=1",
    ],
)
def test_inside(url):
    assert scope().link_refusal(url) is None


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("http://example.org/docs/a", "outside"),
        ("https://example.org:8443/docs/a", "outside"),
        ("https://sub.example.org/docs/a", "outside"),
        ("https://example.org.evil.example/docs/a", "outside"),
        ("https://example.org@evil.example/docs/a", "outside"),
        ("https://example.org/docs-old/a", "outside"),
        ("https://example.org/docs/../admin", "outside"),
        ("https://example.org/docs/%2e%2e/admin", "outside"),
        ("https://other.example/a.pdf", "outside"),
        ("file:///etc/passwd", "not a web address"),
        ("https://[oops/docs/", "not a web address"),
        ("https://example.org/docs/logo.PNG", "an image"),
        ("https://example.org/docs/all.tar.gz", "an archive"),
        ("https://example.org/docs/sheet.xls", "turn .xls files off"),
        ("https://example.org/docs/" + "x" * 60_000, "longer than"),
    ],
    ids=lambda value: value[:50],
)
def test_outside(url, cause):
    assert cause in scope().link_refusal(url)


def test_rules_are_named_and_deny_beats_allow():
    rules = scope(allow="/guide/", deny=["/old/", "Alte Texte"], exclude_extensions=[".PHP"])
    assert rules.link_refusal("https://example.org/docs/index.html") is None
    assert rules.link_refusal("https://example.org/docs/guide/a") is None
    assert "allow" in rules.link_refusal("https://example.org/docs/a")
    assert "deny[0]: '/old/'" in rules.link_refusal("https://example.org/docs/guide/old/a")
    assert "deny[1]" in rules.link_refusal("https://example.org/docs/guide/Alte%20Texte")
    assert "exclude_extensions" in rules.link_refusal("https://example.org/docs/guide/a.php")


@pytest.mark.parametrize(
    ("pattern", "path", "expected"),
    [
        ("/_sources/", "/a/_sources/b", True),
        ("/_sources/", "/a/_Sources/b", False),
        ("/café/", "/caf%C3%A9/menu", True),
        ("/caf%C3%A9/", "/caf%C3%A9/menu", True),
        ("action=edit", "/?action=view", False),
        ("/a.c", "/abc", True),
        ("/caf./", "/caf%C3%A9/menu", True),
    ],
)
def test_a_pattern_matches_alike_with_and_without_special_characters(pattern, path, expected):
    assert matches(pattern, "https://a.example" + path) == expected


def test_a_start_may_move_to_its_twin_and_nowhere_else():
    rules = scope("http://example.org/docs/")
    rules.follow_start("http://example.org/docs/", "https://elsewhere.example/docs/")
    rules.follow_start("http://example.org/docs/", "https://www.example.org/docs/")
    assert rules.link_refusal("https://www.example.org/docs/a") is None
    assert rules.link_refusal("https://www.example.org/shop/a")
    assert rules.link_refusal("https://elsewhere.example/docs/a")
    assert not are_twins("https://example.org", "http://example.org")
    assert not are_twins("http://example.org", "http://example.org:9200")


def test_a_start_that_turns_out_to_be_a_folder_narrows_the_scope():
    rules = scope("http://example.org/docs")
    rules.follow_start("http://example.org/docs", "https://example.org/docs")
    rules.follow_start("https://example.org/docs", "https://example.org/docs/")
    again = Scope(rules.site, moves=rules.moves)
    for each in (rules, again):
        assert each.link_refusal("https://example.org/docs/a") is None
        assert each.link_refusal("https://example.org/shop")
        assert each.link_refusal("http://example.org/shop")


def test_several_folders_keep_distinct_urls(tmp_path):
    rules = scope([str(tmp_path / "hr"), str(tmp_path / "it")], base_url="https://files.example/share")
    assert [folder.url("a b.txt") for folder in rules.folders] == [
        "https://files.example/share/hr/a%20b.txt",
        "https://files.example/share/it/a%20b.txt",
    ]
    assert rules.refusal("https://files.example/share/hr/a.txt") is None
    assert rules.link_refusal("https://files.example/share/hr/a.txt")


@given(
    st.lists(
        st.sampled_from(["https://", "example.org", "/docs", "/", "..", "%2e", "[", "]", ":", "@", "\\", "é", "?"])
    )
)
def test_any_reference_is_resolved_to_a_web_url_or_to_none(parts):
    url = absolute("https://example.org/docs/", "".join(parts))
    assert url is None or (url.isascii() and url.startswith(("http://", "https://")))
    if url and scope().link_refusal(url) is None:
        assert url.lower().startswith("https://example.org")


@pytest.mark.parametrize("reference", ["http://.bü/", "http://bü..example/", f"http://{'ü' * 70}.example/"])
def test_a_host_that_cannot_be_written_in_ascii_is_no_link(reference):
    assert absolute("https://example.org/", reference) is None
