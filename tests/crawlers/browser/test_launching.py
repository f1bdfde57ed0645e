"""Chromium is started with no more than a crawl needs."""

import re

from crawlers.browser.launching import LEAN


def test_a_tab_loads_no_page_of_the_browsers_own(browser):
    tab = browser.new_page()
    targets = browser.new_browser_cdp_session().send("Target.getTargets", {"filter": [{}]})["targetInfos"]
    assert {target["url"] for target in targets} == {tab.url}


def test_what_playwright_turns_off_stays_off(browser):
    command = browser.new_browser_cdp_session().send("SystemInfo.getInfo")["commandLine"].split()
    playwrights, *_, heeded = (each for each in command if each.startswith("--disable-features="))
    assert heeded == LEAN and set(re.split("[=,]", playwrights)) < set(re.split("[=,]", LEAN))
