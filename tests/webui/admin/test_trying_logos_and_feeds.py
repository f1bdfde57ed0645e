"""What the search pages take from elsewhere is tried when it is saved, and by `check`."""

import pytest

from siteseek.checks import run_checks
from tests.support.admin import text_of
from tests.support.web import Response, file, moved, page

FORM = "/admin/profiles/default"
FEED = '<rss version="2.0"><channel><item><title>Open</title><link>/open</link></item></channel></rss>'


@pytest.fixture
def save(admin, siteseek, web):
    web.update({"/rss": file(FEED), "/logo.png": file("png", "image/png"), "/page": page("Welcome")})
    web.update({"/private.png": Response(status=403), "/members.png": moved("/page", 302)})
    (siteseek.folder / "logo.svg").write_text("<svg/>")
    return lambda **values: admin.press(FORM, "Save", {key: text.format(web.url) for key, text in values.items()})


def levels(siteseek):
    checks = run_checks(siteseek.config, {})
    return [(each.level, each.detail) for each in checks if each.name.startswith(("profile", "templates"))]


@pytest.mark.parametrize(
    ("key", "value", "cause"),
    [
        ("logo", "missing.png", "No such file"),
        ("logo", ".", "Is a directory"),
        ("logo", "siteseek.toml", "is not an image"),
        ("logo", "{}/missing.png", "answers 404"),
        ("logo", "{}/page", "is not an image"),
        ("news", "{}/missing", "answered 404"),
        ("news", "{}/page", "is neither RSS nor Atom"),
    ],
)
def test_what_does_not_work_is_not_saved_and_fails_the_check(save, siteseek, web, key, value, cause):
    assert cause in text_of(save(**{key: value}), f"#field-{key}-error")
    assert not siteseek.config.web.profiles
    siteseek.tables["web"] = {"profiles": {"default": {key: value.format(web.url)}}}
    siteseek.save()
    ((level, detail),) = levels(siteseek)
    assert level == "failed" and cause in detail
    assert text_of(save(title="Another change"), ".note") == "Saved."


@pytest.mark.parametrize("logo", ["logo.svg", "{}/logo.png"])
def test_what_works_is_saved(save, siteseek, logo):
    assert text_of(save(logo=logo, news="{}/rss"), ".note") == "Saved."
    assert [level for level, _ in levels(siteseek)] == ["ok", "ok"]


@pytest.mark.parametrize("logo", ["{}/private.png", "{}/members.png"])
def test_a_logo_that_only_visitors_may_reach_is_saved_with_a_warning(save, siteseek, logo):
    assert "See whether" in text_of(save(logo=logo), ".note.warn")
    assert [level for level, _ in levels(siteseek)] == ["warning"]


def test_a_folder_of_templates_must_exist(admin, siteseek):
    assert "is not a folder" in text_of(admin.press("/admin/settings/web", "Save", {"templates": "look"}), ".error")
    siteseek.tables["web"] = {"templates": "look"}
    siteseek.save()
    assert [level for level, _ in levels(siteseek)] == ["failed"]
