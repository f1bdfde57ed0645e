"""Real Chromium, from SITESEEK_CHROMIUM or the PATH, which talks to nothing but the test's own servers."""

import contextlib
import os
import shutil

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import sync_playwright

from crawlers.browser.launching import LEAN

QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
]


@contextlib.contextmanager
def chromium():
    """Playwright's own build is used when there is no other. It runs an event loop in this thread until it ends."""
    names = (os.environ.get("SITESEEK_CHROMIUM") or "chromium", "chromium-browser", "google-chrome")
    with sync_playwright() as playwright:
        path = next(filter(None, map(shutil.which, names)), None)
        yield playwright.chromium.launch(executable_path=path, args=[*QUIET, LEAN])


def watch_problems(tab):
    """A list that fills with the tab's script errors, policy violations and alerts."""
    problems = []
    tab.on("pageerror", lambda error: problems.append(str(error)))
    tab.on("console", lambda message: "Content Security" in message.text and problems.append(message.text))
    tab.on("dialog", lambda dialog: (problems.append(f"alert: {dialog.message}"), dialog.dismiss()))
    return problems


def serious_violations(tab, within=None):
    """What axe rates serious or critical in the page as it is now, or in the elements that a selector names."""
    found = Axe().run(tab, within).response["violations"]
    return [
        (violation["id"], [(node["target"], node["failureSummary"]) for node in violation["nodes"]])
        for violation in found
        if violation["impact"] in ("serious", "critical")
    ]


def contrast_of(tab, selector, within=None):
    """The lowest contrast that axe measures among the matching elements. It fails if axe can measure none."""
    options = {"runOnly": ["color-contrast"], "resultTypes": ["passes", "violations"]}
    found = Axe().run(tab, {"fromShadowDom": [within, selector]} if within else selector, options).response
    nodes = [node for rule in found["passes"] + found["violations"] for node in rule["nodes"]]
    return min(check["data"]["contrastRatio"] for node in nodes for check in node["any"])
