"""A real `siteseek up`, with its scrapyd, run from real Chromium."""

import contextlib
import re
import threading
import time

import pytest
import urllib3
from playwright.sync_api import expect

from catalog.history.insight import insight
from catalog.history.runs import recent_runs
from catalog.index.lease import Lease
from tests.support.admin import with_password
from tests.support.browser import serious_violations
from tests.support.installation import Installation
from tests.support.pages import prose
from tests.support.serving import serving
from tests.support.supervised import PATIENCE_SECONDS, Up, eventually
from tests.support.web import Response, WebSite, anchors, page


@pytest.fixture(scope="module")
def up(tmp_path_factory, module_engine):
    owner = Installation(tmp_path_factory.mktemp("up"), module_engine)
    with Up(owner) as up, contextlib.closing(WebSite()) as web:
        up.owner, up.web, up.cookies = owner, web, []
        kept = up.wait_for(r"Admin pages: .* is in (\S+)\)")[1]
        up.password = (owner.folder / kept).read_text().strip()
        assert up.password not in up.output
        yield up


@pytest.fixture
def tab(tab, up):
    """Logged in. A login is handed on to the next test, since the server takes only five in a minute."""
    tab.set_default_timeout(PATIENCE_SECONDS * 1000)
    tab.context.add_cookies(up.cookies)
    tab.goto(f"{up.url}/admin/")
    if "/login" in tab.url:
        tab.get_by_label("Password").fill(up.password)
        press(tab, "Log in")
        tab.wait_for_url(lambda url: "/login" not in url)
        up.cookies = tab.context.cookies()
    return tab


def press(tab, name):
    tab.get_by_role("button", name=name, exact=True).click()


def follow(tab, name):
    tab.get_by_role("link", name=name, exact=True).first.click()


def see(locator):
    expect(locator).to_be_visible(timeout=PATIENCE_SECONDS * 1000)


def state(tab, word):
    return tab.locator(".subhead .pill", has_text=word)


def search(tab, up, query):
    tab.goto(f"{up.url}/search?q={query}")
    return tab.locator(".hit-title a").all_inner_texts()


def test_from_the_first_login_to_a_rollback(tab, up):
    web, release = up.web, threading.Event()
    web.add(
        {
            "/leave": page("Ask for annual leave early." + anchors("/lost"), "Annual leave"),
            "/fees": page(prose(1), "Fees"),
        }
    )
    web["/"] = page("Welcome" + anchors("/leave", "/fees", "/slow"), "Home")
    web["/slow"] = lambda _: release.wait(PATIENCE_SECONDS) and page(prose(2), "Slow")

    tab.get_by_label("URL or folder").fill(web.url)
    tab.get_by_label("Name").fill("main")
    press(tab, "Add and crawl")
    see(tab.locator("#run tr", has_text="/fees"))
    see(state(tab, "Crawling"))
    assert serious_violations(tab) == []
    release.set()
    see(state(tab, "Published"))
    see(tab.locator("section", has_text="Latest errors").get_by_text("/lost"))
    assert tab.request.get(tab.url + "/log").text().strip() not in ("", "It has no log.")

    assert search(tab, up, "holiday") == []
    assert search(tab, up, "fees")[0] == "Fees"
    follow(tab, "Fees")
    tab.wait_for_url(f"{web.url}/fees")
    eventually(lambda: tab.goto(f"{up.url}/admin/insight/") and tab.get_by_role("link", name="/fees").count())
    follow(tab, "Synonym for holiday")
    tab.get_by_label("Also search for").fill("annual leave")
    press(tab, "Add the synonym")
    see(tab.get_by_text("The synonym is saved"))
    assert search(tab, up, "holiday") == ["Annual leave"]

    web["/leave"] = page("Nothing to read.", "Under construction")
    tab.goto(f"{up.url}/admin/sites/main/")
    press(tab, "Crawl now")
    see(state(tab, "Published"))
    assert search(tab, up, "construction") == ["Under construction"]
    tab.goto(f"{up.url}/admin/sites/main/generations")
    press(tab, "Roll back to this")
    see(tab.get_by_text("Visitors now search"))
    assert search(tab, up, "holiday") == ["Annual leave"]


def test_a_site_that_is_added_while_the_schedule_queues_it_is_watched(tab, up, new_web):
    (web := new_web()).add({"/": page("Welcome")})
    tab.get_by_label("URL or folder").fill(web.url)
    tab.get_by_label("Name").fill("raced")
    with Lease(up.owner.engine, "raced", "queueing of a crawl", part="queue"):
        tab.get_by_role("button", name="Add and crawl").click(no_wait_after=True)
        eventually(lambda: "raced" in up.owner.config.sites)
        time.sleep(1)  # for the form to come up against the lease
    see(state(tab, "Published"))
    assert len(recent_runs(up.owner.engine, "raced")) == 1
    up.owner.site(web, "raced")


