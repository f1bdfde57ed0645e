import re

import pytest
from playwright.sync_api import expect

from catalog.history.news import Feed, NewsItem, save_feed
from tests.support.browser import serious_violations

STATES = (
    "/search", "/search?q=quokka&type=pdf&type=html", "/search?q=enclosrue&page=2", "/search?q=xyzzyxyzzy",
    "/search?site=fresh", "/search?q=x&page=x", "/help", "/advanced",
)  # fmt: skip


def test_a_search_by_keyboard_alone(tab, server, zoo_web):
    tab.goto(f"{server.url}/help")
    keys, box = tab.keyboard, tab.get_by_role("combobox")
    keys.press("/")
    keys.type("enclo")
    expect(tab.get_by_role("option").first).to_have_text("enclosure")
    keys.press("Escape")
    expect(tab.get_by_role("listbox")).to_be_hidden()
    expect(box).to_have_value("enclo")
    keys.type("s")
    expect(tab.get_by_role("listbox")).to_be_visible()
    keys.press("ArrowDown")
    keys.press("Enter")
    tab.wait_for_url("**/search?q=enclosure")

    titles = tab.locator(".hit-title a")
    for key, focused in [
        ("ArrowDown", titles.nth(0)),
        ("ArrowDown", titles.nth(1)),
        ("ArrowUp", titles.nth(0)),
        ("ArrowUp", box),
    ]:
        keys.press(key)
        expect(focused).to_be_focused()
    keys.press("ArrowDown")
    keys.press("/")
    keys.type("tapir")
    keys.press("Enter")
    tab.wait_for_url("**/search?q=tapir")
    keys.press("ArrowDown")
    keys.press("Enter")
    tab.wait_for_url(f"{zoo_web.url}/files/plan.pdf")


def test_searching_needs_no_javascript(browser, server):
    with browser.new_context(java_script_enabled=False, locale="en") as context:
        tab = context.new_page()
        tab.goto(server.url)
        tab.get_by_role("searchbox").fill("quokka")
        tab.keyboard.press("Enter")
        tab.get_by_role("link", name=re.compile("^PDF")).click()
        expect(tab.locator(".hit-title a")).to_have_text(["Feeding plan"])


def test_markup_in_titles_addresses_text_and_queries_stays_inert(tab, server):
    tab.goto(f'{server.url}/search?q=hostile OR "><img src=x onerror=alert(4)>')
    expect(tab.locator("img, main script, main b, [href^=javascript]")).to_have_count(0)
    tab.goto(f"{server.url}/search?q=hostile")
    expect(tab.locator(".snippet", has_text="<img src=x onerror=alert(1)>")).to_have_count(1)
    tab.get_by_text("Hostile scheme").click()
    tab.get_by_role("combobox").fill("hostil")
    expect(tab.get_by_role("option", name="Hostile <img")).to_be_visible()
    expect(tab.locator("img, main script, main b, [href^=javascript]")).to_have_count(0)
    tab.get_by_role("option", name="Hostile scheme").click()
    tab.wait_for_url("**/search?q=Hostile+scheme")


@pytest.mark.parametrize(("scheme", "width"), [("light", 1280), ("dark", 390)])
def test_every_state_is_accessible_and_fits_the_window(tab, server, library, scheme, width):
    feed = f"{server.url}/no-feed"
    save_feed(library, feed, Feed([NewsItem(title="A cub is born", url="https://zoo.example/cub")]))
    server.set_web(profiles={"default": {"news": feed}})
    tab.emulate_media(color_scheme=scheme)
    tab.set_viewport_size({"width": width, "height": 800})
    for state in STATES:
        tab.goto(server.url + state)
        assert serious_violations(tab) == [], state
        assert tab.evaluate("document.documentElement.scrollWidth") <= width, state
    tab.get_by_role("combobox", name="Search").fill("quo")
    expect(tab.get_by_role("listbox")).to_be_visible()
    tab.keyboard.press("ArrowDown")
    assert serious_violations(tab) == []


@pytest.mark.parametrize("accent", ["#ffd400", "#00133a", "#e4002b"])
@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_any_brand_colour_stays_readable(tab, server, scheme, accent):
    server.set_web(profiles={"default": {"theme": scheme, "colors": {"accent": accent}}})
    tab.goto(f"{server.url}/search?q=enclosrue")
    assert serious_violations(tab) == []


def test_axe_sees_the_colours(tab, server):
    tab.goto(f"{server.url}/search?q=quokka")
    tab.locator(".snippet").first.evaluate("(snippet) => { snippet.style.color = 'var(--edge)' }")
    assert [rule for rule, _ in serious_violations(tab)] == ["color-contrast"]


def test_on_a_phone_the_filters_that_are_on_and_their_reset_are_in_view(tab, server):
    tab.set_viewport_size({"width": 320, "height": 568})
    tab.goto(f"{server.url}/search?q=quokka&site=zoo&type=pdf&type=html&language=en&year=2021")
    chips = tab.get_by_role("link", name="Remove the filter")
    expect(chips).to_have_text(["zoo", "Web page", "PDF", "English", "2021"])
    for link in [*chips.all(), tab.get_by_role("link", name="Clear the filters")]:
        expect(link).to_be_in_viewport(ratio=1)
    chips.last.click()
    expect(tab.locator(".hit")).to_have_count(2)
    tab.get_by_role("link", name="Clear the filters").click()
    expect(tab.locator(".hit")).to_have_count(3)


@pytest.mark.parametrize("wrong", ["year=24", "page=1001", "sort=best", "size=0", "as_typed=2"])
def test_a_wrong_parameter_is_named_in_the_visitors_language_and_can_be_dropped(tab, server, wrong):
    tab.goto(f"{server.url}/search?q=tapir&lang=de&{wrong}")
    reason = f"Die Adresse enthält für „{wrong.partition('=')[0]}“ einen Wert, der nicht verwendet werden kann."
    expect(tab.locator(".state p")).to_have_text([reason, "Ohne diesen Wert suchen"])
    tab.get_by_role("link", name="Ohne diesen Wert suchen").click()
    expect(tab.locator(".hit-title a")).to_have_text(["Feeding plan"])
