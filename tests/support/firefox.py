"""A stock Firefox. Playwright drives only a build of its own, so this one is driven by WebDriver."""

import contextlib
import shutil

from axe_playwright_python.sync_playwright import Axe
from selenium import webdriver
from selenium.common import WebDriverException
from selenium.webdriver.common.proxy import Proxy
from selenium.webdriver.support.wait import WebDriverWait

from tests.support.programs import conda_program
from tests.support.serving import refusing_url

PATIENCE_SECONDS = 30


@contextlib.contextmanager
def firefox():
    """All but loopback goes to a proxy that refuses."""
    options = webdriver.FirefoxOptions()
    path = shutil.which("firefox-esr") or shutil.which("firefox")
    assert path, "Put Firefox on the PATH; scripts/test installs it where it can."
    options.binary_location = path
    options.add_argument("-headless")
    options.set_preference("network.dns.disabled", True)
    with refusing_url() as url:
        options.proxy = Proxy(dict.fromkeys(("httpProxy", "sslProxy"), url.removeprefix("http://")))
        with webdriver.Firefox(options, webdriver.FirefoxService(conda_program("geckodriver"))) as driver:
            yield Tab(driver)


class Tab:
    """Selectors reach into the widget's shadow root."""

    def __init__(self, driver):
        self.driver, self.goto = driver, driver.get

    def until(self, condition):
        wait = WebDriverWait(self.driver, PATIENCE_SECONDS, 0.05, [WebDriverException])
        return wait.until(lambda _: condition())

    def all(self, selector):
        roots = "[document, ...[...document.querySelectorAll('siteseek-widget')].map((host) => host.shadowRoot)]"
        script = f"return {roots}.flatMap((root) => [...root.querySelectorAll(arguments[0])])"
        return self.driver.execute_script(script, selector)

    def one(self, selector, text=""):
        """Waits until it is shown."""
        return self.until(lambda: [each for each in self.all(selector) if each.is_displayed() and text in each.text])[0]

    def texts(self, selector):
        return [each.text for each in self.all(selector)]

    def violations(self, within):
        """The rules that axe finds broken, if they are serious or critical."""
        self.driver.execute_script(f"{Axe().axe_script}; window.axe ??= axe")
        found = self.driver.execute_script("return window.axe.run(arguments[0]).then((all) => all.violations)", within)
        return [each["id"] for each in found if each["impact"] in ("serious", "critical")]
