"""Where Chromium is."""

import os
import shutil
from pathlib import Path

from platformdirs import user_cache_path

from sites.errors import ConfigError
from sites.site import Site

VARIABLE = "SITESEEK_CHROMIUM"
INSTALL = "Install the package chromium, or run `playwright install chromium`."
MISSING = f"There is no Chromium. {INSTALL}"

_PROGRAMS = (
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
)
_PLAYWRIGHT_BUILDS = ("chromium_headless_shell-*/*/*headless?shell", "chromium-*/*/chrome")


def find_chromium(site: Site) -> str | None:
    """The site's setting, the environment variable, the PATH, then the newest that Playwright has installed.

    Raises ConfigError if one of the first two names no program: another browser is not used in its place.
    """
    for source, named in (("chromium", site.chromium), (VARIABLE, os.environ.get(VARIABLE))):
        if named:
            if path := shutil.which(named):
                return str(path)
            raise ConfigError(f"{source} names {named}, which is not a program. Correct it, or install Chromium there.")
    folder = Path(os.environ.get("PLAYWRIGHT_BROWSERS_PATH") or user_cache_path("ms-playwright"))
    builds = (str(path) for pattern in _PLAYWRIGHT_BUILDS for path in sorted(folder.glob(pattern), reverse=True))
    return next(filter(None, map(shutil.which, (*_PROGRAMS, *builds))), None)
