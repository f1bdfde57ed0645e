"""The widget's main jobs once more, in Firefox."""

import pytest
from selenium.webdriver import ActionChains, Keys

from tests.support.firefox import firefox
from tests.support.serving import token
from tests.support.web import file
from tests.webui.visitor.test_widget_in_any_page import HOSTS, LOOKS, WIDGET

pytestmark = pytest.mark.slow

TITLES = ".hit-title a"


@pytest.fixture(scope="module")
def tab():
    with firefox() as tab:
        yield tab


def search(tab, query, found):
    tab.one("input").send_keys(query, Keys.ENTER)
    tab.until(lambda: len(tab.all(TITLES)) == found)


def test_the_box_suggests_and_leads_to_the_results_page(tab, server, embed):
    embed('data-site="zoo"')
    tab.one("input").send_keys("enclo")
    tab.one("[role=option]", "enclosure").click()
    tab.until(lambda: tab.driver.current_url.startswith(f"{server.url}/search?q=enclosure") and tab.all(TITLES))


def test_inline_results_grow_and_are_there_after_back(tab, embed, zoo_web):
    embed('data-mode="inline"', origins=["*"])
    search(tab, "enclosrue", 10)
    tab.one("button", "More results").click()
    tab.until(lambda: len(tab.all(TITLES)) == 20)
    tab.all(TITLES)[17].click()
    tab.until(lambda: tab.driver.current_url.startswith(f"{zoo_web.url}/pens/"))
    tab.driver.back()
    tab.until(lambda: len(tab.all(TITLES)) == 20)


def test_the_dialog_works_by_keyboard(tab, embed, zoo_web):
    embed('data-mode="dialog"')
    tab.one(".opener")
    ActionChains(tab.driver).key_down(Keys.CONTROL).send_keys("k").key_up(Keys.CONTROL).send_keys(
        "wombat", Keys.ENTER
    ).perform()
    tab.one(TITLES, "Burrows")
    ActionChains(tab.driver).send_keys(Keys.DOWN, Keys.ENTER).perform()
    tab.until(lambda: tab.driver.current_url.startswith(f"{zoo_web.url}/animals/burrows.html"))


def test_a_members_token_reaches_the_results_page(tab, server, embed, web):
    web["/token"] = file(token("staff"))
    embed('data-mode="inline" data-token-url="/token"')
    search(tab, "wolverine", 1)
    tab.one("button", "Open the search page").click()
    tab.until(lambda: tab.driver.current_url.startswith(server.url) and tab.texts(TITLES) == ["Wolverine pay"])
    tab.driver.delete_all_cookies()


@pytest.mark.parametrize(
    ("host", "look"), [("flex", "yellow on navy"), ("float", "dark theme"), ("dark page", ""), ("right to left", "")]
)
def test_it_fits_and_can_be_read(tab, embed, host, look):
    frame, css, _ = HOSTS[host]
    embed('data-mode="inline"', css=css, frame=frame, profiles={"default": LOOKS.get(look, {})})
    search(tab, "qoukka", 3)
    assert tab.one("input").rect["width"] >= 100
    assert tab.violations(WIDGET) == []
