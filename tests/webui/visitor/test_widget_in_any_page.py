"""A gallery of host pages and of profiles' colours. In each, the widget has a usable size and can be read."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.support.browser import contrast_of, serious_violations
from tests.support.widget import search, titles

WIDGET = "siteseek-widget"
THEME = Path("/usr/share/wordpress/wp-content/themes/twentytwentyone/style.css")
HEADER = '<header><a href="/">Zoo</a><div id="slot">{}</div></header><main><p>Welcome</p></main>'
BARE_HEADER = '<header><a href="/">Zoo</a>{}</header><main><p>Welcome</p></main>'
WORDPRESS = (
    '<div id="page" class="site"><header id="masthead" class="site-header has-title-and-tagline"><div '
    'class="site-branding"><h1 class="site-title">Zoo</h1></div>{}</header><main class="site-main"></main></div>'
)
FLEX = "header { display: flex; gap: 1em; justify-content: space-between }"
HOSTS = {
    "flex": (BARE_HEADER, FLEX, 1280),
    "flex at 320 px": (BARE_HEADER, FLEX, 320),
    "grid": (HEADER, "header { display: grid; grid-template-columns: 1fr auto }", 1280),
    "float": (HEADER, "header { overflow: hidden } #slot { float: right }", 1280),
    "absolute": (HEADER, "#slot { position: absolute; top: 0; right: 0 }", 1280),
    "dark page": (HEADER, "body { background: #111; color: #eee } a { color: inherit }", 1280),
    "dark header with the page's black text": (BARE_HEADER, FLEX + "header { background: navy }", 1280),
    "red header with white text": (BARE_HEADER, FLEX + "header { background: #d33; color: white }", 1280),
    "gradient": (HEADER, "header { background: linear-gradient(white, black) }", 1280),
    "right to left": (BARE_HEADER, FLEX + "html { direction: rtl }", 320),
    "WordPress": (WORDPRESS, THEME, 1280),
    "WordPress at 320 px": (WORDPRESS, THEME, 320),
}


def assert_in_window(locator, width, least):
    box = locator.bounding_box()
    assert box["width"] >= least and box["x"] >= 0 and box["x"] + box["width"] <= width, box


def assert_readable(tab):
    expect(titles(tab)).to_have_count(3)
    assert serious_violations(tab, WIDGET) == []
    assert contrast_of(tab, ".snippet", WIDGET) >= 4.5


@pytest.mark.parametrize(("frame", "css", "width"), HOSTS.values(), ids=HOSTS)
def test_it_fits_and_can_be_read(tab, embed, frame, css, width):
    css = css.read_text() if css is THEME else css
    tab.set_viewport_size({"width": width, "height": 800})
    embed('data-mode="dialog"', css=css, frame=frame)
    assert_in_window(tab.locator(".opener"), width, 80)
    tab.locator(".opener").click()
    assert_in_window(tab.get_by_role("combobox"), width, 100)

    embed('data-mode="inline"', css=css, frame=frame)
    box = tab.get_by_role("combobox")
    assert_in_window(box, width, 100)
    before = box.bounding_box()["width"]
    box.fill("quo")
    row = tab.get_by_role("option").last
    expect(row).to_be_in_viewport(ratio=0.99)
    assert row.bounding_box()["y"] > box.bounding_box()["y"]
    search(tab, "qoukka")
    assert_readable(tab)
    assert box.bounding_box()["width"] == pytest.approx(before, abs=1)
    assert tab.evaluate("document.documentElement.scrollWidth") <= width


def test_it_mirrors_in_a_page_that_runs_from_right_to_left_and_a_result_keeps_its_own_direction(tab, embed):
    embed('data-mode="inline"', css="html { direction: rtl }")
    search(tab, "tapir")
    expect(tab.locator(".hit")).to_have_css("direction", "ltr")
    assert tab.locator(".field .button").bounding_box()["x"] < tab.get_by_role("combobox").bounding_box()["x"]


LOOKS = {
    "dark theme": {"theme": "dark"},
    "navy": {"colors": {"background": "#001f3f"}},
    "yellow on navy": {"colors": {"background": "#001f3f", "text": "#fff", "accent": "#ffd400"}},
    "red": {"colors": {"background": "#b00020"}},
    "amber": {"colors": {"background": "#ffb000", "accent": "#ffd400"}},
    "white text alone": {"colors": {"text": "#fff"}},
    "a light dark theme": {"theme": "dark", "dark_colors": {"background": "#fdf6e3"}},
}


@pytest.mark.parametrize("look", LOOKS.values(), ids=LOOKS)
def test_a_profiles_colours_can_be_read_on_a_white_host_and_on_its_results_page(tab, server, embed, look):
    embed('data-mode="inline"', profiles={"default": look})
    search(tab, "qoukka")
    assert_readable(tab)
    link = titles(tab).first.evaluate("(link) => getComputedStyle(link).color")
    tab.goto(f"{server.url}/search?q=qoukka")
    assert serious_violations(tab) == [] and contrast_of(tab, ".hit-title") >= 4.5
    if look is LOOKS["yellow on navy"]:
        expect(titles(tab).first).to_have_css("color", link)
        assert contrast_of(tab, ".hit-title a") > 11


def test_colours_in_the_tag_may_have_any_notation(tab, embed):
    embed('data-mode="inline" data-background="navy" data-accent="no such colour"')
    search(tab, "qoukka")
    expect(tab.locator(".output")).to_have_css("background-color", "rgb(0, 0, 128)")
    assert_readable(tab)
