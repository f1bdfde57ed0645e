"""Run a page's JavaScript in Chromium. Importing this package does not import Playwright."""

from crawlers.browser.finding import MISSING, find_chromium
from sites.site import Site


def try_browser(site: Site) -> tuple[bool, str]:
    """Whether the site's pages can be rendered here, and what to tell the owner."""
    if not (program := find_chromium(site)):
        return False, MISSING
    from crawlers.browser.launching import try_launch

    if problem := try_launch(program, sandbox=site.chromium_sandbox):
        return False, problem
    return True, f"Chromium is {program}. It runs {'in' if site.chromium_sandbox else 'without'} its sandbox."
