"""How Chromium is started: in its sandbox, never as root, with no network and no secrets."""

import asyncio
import functools
import hashlib
import os
import re
import shlex
import sys
from pathlib import Path
from typing import Any

from playwright.async_api import Browser, async_playwright

from catalog.engine.local.account import UNPRIVILEGED, process_options
from crawlers.browser.finding import INSTALL
from sites.drafts import write_whole
from sites.errors import SiteseekError
from sites.locations import cache_folder, make_passable

START_SECONDS = 60
NO_SANDBOX = (
    "Chromium's sandbox is not available here, and pages are not run without it. Let this system or container create "
    "user namespaces (docs/javascript.md), or set chromium_sandbox = false for a site whose scripts you trust."
)

# No name resolves, not even an address, and the proxy for everything does not exist. WebRTC would go around both.
_OFFLINE = [
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--proxy-server=http://nowhere.invalid",
    "--proxy-bypass-list=<-loopback>",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--blink-settings=imagesEnabled=false",
    "--disable-remote-fonts",
    "--js-flags=--max-old-space-size=1024",
]
# Even without a screen, each window loads the address bar's two popups, which cost three times what its page does.
# Chromium heeds only the last such switch, so this one also names what Playwright turns off.
LEAN = (
    "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,"
    "AimEnabled,AvoidCorsURLLoaderRestartOnRedirect,AvoidUnnecessaryBeforeUnloadCheckSync,DestroyProfileOnBrowserClose,"
    "HttpsFirstBalancedModeAutoEnable,HttpsUpgrades,LensOverlay,MediaRouter,NetworkTimeServiceQuerying,"
    "OptimizationHints,PaintHolding,PreconnectToSearch,SuppressFullscreenFromUnfocusedView,TcpPortRandomizationWin,"
    "ThirdPartyStoragePartitioning,msEdgeUpdateLaunchServicesPreferredVersion,msForceBrowserSignIn"
)
# The rest of the environment holds the secrets.
_ENVIRONMENT = ("PATH", "HOME", "TMPDIR", "TZ", "LANG", "LC_", "LD_", "XDG_", "FONTCONFIG_", "SNAP")
# Playwright cannot start a program as another user. It starts this in Chromium's place, with a profile of root's.
_STEP_DOWN = """
import os, sys
user, group, *command = int(sys.argv[1]), int(sys.argv[2]), *sys.argv[3:]
home = next(each.partition("=")[2] for each in command if each.startswith("--user-data-dir="))
try:
    os.chown(home, user, group); os.setgroups([]); os.setgid(group); os.setuid(user); os.chdir(home)
    os.execve(command[0], command, {k: v for k, v in os.environ.items() if k[:4] != "XDG_"} | {"HOME": home})
except OSError as error:
    sys.exit(f"unprivileged: {error.strerror}")
"""


def launch_options(program: str, *, sandbox: bool) -> dict[str, Any]:
    return {
        "executable_path": _as_unprivileged(program) if os.geteuid() == 0 else program,
        "args": [*_OFFLINE, LEAN],
        "env": {name: value for name, value in os.environ.items() if name.startswith(_ENVIRONMENT)},
        "timeout": 1000 * START_SECONDS,
        "chromium_sandbox": sandbox,
    }


def _as_unprivileged(program: str) -> Path:
    """The script is in the cache, since the temporary folder often may not hold programs."""
    account = process_options()
    command = [sys.executable, "-IS", "-c", _STEP_DOWN, account["user"], account["group"], Path(program).absolute()]
    script = os.fsencode(f'#!/bin/sh\nexec {shlex.join(map(str, command))} "$@"\n')
    make_passable(folder := cache_folder())
    write_whole(path := folder / f"chromium-{hashlib.sha256(script).hexdigest()[:12]}", [script], 0o700)
    return path


async def confirm_sandbox(browser: Browser) -> None:
    """The program is often a script that adds switches of its own, and many images add this one."""
    session = await browser.new_browser_cdp_session()
    command = (await asyncio.wait_for(session.send("SystemInfo.getInfo"), START_SECONDS))["commandLine"]
    if re.search(r"(^|\s)--?no-sandbox\b", command):
        raise SiteseekError(
            "The script that starts Chromium adds --no-sandbox, and pages are not run without the sandbox. Take that "
            "out (see /etc/chromium.d), or set chromium_sandbox = false for a site whose scripts you trust."
        )


def failure_to_start(program: str, error: Exception) -> str:
    """Playwright's message holds the command line, and what the browser printed."""
    if isinstance(error, SiteseekError):
        return str(error)
    if refused := re.search(r"\[err\] unprivileged: (.*)", text := str(error)):
        return (
            f'Under root Chromium runs as "{UNPRIVILEGED}", who cannot start {program}: {refused[1]}. Install the '
            "package chromium, let that user enter the temporary folder, or run Siteseek as an ordinary user."
        )
    if re.search(r"sandboxing failed|\[err\].*(sandbox|namespace)", text, re.IGNORECASE):
        return NO_SANDBOX
    cause = text.partition("\n")[0][:300] or type(error).__name__
    return f"{program} did not start ({cause}). {INSTALL}"


@functools.cache
def try_launch(program: str, *, sandbox: bool) -> str:
    """Start it as a crawl does, and close it. Returns why it could not, or nothing."""

    async def attempt() -> None:
        async with async_playwright() as playwright:
            browser = await playwright.chromium.launch(**launch_options(program, sandbox=sandbox))
            if sandbox:
                await confirm_sandbox(browser)

    try:
        asyncio.run(attempt())
    except Exception as error:  # when its driver dies, Playwright raises a plain Exception
        return failure_to_start(program, error)
    return ""
