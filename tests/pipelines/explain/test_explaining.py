import csv
import io

import pytest

from pipelines.explain.report import inert
from tests.support.installation import Installation
from tests.support.web import Response, WebSite, anchors, file, moved, page


@pytest.fixture(scope="module")
def crawled(module_engine, tmp_path_factory):
    web, siteseek = WebSite(), Installation(tmp_path_factory.mktemp("explaining"), module_engine)
    menu = "<div class=menu><p>Open daily from nine to five</p></div>"
    web.add({f"/{tree}": f"{menu}<p>The {tree} grows here.</p>" for tree in ("alder", "birch", "cedar", "elm", "fig")})
    targets = (
        "/copy-of-alder",
        "/old/x",
        "/private/x",
        "/hidden",
        "/lost",
        "/down",
        "/hop",
        "/dead-end",
        "/files/a.zip",
    )
    web["/fig"] = page(f"{menu}<p>Figs</p>" + anchors(*targets, "/cut.pdf") + '<a rel=nofollow href="/paid">ad</a>')
    web["/robots.txt"] = file("# rules\nUser-agent: *\nDisallow: /private/\nSitemap: /map.xml")
    web["/copy-of-alder"], web["/down"] = web["/alder"], Response(status=500)
    web["/hidden"] = page("shy", head='<meta name="robots" content="noindex">')
    web["/hop"], web["/skip"], web["/dead-end"] = moved("/skip"), moved("/alder"), moved("/lost")
    web["/cut.pdf"] = file(b"%PDF-1.4\n1 0 obj", "application/pdf")
    siteseek.site(web, deny="/old/")
    siteseek.crawl()
    yield siteseek, web
    web.close()


@pytest.mark.parametrize(
    ("path", "outcome", "detail"),
    [
        ("/alder", "indexed", "in the live index"),
        ("/alder?utm_source=x#top", "indexed", "Results show it as"),
        ("/copy-of-alder", "duplicate", "exact copy"),
        ("/old/x", "excluded", "deny[0]: '/old/'"),
        ("/private/x", "robots", 'Line 3 of {url}/robots.txt disallows it: "Disallow: /private/"'),
        ("/private/never-seen", "robots", "Line 3"),
        ("/hidden", "noindex", "robots meta tag"),
        ("/lost", "gone", "404"),
        ("/down", "error", "500"),
        ("/hop", "redirect", "{url}/skip → {url}/alder"),
        ("/files/a.zip", "excluded", "an archive"),
        ("/cut.pdf", "unreadable", ""),
        ("/paid", "excluded", "nofollow"),
        ("/unlinked", "unseen", "no crawled page or sitemap links to it"),
    ],
)
def test_why(crawled, path, outcome, detail):
    siteseek, web = crawled
    answer = siteseek.why(web.url + path)
    assert (answer.site, answer.outcome) == ("main", outcome)
    assert detail.format(url=web.url) in answer.detail


def test_why_with_no_scheme_or_the_wrong_one(crawled):
    siteseek, web = crawled
    assert siteseek.why(web.url.removeprefix("http://") + "/alder").outcome == "indexed"
    assert siteseek.why("~no-such-user/x").outcome == "excluded"
    assert siteseek.why(web.url.replace("http:", "https:") + "/alder").target == web.url + "/alder"


def test_why_on_the_command_line(crawled):
    siteseek, web = crawled
    answer = siteseek.json("why", web.url + "/birch")
    assert (answer["linked_from"], answer["status"]) == ([web.url + "/"], 200)
    assert (answer["kept"], answer["dropped"]) == (["The birch grows here."], ["Open daily from nine to five"])
    assert siteseek.json("why", web.url + "/copy-of-alder")["target"] == web.url + "/alder"
    assert "No site starts on that host" in siteseek.run("why", "https://elsewhere.example/").stdout


def test_the_report_in_each_form(crawled):
    siteseek, web = crawled
    (report,) = siteseek.json("report")

    def section(name):
        return {item["url"].removeprefix(web.url): item for item in report[name]}

    assert section("broken").keys() == {"/lost", "/down", "/dead-end", "/map.xml"}
    assert section("broken")["/down"]["linked_from"] == [web.url + "/fig"]
    assert section("redirects")["/hop"]["detail"].count("→") == 2
    assert section("skipped").keys() == {"/files/a.zip", "/cut.pdf"}
    rows = list(csv.DictReader(io.StringIO(siteseek.run("report", "--csv").stdout)))
    assert {row["url"] for row in rows if row["section"] == "broken"} == {item["url"] for item in report["broken"]}
    assert "Broken links (4)" in siteseek.run("report", "main").stdout


@pytest.mark.parametrize("cell", ["=1+1", "\t+cmd", "-2", "@SUM(A1)", "\r=1", "https://a.example/;=1+1"])
def test_no_cell_is_a_formula(cell):
    assert not any(part.lstrip().startswith(tuple("=+-@")) for part in inert(cell).split(";"))
