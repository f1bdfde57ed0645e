"""On a site that was really crawled: once whole, and once after it had lost most of its pages."""

import contextlib
import csv

import pytest

from catalog.index.generations import generations_of
from catalog.index.lease import Lease
from tests.support.admin import logged_in, text_of
from tests.support.installation import Installation
from tests.support.pages import prose
from tests.support.serving import entry, publish
from tests.support.web import WebSite, anchors, page

SITE = "/admin/sites/main"
MARKUP = "&lt;img src=x onerror=alert(1)&gt;"


@pytest.fixture(scope="module")
def crawled(tmp_path_factory, module_engine):
    owner = Installation(tmp_path_factory.mktemp("crawled"), module_engine)
    with contextlib.closing(WebSite()) as web:
        pages = {
            f"/p{n}": page(f"<p>{prose(n)}</p><footer>Footer of every page</footer>", f"Page {n}") for n in range(20)
        }
        web.add(pages | {"/odd": page(MARKUP + anchors("/broken", "/secret/plan", "/p1?view=print"), MARKUP)})
        web["/p1?view=print"] = page(prose("print"))
        owner.site(web, deny=["/secret/"])
        assert owner.crawl()["state"] == "published"
        for number in range(10, 20):
            del web[f"/p{number}"]
        web["/p0"] = page(prose("new"))
        assert owner.crawl()["state"] == "held"
        owner.web, owner.admin = web, logged_in(owner)
        yield owner


def test_the_library_and_the_history_show_the_runs(crawled):
    assert "main" in (row := text_of(crawled.admin.get("/admin/"), "tbody")) and "23 Held" in row
    history = crawled.admin.get(f"{SITE}/")
    assert "The last crawl was held" in text_of(history) and "--force" not in history.text
    assert text_of(history, "tbody .pill") == "Held Published"
    assert "published, 24 fetched, 1 errors" in text_of(history, "svg title")


def test_a_held_generation_is_compared_published_and_rolled_back(crawled):
    admin, held = crawled.admin, generations_of(crawled.engine, "main")[0]
    changes = admin.get(f"{SITE}/generations/{held.index}")
    host = crawled.web.url.removeprefix("http://")
    assert text_of(changes, "section:nth-of-type(1) li").split() == [f"{host}/p{n}" for n in range(10, 20)]
    assert f"{host}/p0" in text_of(changes, "section:nth-of-type(2) li").split()
    listed = admin.press(changes, "Publish anyway")
    assert len(crawled.urls()) == 13
    assert "13 Published" in text_of(admin.get("/admin/"), "tbody")
    for _ in range(2):  # a double click
        admin.press(listed, "Roll back to this")
        assert len(crawled.urls()) == 23
    assert text_of(admin.get(f"{SITE}/"), ".concern strong") == "The site is rolled back"


def test_an_action_on_a_busy_site_says_so_and_changes_nothing(crawled):
    with Lease(crawled.engine, "main", "reindex"):
        refused = crawled.admin.press(f"{SITE}/remove", "Remove the site and its data")
    assert "main is busy" in text_of(refused, ".note.bad") and refused.request.path == f"{SITE}/remove"
    assert "main" in crawled.config.sites and crawled.urls()


def test_the_inspector_shows_kept_and_dropped_text_as_text(crawled):
    def inspect(path):
        return crawled.admin.get(f"/admin/why?url={crawled.web.url}{path}")

    assert text_of(inspect("/p3"), "[aria-label='Text kept']") == prose(3)
    assert text_of(inspect("/p3"), "[aria-label^='Dropped']") == "Footer of every page"
    assert "deny[0]" in text_of(inspect("/secret/plan"), ".pairs")
    assert "<img src=x" in text_of(inspect("/odd"), "h2") and "<img src=x" not in inspect("/odd").text
    assert 'href="javascript' not in crawled.admin.get("/admin/why?url=javascript://%0aalert(1)").text


