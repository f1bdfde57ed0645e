import tomllib

import pytest
from hypothesis import given
from hypothesis import strategies as st
from selectolax.lexbor import LexborHTMLParser

from sites.config import Config
from sites.editing.toml import edited, value_at
from sites.settings.web import Profile
from sites.site import Site
from tests.support.admin import text_of
from tests.support.serving import refusing_url
from webui.admin.editing.notations import notation_for

SITES = r"""
# The public site
[sites.main]
start = "https://example.org/"   # one, without brackets
deny = [
    "/archive/",  # too old
    '\.bak$',     # by mistake
]
allow = [" leading space", "line break"]
render = "NEVER"
delay = 1_000e-3
presets = ["wordpress", "MediaWiki"]
stop_words = []
synonyms = [["holiday", "leave, annual"]]
pins = { "fees" = "https://example.org/fees?id=3" }
boosts."?page=" = 0.5

# The shop
[sites.shop]
start = ["https://shop.example/"]
roles = ["staff"]
login = { url = "https://shop.example/login", fields = { user = "crawler" } }

# Looks
[web.profiles.zoo]
sites = ["main", "shop"]
colors = { accent = "#F00" }
"""
MAIN, TUNING = "/admin/sites/main/settings", "/admin/sites/main/tuning"


@pytest.fixture
def file(admin, siteseek):
    head = siteseek.path.read_text().replace("[sites]", "")
    siteseek.path.write_text(head + SITES)
    return siteseek.path


def table(file, *key):
    return value_at(tomllib.loads(file.read_text()), key)


def test_every_setting_has_a_field(admin, file):
    def fields(*addresses):
        nodes = [node for each in addresses for node in LexborHTMLParser(admin.get(each).text).css("[name^='was:']")]
        return {node.attributes["name"].removeprefix("was:").partition(".")[0] for node in nodes}

    assert fields(MAIN, TUNING) == set(Site.model_fields)
    assert fields("/admin/profiles/zoo") == set(Profile.model_fields)
    for name in Config.model_fields.keys() - {"format", "sites"}:
        keys = Config.model_fields[name].annotation.model_fields.keys() - {"profiles"}
        assert fields(f"/admin/settings/{name}") == keys


def test_an_untouched_form_leaves_the_file_as_it_was(admin, file):
    file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes().replace(b"\n", b"\r\n"))
    before = file.read_bytes()
    tables = [f"/admin/settings/{name}" for name in Config.model_fields.keys() - {"format", "sites"}]
    for address in (
        MAIN,
        TUNING,
        "/admin/sites/shop/settings",
        "/admin/profiles/zoo",
        "/admin/profiles/default",
        *tables,
    ):
        assert "Saved" in text_of(admin.press(address, "Save"), ".note.good"), address
        assert file.read_bytes() == before, address


def test_an_edit_changes_its_own_lines_alone(admin, file):
    before = file.read_text()
    admin.press(MAIN, "Save", {"deny": "/archive/\r\n\\.bak$\r\n\r\n id=\\d+ ", "start": "https://example.net/"})
    after = before.replace('"https://example.org/"   #', '["https://example.net/"]   #')
    assert file.read_text() == after.replace("# by mistake\n", "# by mistake\n    'id=\\d+',\n")


def test_a_new_key_stays_clear_of_the_next_tables_comment(admin, file):
    admin.press("/admin/sites/shop/settings", "Save", {"max_depth": "3"})
    admin.press("/admin/sites/shop/tuning", "Save", {"pins": "toys = https://shop.example/toys"})
    assert "\n# Looks\n[web.profiles.zoo]" in file.read_text()
    assert table(file, "sites", "shop", "max_depth") == 3