def test_a_held_crawl_is_published_anyway_and_a_later_one_is_forced(tab, up, new_web):
    (web := new_web()).add({f"/p{n}": page(prose(n)) for n in range(40)})
    up.owner.site(web, "shrinking", schedule="never")
    up.owner.crawl(name="shrinking")
    for number in range(20, 40):
        del web[f"/p{number}"]
    assert up.owner.crawl(name="shrinking")["state"] == "held"
    tab.reload()
    see(tab.get_by_text("shrinking: The last crawl was held"))
    assert serious_violations(tab) == [] and "--force" not in tab.content()
    follow(tab, "Review it")
    press(tab, "Publish anyway")
    follow(tab, "Sites")
    expect(tab.locator("tr", has_text="shrinking").locator(".pill")).to_have_text("Published")

    for number in range(2, 20):
        del web[f"/p{number}"]
    follow(tab, "shrinking")
    tab.locator("summary", has_text="Force a crawl").click()
    press(tab, "Force a crawl")
    see(state(tab, "Published"))
    assert len(up.owner.urls("shrinking")) == 3


def test_a_missing_logo_and_a_dead_feed_are_marked_in_the_form(tab, up, web):
    tab.goto(f"{up.url}/admin/profiles/default")
    tab.locator("#field-logo").fill("missing.png")
    tab.locator("#field-news").fill(f"{web.url}/rss")
    press(tab, "Save")
    expect(tab.locator(".error")).to_contain_text(["No such file", "answered 404"])
    expect(tab.locator("#field-logo")).to_be_focused()
    assert not up.owner.config.web.profiles


def test_the_pages_open_without_their_slash_behind_a_proxy_that_drops_the_port(tab, siteseek, web):
    def forward(seen):
        address = server.url + seen.path.removeprefix("/find")
        reply = urllib3.request("GET", address, headers={"Host": "127.0.0.1"}, redirect=False)
        return Response(reply.data, reply.status, dict(reply.headers))

    web.fallback = forward
    with serving(with_password(siteseek)) as server:
        siteseek.tables["web"] = {"public_url": f"{web.url}/find"}
        siteseek.save()
        assert tab.request.get(f"{web.url}/find/admin", max_redirects=0).headers["location"] == "/find/admin/"
        tab.goto(f"{web.url}/find/admin")
        see(tab.get_by_label("Password"))
        assert tab.url == f"{web.url}/find/admin/login"


def test_a_crawl_is_stopped(tab, up, new_web):
    endless = new_web()
    endless.fallback = lambda seen: page(prose(seen.path) + anchors(f"/{len(endless.seen)}"))
    up.owner.site(endless, "endless", delay=0.2, schedule="never")
    tab.goto(f"{up.url}/admin/sites/endless/")
    press(tab, "Crawl now")
    see(tab.locator("#run tbody tr").first)
    press(tab, "Stop the crawl")
    see(tab.get_by_text("It was stopped").first)


@pytest.fixture(scope="module")
def shown(up):
    """A crawled site with a broken link."""
    with contextlib.closing(WebSite()) as web:
        web.add({"/quokka": page("The quokka smiles." + anchors("/lost"), "Quokka")})
        up.owner.site(web, "shown", schedule="never")
        up.owner.crawl(name="shown")
        yield web


def test_the_widget_reports_a_click_from_another_origin(tab, up, shown, new_web):
    host = new_web()
    up.owner.tables["web"] = {"allowed_origins": [host.url]}
    up.owner.save()
    tab.goto(f"{up.url}/admin/profiles/default")
    see(tab.locator(".preview").get_by_role("combobox"))
    host["/"] = page(tab.locator("#snippet").inner_text())
    tab.goto(host.url)
    tab.get_by_role("combobox").fill("smiles")
    tab.keyboard.press("Enter")
    follow(tab, "Quokka")
    tab.wait_for_url(f"{shown.url}/quokka")
    engine = up.owner.engine
    assert eventually(lambda: insight(engine, 1, query="smiles").clicked_pages) == [(f"{shown.url}/quokka", 1)]


def test_every_page_is_accessible_and_fits_a_phone(tab, up, shown):
    for query in ("quokka", "zzzzzz"):
        search(tab, up, query)
    eventually(lambda: tab.goto(f"{up.url}/admin/insight/") and tab.get_by_text("zzzzzz").count())
    site = [f"sites/shown/{part}" for part in ("", "generations", "report", "rules", "tuning", "settings", "remove")]
    others = ["", "insight/", "insight/query?q=quokka", f"why?url={shown.url}/quokka", "profiles/", "profiles/default"]
    others += ["import", "discovery", "settings/web", "settings/insight", "password", "sites/none/"]

    def check():
        for width, scheme in ((1280, "light"), (390, "dark")):
            tab.set_viewport_size({"width": width, "height": 800})
            tab.emulate_media(color_scheme=scheme)
            assert serious_violations(tab) == [], (tab.url, width)
            assert tab.evaluate("document.documentElement.scrollWidth") <= width, tab.url

    for address in site + others:
        tab.goto(f"{up.url}/admin/{address}")
        check()
    for address in ("", "generations"):
        tab.goto(f"{up.url}/admin/sites/shown/{address}")
        tab.locator("tbody a, .card-head a").first.click()
        tab.wait_for_url(re.compile("/(runs|generations)/"))
        check()
    tab.goto(f"{up.url}/admin/sites/shown/rules")
    tab.get_by_label("Deny").fill("quokka")
    press(tab, "Test")
    see(tab.locator("#effect"))
    check()
    press(tab, "Log out")
    see(tab.get_by_label("Password"))
    check()
