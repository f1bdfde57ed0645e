"""The judgement alone, with no crawl."""

import pytest

from pipelines.doubts.changes import change_of, is_beginning
from pipelines.doubts.notices import Notices
from tests.support.pages import prose, read
from tests.support.web import anchors

NAMES = ("alder", "birch", "cedar")
IDS = dict(zip(NAMES, ("7c1e-a90b", "qWxZpLm", "deadbeefcafe"), strict=True))


def article(name):
    return f"<h1>{name}</h1><p>{prose(name)}</p><p>{prose(name * 2)}</p>"


def themed(name, main, footer=None):
    crumbs = f'<nav>{anchors("/a", "/b")}<p><a href="/{name}">All about the {name}</a></p></nav>'
    return f"<title>{name}</title>{crumbs}<main>{main}</main><footer>{footer or prose('footer', 200)}</footer>"


def noticed(new, old=lambda name: themed(name, article(name)), names=NAMES):
    changes = {name: change_of(f"https://example.org/{name}", read(old(name)), read(new(name))) for name in names}
    notices = Notices()
    for name, change in (changes := {name: change for name, change in changes.items() if change}).items():
        notices.add(name, change)
    return {name for name, change in changes.items() if notices.shows_one(name, change)}


@pytest.mark.parametrize(
    "new",
    [
        lambda name: "<h1>Huoltokatko</h1><p>Palaamme pian.</p>",
        lambda name: themed(name, f"<h1>{name}</h1><p>Datenbank nicht erreichbar</p>"),
        lambda name: themed(name, ""),
        lambda name: f"<title>Проверка</title><p>Подождите, идёт проверка браузера.</p><p>Код: {IDS[name]}</p>",
        lambda name: f"<p>系统维护中，请稍后再试。请求编号{len(name) * 7919 + ord(name[0])}a</p>",
        lambda name: f"<p>La page /{name} est momentanément indisponible ({ord(name[0])}:04:11)</p>",
        lambda name: f"<pre>{prose('trace', 120)}</pre>",
    ],
)
def test_pages_that_differed_and_say_the_same_little_thing_show_a_notice(new):
    assert noticed(new) == set(NAMES)
    assert not noticed(new, names=NAMES[:1])


@pytest.mark.parametrize(
    "new",
    [
        lambda name: themed(name, f"<h1>{name}</h1><p>{prose(name * 3, 5)}</p>"),
        lambda name: themed(name, f"<h1>{name}</h1><p>It has moved to the {prose(name * 3, 1)}</p>"),
        lambda name: themed(name, f"<h1>{name}</h1><p>{prose(name)}</p>"),
        lambda name: themed(name, article(name), footer="A new footer for all."),
        lambda name: themed(name, "<p>The park is closed today.</p>" + article(name)),
        lambda name: article(name),
        lambda name: themed(name, f"<p>{prose('one long text', 300)}</p>"),
        lambda name: themed(name, "<p>Stock of item " + " ".join(f"{name[0]}{n}" for n in range(20))),
    ],
)
def test_edits_and_new_themes_show_none(new):
    assert not noticed(new)


def test_copies_of_one_page_may_be_shortened_alike():
    assert not noticed(lambda name: "<p>This offer has ended.</p>", old=lambda name: article("offer"))


def test_a_page_that_keeps_its_text_beside_the_notice_is_not_one():
    def new(name):
        return f"<p>{prose(name, 60)}</p><p>Out of order</p>" if name == "cedar" else "<p>Out of order</p>"

    assert noticed(new, old=lambda name: f"<p>{prose(name, 60)}</p><p>{prose(name * 2, 9)}</p>") == {"alder", "birch"}


def test_a_stock_error_is_believed_of_one_page_unless_the_page_is_about_it():
    error = "<h1>Error establishing a database connection</h1>"
    assert noticed(lambda name: error, names=NAMES[:1]) == {"alder"}
    assert not noticed(lambda name: f"{error}<p>{prose('advice', 60)}</p>", names=NAMES[:1])
    assert not noticed(lambda name: f"{error}<p>Restart it.</p>", lambda name: error + prose(name), NAMES[:1])


def test_a_page_that_stops_early_is_the_beginning_of_the_whole():
    whole = themed("alder", article("alder"))
    assert all(is_beginning(read(whole[:cut]), read(whole)) for cut in range(200, len(whole) - 20, 97))
    assert not is_beginning(read(whole), read(whole))
    assert not is_beginning(read(themed("alder", "<p>Short now</p>")), read(whole))