@pytest.mark.parametrize(
    ("address", "key", "typed", "value"),
    [
        (MAIN, "sitemaps", [], False),
        (MAIN, "ocr", "true", True),
        (MAIN, "timeout", " 2.5 ", 2.5),
        (MAIN, "delay", "", None),
        (MAIN, "render", "always", "always"),
        (MAIN, "presets", ["dotnetnuke"], ["dotnetnuke"]),
        (MAIN, "default_documents", "[]", []),
        (MAIN, "roles", '["*"]', ["*"]),
        (MAIN, "deny", "[0-9]\n[a]", ["[0-9]", "[a]"]),
        (MAIN, "user_agent", 'a" [engine]', 'a" [engine]'),
        (MAIN, "exclude_between", "<!-- a -->, <!-- /a -->", [["<!-- a -->", "<!-- /a -->"]]),
        (TUNING, "synonyms", 'car,auto\n"a, b", c', [["car", "auto"], ["a, b", "c"]]),
        (TUNING, "synonyms", '[["holiday", "annual leave"]]', [["holiday", "annual leave"]]),
        (TUNING, "boosts", "?page= = 2\n/old/=0.1", {"?page=": 2, "/old/": 0.1}),
        (TUNING, "pins", "a.b = https://a.example/?x=1 https://b.example/", {"a.b": ["https://a.example/?x=1", "https://b.example/"]}),
        (MAIN, "access", "/hr/ = hr, Key Users\n?id=3 = board", {"/hr/": ["hr", "Key Users"], "?id=3": ["board"]}),
    ],
)  # fmt: skip
def test_what_is_typed_becomes_the_value(admin, file, address, key, typed, value):
    before = table(file, "sites", "main")
    assert admin.press(address, "Save", {key: typed}).status_code == 200
    assert table(file, "sites", "main") == {
        name: each for name, each in (before | {key: value}).items() if each is not None
    }


def test_a_login_is_added_and_taken_away_field_by_field(admin, file):
    login = {"login.basic.user": "bot", "login.basic.password_env": "BOT_PASSWORD"}
    assert "needs roles" in text_of(admin.press(MAIN, "Save", login), ".note.bad")
    admin.press(MAIN, "Save", login | {"roles": "staff"})
    assert table(file, "sites", "main", "login") == {"basic": {"user": "bot", "password_env": "BOT_PASSWORD"}}
    admin.press(MAIN, "Save", dict.fromkeys(login, ""))
    assert table(file, "sites", "main", "login") is None


@pytest.mark.parametrize(
    ("address", "key", "typed", "message"),
    [
        (MAIN, "deny", "/a/\n(b", 'Line 2: "(b" is not a regular expression'),
        (MAIN, "start", "", "required"),
        (MAIN, "concurrency", "many", "not a number"),
        (MAIN, "concurrency", "9999", "256"),
        (MAIN, "timeout", "inf", "finite"),
        (MAIN, "schedule", "sometimes", "sometimes"),
        (MAIN, "login.secrets", "password = hunter 2", "environment variable"),
        (MAIN, "allow", "[1, ", "Not a TOML value"),
        (TUNING, "synonyms", "alone", "at least 2"),
        (TUNING, "pins", "no sign", "no equals sign"),
        ("/admin/profiles/zoo", "colors.accent", "<b>red", '"<b>red" is not a colour'),
        ("/admin/profiles/zoo", "sites", "mian", 'no site "mian"'),
    ],
)
def test_a_mistake_is_shown_beside_its_field_and_nothing_is_saved(admin, file, address, key, typed, message):
    before = file.read_bytes()
    reply = admin.press(address, "Save", {key: typed})
    assert reply.status_code == 400 and message in text_of(reply, f"[id='field-{key}-error']")
    field = LexborHTMLParser(reply.text).css_first(f"[name='{key}']")
    assert (field.text() or field.attributes.get("value") or "") == typed.strip()
    assert file.read_bytes() == before


def test_an_edit_of_the_file_meanwhile_is_never_overwritten_unasked(admin, file):
    form = admin.get(MAIN)
    file.write_text(file.read_text().replace("1_000e-3", "7"))
    admin.press(form, "Save", {"timeout": "5"})
    assert (table(file, "sites", "main", "delay"), table(file, "sites", "main", "timeout")) == (7, 5)
    warned = admin.press(form, "Save", {"delay": "2"})
    assert "another value" in text_of(warned, "#field-delay-error") and table(file, "sites", "main", "delay") == 7
    admin.press(warned, "Save")
    assert table(file, "sites", "main", "delay") == 2


def test_a_file_with_a_mistake_is_named_and_left_alone(admin, file):
    form = admin.get(MAIN)
    file.write_text(broken := file.read_text() + "oops")
    assert "not valid TOML" in text_of(admin.press(form, "Save", {"timeout": "5"}))
    assert file.read_text() == broken


