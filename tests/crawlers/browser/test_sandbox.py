"""Chromium runs pages in its sandbox, or not at all."""

import os
import shutil
import sys
import tempfile
from pathlib import Path

import psutil
import pytest

from crawlers.browser import try_browser
from crawlers.browser.finding import find_chromium
from sites.site import Site
from tests.support.web import file, page

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="these are Linux's means of confinement")

NO_NAMESPACES = "--disable-namespace-sandbox --disable-setuid-sandbox"  # as in a container that forbids both
APP = page("<div id=app></div><script>fetch('/data').then(r => r.text()).then(text => app.append(text))</script>")


@pytest.fixture
def chromium_with():
    """Makes a script that adds switches, where an unprivileged user can start it."""
    folder = Path(tempfile.mkdtemp())
    folder.chmod(0o755)

    def make(switches, mode=0o755):
        script = folder / "chromium"
        script.write_text(f'#!/bin/sh\nexec {find_chromium(Site(start="/"))} {switches} "$@"\n')
        script.chmod(mode)
        return str(script)

    yield make
    shutil.rmtree(folder)


def confinement(pid):
    status = dict(line.split(":", 1) for line in Path(f"/proc/{pid}/status").read_text().splitlines())
    return {
        "user": int(status["Uid"].split()[0]),
        "levels": len(status["NSpid"].split()),
        "filters": int(status["Seccomp_filters"]),
    }


def test_the_kernel_confines_the_process_that_runs_a_page(siteseek, web):
    renderers, others = [], []

    def data(_):
        for process in psutil.Process().children(recursive=True):
            try:
                command = " ".join(process.cmdline())
                if "--user-data-dir" in command:
                    (renderers if "--type=renderer" in command else others).append(confinement(process.pid))
            except (psutil.Error, OSError):
                continue
        return file("quokka")

    web |= {"/": APP, "/data": data}
    siteseek.site(web)
    siteseek.crawl()
    own = confinement(os.getpid())
    assert siteseek.find("quokka", web) == ["/"]
    assert renderers and all(each["levels"] > own["levels"] for each in renderers)
    assert any(each["filters"] > own["filters"] for each in renderers)  # a spare one may still be starting
    assert others and all(each["user"] != 0 for each in renderers + others)


def test_without_a_sandbox_nothing_runs_and_nothing_is_lost(siteseek, web, chromium_with):
    web |= {"/": page("Plenty to read. " * 20 + '<a href="/app">App</a>'), "/app": APP, "/data": file("quokka")}
    siteseek.site(web, chromium=chromium_with(NO_NAMESPACES), chromium_sandbox=False)
    siteseek.crawl()
    assert siteseek.find("quokka", web) == ["/app"]

    web.seen.clear()
    siteseek.site(web, chromium=chromium_with(NO_NAMESPACES), keep_failed_days=1e-6)
    for _ in range(2):
        assert "sandbox is not available" in " ".join(siteseek.crawl()["notes"])
    assert "/data" not in web.paths() and siteseek.find("quokka", web) == ["/app"]
    assert "chromium_sandbox = false" in siteseek.why(web.url + "/app").detail


def test_a_trial_tells_a_sandbox_from_a_script_that_turns_it_off(chromium_with):
    works, detail = try_browser(Site(start="/"))
    assert works and "in its sandbox" in detail
    works, detail = try_browser(Site(start="/", chromium=chromium_with("--no-sandbox")))
    assert not works and "adds --no-sandbox" in detail


@pytest.mark.skipif(os.geteuid() != 0, reason="only root changes users")
def test_a_browser_that_only_root_can_start_is_not_started(chromium_with):
    works, detail = try_browser(Site(start="/", chromium=chromium_with("", 0o700)))
    assert not works and 'runs as "nobody", who cannot start' in detail