@pytest.mark.parametrize("url", ["http://[", "x" * 3000, "~nobody-here/a", "\0", "http://a:b/", "/"])
def test_the_inspector_answers_whatever_is_typed(crawled, url):
    assert crawled.admin.client.get("/admin/why", query_string={"url": url}).status_code == 200


def test_the_report_and_its_spreadsheet(crawled):
    assert "/broken" in text_of(crawled.admin.get(f"{SITE}/report"), "tbody")
    rows = csv.DictReader(crawled.admin.get(f"{SITE}/report.csv").data.decode("utf-8-sig").splitlines())
    assert (f"{crawled.web.url}/broken", f"{crawled.web.url}/odd") in {(row["url"], row["linked_from"]) for row in rows}


def test_the_tester_shows_what_rules_would_do_and_saves_nothing(crawled):
    before, asked = crawled.path.read_bytes(), len(crawled.web.seen)
    tested = crawled.admin.press(f"{SITE}/rules", "Test", {"deny": "/p[23]$", "same_page": r"/p(?<n>\d+)"})
    host = crawled.web.url.removeprefix("http://")
    lists = [text_of(tested, f"section:nth-of-type({n}) .url").replace(host, "") for n in (1, 2, 3)]
    assert lists == ["/p2 /p3", "/secret/plan", "/p1 /p1?view=print"]
    assert crawled.path.read_bytes() == before and len(crawled.web.seen) == asked
    assert "regular expression" in text_of(crawled.admin.press(tested, "Test", {"allow": "("}), ".error")
    crawled.admin.press(tested, "Save")
    assert crawled.config.sites["main"].deny == ["/p[23]$"]
    crawled.path.write_bytes(before)


@pytest.mark.parametrize("address", ["/admin/sites/*/", f"{SITE}/runs/none", f"{SITE}/generations/_all"])
def test_only_known_names_reach_the_engine(crawled, address):
    assert crawled.admin.get(address).status_code == 404


def test_a_site_is_added_without_scrapyd_and_the_owner_is_told(admin, siteseek, web):
    added = admin.press("/admin/", "Add and crawl", {"start": f" {web.url} ", "name": "Docs"})
    assert "its crawl has not begun" in text_of(added) and siteseek.config.sites["docs"].start == [web.url]
    assert "a start of docs already" in text_of(admin.press("/admin/", "Add and crawl", {"start": web.url + "/"}))
    for typed, field in (({"start": "example.org"}, "start"), ({"start": web.url + "/a/", "name": "a b"}, "name")):
        assert text_of(admin.press("/admin/", "Add and crawl", typed), f"#{field}-error")
    assert list(siteseek.config.sites) == ["docs"]


def test_a_mistyped_url_is_not_taken_for_a_folder(admin, siteseek):
    for typed in ("https:/example.org/", "http//example.org", "intranet", "/no/such/folder", "x" * 300):
        assert "neither a folder" in text_of(admin.press("/admin/", "Add and crawl", {"start": typed}), "#start-error")
    (siteseek.folder / "files").mkdir()
    admin.press("/admin/", "Add and crawl", {"start": "files"})
    assert list(siteseek.config.sites) == ["files"]


def test_removing_a_site_deletes_its_data(admin, siteseek):
    siteseek.site("https://example.org/")
    publish(siteseek.engine, "main", [entry("https://example.org/", "Home", "Welcome")])
    admin.press(f"{SITE}/remove", "Remove the site and its data")
    assert not siteseek.config.sites and not generations_of(siteseek.engine, "main")


def test_a_large_library_is_paged_and_can_be_searched(admin, siteseek):
    siteseek.tables["sites"] = {f"s{n}": {"start": f"https://host{n}.example/"} for n in range(120)}
    siteseek.save()
    assert text_of(admin.get("/admin/?page=3"), "a.strong").split() == [f"s{n}" for n in range(100, 120)]
    assert text_of(admin.get("/admin/?find=HOST77."), "a.strong") == "s77"