def test_a_wrong_engine_can_be_corrected_and_the_login_follows_the_data_folder(admin, file, siteseek):
    with refusing_url() as url:
        admin.press("/admin/settings/engine", "Save", {"url": url, "data": "elsewhere"})
        assert "does not answer" in text_of(admin.get("/admin/")) and admin.get("/admin/sites/main/").status_code == 503
        admin.press("/admin/settings/engine", "Save", {"url": siteseek.engine.url})
    assert "No runs yet" in text_of(admin.get("/admin/sites/main/"))


def test_profiles_are_added_shown_and_removed(admin, file):
    assert "Use up to" in text_of(admin.press("/admin/profiles/", "Add", {"name": "a b"}), ".error")
    added = admin.press("/admin/profiles/", "Add", {"name": "Help"})
    assert 'src="http://localhost/widget.js" data-mode="inline" data-profile="help"' in text_of(added, "#snippet")
    admin.press(added, "Save", {"title": "Help desk", "colors.accent": "#080"})
    assert admin.get("/api/profile?profile=help").json["colors"]["accent"] == "#008800"
    admin.press(added, "Remove this profile")
    assert list(table(file, "web", "profiles")) == ["zoo"]


def test_removing_a_site_keeps_the_other_comments_and_never_widens_a_profile(admin, file):
    admin.press("/admin/sites/main/remove", "Remove the site and its data")
    assert "# The shop\n[sites.shop]" in file.read_text() and table(file, "web", "profiles", "zoo", "sites") == ["shop"]
    refused = admin.press("/admin/sites/shop/remove", "Remove the site and its data")
    assert "searches only shop" in text_of(refused) and list(table(file, "sites")) == ["shop"]


LAYOUTS = [
    "[sites.a]\nstart = 'x' # one\n\n# two\n[sites.b]\nstart = 'y'\n",
    "[sites.a]\nstart = 'x' # one\n# two\n[sites.b]\nstart = 'y'",
    "sites.a.start = 'x' # one\n# two\nsites.b.start = 'y'\n",
    "[sites]\na = { start = 'x' } # one\n# two\nb.start = 'y'\n",
    "[sites.a]\nstart = 'x' # one\n[web]\nport = 1\n# two\n[sites.b]\nstart = 'y'\n[sites.a.pins]\nq = 'u'\n",
    "[sites.a]\nstart = 'x' # one\n[sites.a.pins]\nq = 'u'\n\n# two\n[sites.b]\nstart = 'y'\n",
]
CHANGES = [
    {("sites", "a", "roles"): ["staff"], ("sites", "b", "roles"): ["board"]},
    {("sites", "a", "pins", "a b"): ["u"], ("sites", "a", "delay"): 1},
    {("sites", "a", "login", "basic", "user"): "u", ("sites", "a", "login", "url"): "v"},
    {("sites", "b", "pins"): {"q": ["u"]}, ("sites", "b", "deny"): ["x" * 50] * 3},
    {("web", "profiles", "p"): {}},
    {("insight", "keep_days"): 3, ("web", "port"): 2},
    {("sites", "b"): None},
]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_edits_land_in_the_right_table_in_any_layout(layout):
    for changes in CHANGES:
        text = edited(layout, changes)
        assert {key: value_at(tomllib.loads(text), key) for key in changes} == changes
        assert value_at(tomllib.loads(text), ("sites", "a", "start")) == "x" and "# one" in text and "# two" in text


words = st.text(" ,=\"'[]\\\nab", max_size=6)


@given(
    st.tuples(st.just(list[str]), st.lists(words))
    | st.tuples(st.just(list[list[str]]), st.lists(st.lists(words)))
    | st.tuples(st.just(dict[str, list[str]]), st.dictionaries(words, st.lists(words)))
    | st.tuples(st.just(dict[str, float]), st.dictionaries(words, st.floats(allow_nan=False)))
    | st.tuples(st.just(list[int]), st.lists(st.integers(0, 9)))
)
def test_any_value_is_read_back_as_it_was_shown(typed):
    kind, value = typed
    notation = notation_for(kind, value)
    assert notation.read(notation.write(value).strip()) == value
