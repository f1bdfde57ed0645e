import pytest

from sites.config import load_config
from sites.errors import ConfigError

CLEAN = '[sites.docs]\nstart = ["https://example.org/"]\nrender = "never"\n'
CREW = '\n[valkey]\nurl = "redis://10.0.0.5"\n[scrapyd]\nworkers = "http://10.0.0.11:6800"\n'


@pytest.fixture
def load(tmp_path):
    def load(content):
        path = tmp_path / "siteseek.toml"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return load_config(path)

    return load


@pytest.mark.parametrize(
    "content",
    [
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r\n\r\n"),
        CLEAN.replace("never", "Never"),
        CLEAN.replace('["https://example.org/"]', '" https://example.org/ "'),
    ],
)
def test_a_file_as_people_save_it_reads_the_same(load, content):
    assert load(content).sites == load(CLEAN).sites


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN + "concurency = 2", 'sites.docs.concurency: unknown key; did you mean "concurrency"?'),
        (CLEAN + "Max-Depth = 2", 'did you mean "max_depth"?'),
        (CLEAN.replace("sites", "site"), 'site: unknown key; did you mean "sites"?'),
        (CLEAN + 'deny = ["ok", "("]', 'sites.docs.deny[1]: "(" is not a regular expression'),
        (CLEAN + 'deny = ["\\d+"]', "'single quotes'"),
        (CLEAN + r'deny = ["a", "\bprivate\b"]', r'sites.docs.deny[1]: in "double quotes" \b is a control character'),
        (CLEAN + r'chromium = "D:\tools\new"', r'sites.docs.chromium: in "double quotes" \t is a control character'),
        (CLEAN + r'chromium = "C:\Users\me"', "'single quotes'"),
        (CLEAN + r'boosts = { "\news" = 2 }', r'sites.docs.boosts: in "double quotes" \n'),
        (CLEAN + r'login.fields.note = "a\fb"', "'single quotes'"),
        (CLEAN + "ocr = True", "Write true or false"),
        (CLEAN + "delay = 0,5", "without a comma"),
        (CLEAN + "deny = [/archive/]", "Put text in quotes"),
        (CLEAN + "delay: 1", "not a colon"),
        (CLEAN + "spread = true", "sites.docs.spread needs valkey.url and scrapyd.workers"),
        (CLEAN + "spread = true" + CREW, "cannot reach the local engine; set engine.url"),
        ('[sites.docs]\nstart = "."\nspread = true', "sites.docs.spread: a folder is read on one machine"),
        ('[valkey]\nurl = "redis://:secret@10.0.0.5"', "valkey.url: a URL may not hold a user, a password"),
        ('[valkey]\nurl = "10.0.0.5:6379"', "valkey.url: give a URL that starts with redis://"),
        (CLEAN + "delay = -1", "sites.docs.delay: should be greater than or equal to 0"),
        (CLEAN + 'login = { url = "https://example.org/in", fields = { user = "me" } }', "needs roles"),
        ('[sites.docs]\nstart = "example.org/docs"', 'did you mean "https://example.org/docs"?'),
        ('[sites.docs]\nstart = "ftp://example.org/"', "sites.docs.start[0]"),
        (CLEAN.replace("docs", '"My Docs"'), "sites.My Docs: a name has"),
        ("```toml\n" + CLEAN, "fence"),
        (CLEAN.replace("render = ", "render =\u00a0"), "no-break"),
        (CLEAN.replace('"never"', "“never”"), "curly quotes"),
        ("format = 2", "upgrade Siteseek"),
        ("a = " + "[" * 5000, "nest"),
        (CLEAN.encode("utf-16"), "not UTF-8"),
    ],
    ids=lambda value: str(value)[-30:],
)
def test_a_mistake_names_its_key_and_cause(load, content, message):
    with pytest.raises(ConfigError) as mistake:
        load(content)
    assert message in str(mistake.value)


def test_backslashes_that_are_meant_stay(load):
    keys = r"""
        deny = ['\bone\b', "\\btwo\\b"]  # not "\b"
        exclude_between = ["<!-- a\nb -->", "<!-- c -->"]
    """
    site = load(CLEAN + keys).sites["docs"]
    assert site.deny == [r"\bone\b", r"\btwo\b"] and "a\nb" in site.exclude_between[0][0]


def test_a_password_in_the_wrong_place_is_not_repeated(load):
    for content in (
        '[engine]\nurl = "https://me:s3cret!@example.org"',
        '[engine]\nuser = "me"\npassword_env = "s3cret!"',
    ):
        with pytest.raises(ConfigError) as mistake:
            load(content)
        assert "s3cret" not in str(mistake.value)


@pytest.mark.parametrize("name", ["public", "~no-such-user"])
def test_a_folder_is_relative_to_the_file(load, tmp_path, name):
    assert load(f'[sites.docs]\nstart = "{name}"').sites["docs"].start == [str(tmp_path / name)]
