from concurrent.futures import ThreadPoolExecutor

import pytest

from sites.config import InvalidConfig, load_config
from sites.editing import add_site, add_sites, edit_config
from sites.errors import ConfigError

OWNERS = '# Ours\n[sites.docs]\nstart = "https://example.org/docs/"  # the manual\n\n[web]\nport = 81\n'


@pytest.fixture
def path(tmp_path):
    return tmp_path / "siteseek.toml"


def set_delay(value):
    return {("sites", "docs", "delay"): value}


def test_a_new_file_is_short_and_commented(path):
    assert add_site(path, ["https://www.example.org/docs/index.html"]) == "example-org-docs"
    assert path.read_text().startswith("# ") and len(path.read_text().splitlines()) < 12
    assert load_config(path).sites["example-org-docs"].start == ["https://www.example.org/docs/index.html"]


@pytest.mark.parametrize(("mark", "newline"), [("", "\n"), ("\ufeff", "\r\n")])
def test_an_edit_keeps_comments_line_endings_mode_and_a_link(path, tmp_path, mark, newline):
    (real := tmp_path / "real.toml").write_bytes((mark + OWNERS.replace("\n", newline)).encode())
    real.chmod(0o640)
    path.symlink_to(real)

    assert edit_config(path, set_delay(2)).sites["docs"].delay == 2
    assert real.read_bytes() == OWNERS.replace("manual\n", "manual\ndelay = 2\n").replace("\n", newline).encode()
    assert path.is_symlink() and real.stat().st_mode & 0o777 == 0o640
    assert sorted(tmp_path.iterdir()) == [real, path]


@pytest.mark.parametrize(
    ("text", "change", "key"), [(OWNERS, set_delay(-1), "sites.docs.delay"), ("[sites", set_delay(1), "")]
)
def test_a_mistake_leaves_the_file_alone(path, text, change, key):
    path.write_text(text)
    with pytest.raises(InvalidConfig) as refusal:
        edit_config(path, change)
    assert [problem[0] for problem in refusal.value.problems] == [key]
    assert path.read_text() == text


@pytest.mark.parametrize("starts", [[], [""], ["ftp://example.org/"], ["example.org"], ["https://a:b@example.org/"]])
def test_a_bad_start_writes_nothing(path, starts):
    with pytest.raises(InvalidConfig, match="start"):
        add_sites(path, [["https://example.org/"], starts])
    assert not path.exists()


def test_a_folder_that_cannot_hold_the_file_is_named(path):
    path.touch()
    with pytest.raises(ConfigError, match="cannot be written"):
        add_site(path / "siteseek.toml", ["https://example.org/"])


def test_a_start_that_is_configured_returns_its_site(path):
    path.write_text(OWNERS)
    assert add_site(path, [" HTTPS://Example.org:443/docs "], "other") == "docs"
    assert path.read_text() == OWNERS


def test_names_are_free_and_valid(path):
    starts = ["https://example.org/", "http://example.org/", "https://example.org/", "Café Menus", "文档"]
    names = add_sites(path, [[start] for start in starts])
    assert names == ["example-org", "example-org-2", "example-org", "cafe-menus", "site"]
    with pytest.raises(InvalidConfig, match="another site has this name"):
        add_site(path, ["https://example.com/"], "site")
    with pytest.raises(InvalidConfig, match="a name has"):
        add_site(path, ["https://example.com/"], "My Site")


@pytest.mark.parametrize(
    "text",
    [
        OWNERS,
        OWNERS.rstrip(),
        'sites = { docs = { start = "/srv" } }\n[web]\nport = 81',
        'sites.docs.start = "/srv"\nweb.port = 81\n',
        '[sites]\ndocs.start = "/srv"\n[web]\nport = 81\n',
        '[sites.docs]\nstart = "/srv"\n[web]\nport = 81\n[sites.more]\nstart = "/opt"\n',
    ],
)
def test_a_site_joins_a_file_in_any_layout(path, text):
    path.write_text(text)
    before = load_config(path)
    add_site(path, ['https://example.com/?q="a"\\b'], "new")
    after = load_config(path)
    assert after.sites.pop("new").start == ['https://example.com/?q="a"\\b']
    assert after == before


def test_edits_at_the_same_time_are_all_kept(path):
    with ThreadPoolExecutor(8) as threads:
        names = list(threads.map(lambda port: add_site(path, [f"http://example.org:{port}/"]), range(1, 17)))
    assert len(set(names)) == 16 and load_config(path).sites.keys() == set(names)
