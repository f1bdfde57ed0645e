"""From the crawl to every reply that a visitor can get."""

import pytest

from catalog.engine import indices, reads
from catalog.history.news import Feed, NewsItem, save_feed
from catalog.index.generations import live_generation
from tests.conftest import scratch_engine
from tests.support.installation import Installation
from tests.support.pages import prose
from tests.support.serving import SECRET, bearer
from tests.support.supervised import Up, eventually
from tests.support.web import WebSite, file, page
from tests.webui.api.test_assistants import call
from webui import create_app
from webui.api import assistants
from webui.serving.service import Service

pytestmark = pytest.mark.slow

ACCESS = {"/hr/": ["hr"]}


def meta(roles):
    return f'<meta name="siteseek-roles" content="{roles}">'


def intranet(web):
    links = '<p>Read <a href="/a.html">wolverine menu</a> and <a href="/notes.txt">wolverine cull</a> first.</p>'
    links += '<nav><a href="/6.html">wolverine den</a></nav>'
    web.add(
        {
            "/a.html": page("<h1>Tapir</h1><p>The tapir eats leaves.</p>", "Tapir"),
            "/notes.txt": file("Notes on the okapi."),
            "/hr/pay.html": page(f"<h1>Wolverine salaries</h1>{links}", "Wolverine salaries"),
            "/b.html": page('<h1>Mongoose merger</h1>See <a href="/7.html">mongoose bid</a> too.', "Mongoose"),
            **{f"/{n}.html": page(prose(n), f"Page {n}") for n in range(8)},
        }
    )


class Visitors:
    def __init__(self, owner, web):
        self.owner, self.web, self.client = owner, web, create_app(owner.path).test_client()

    def get(self, path, *roles, **params):
        return self.client.get(path, query_string=params, headers=bearer(*roles) if roles else {})

    def find(self, query, *roles):
        hits = self.get("/api/search", *roles, q=query, as_typed="true", size=50).json["hits"]
        return {hit["url"].removeprefix(self.web.url) for hit in hits}

    def traces(self, word, *roles):
        """Where it shows, or makes a difference."""
        slip, found = word[:-2] + word[-1], []
        for path in ("/api/search", "/search", "/search.atom", "/api/suggest", "/opensearch/suggest"):
            for query in (slip, f"{slip}~", word[:4], f"{word[:4]}*", "tapir", "okapi", "notes", "the"):
                found += [(path, query)] * (word in self.get(path, *roles, q=query).text.lower())
        found += self.find(word, *roles) | self.find(f"{word[:5]}*", *roles)
        found += self.find(f"tapir -{word}", *roles) ^ self.find("tapir -xylophone", *roles)
        if not roles:
            pages = reads.scan(self.owner.engine, indices.public_alias(self.owner.engine))
            found += [source["url"] for _, source in pages if word in str(source).lower()]
        return found


@pytest.fixture(autouse=True)
def secret(monkeypatch):
    monkeypatch.setenv("SITESEEK_TOKEN_SECRET", SECRET)


def install(folder, engine):
    owner = Installation(folder, engine)
    owner.tables["insight"] = {"query_log": False}
    return owner


@pytest.fixture(scope="module")
def ruled(engine_url, tmp_path_factory):
    web = WebSite()
    intranet(web)
    web["/b.html"] = page("<h1>Mongoose merger</h1>", "Mongoose", meta("board, legal"))
    web["/0.html"] = file("The ibex file.", headers={"Siteseek-Roles": "legal"})
    rewrites = "<script>document.head.innerHTML = '{}'; document.body.textContent = '{}'</script>"
    web["/2.html"] = page(rewrites.format("", "A rendered serval."), head=meta("legal"))
    web["/3.html"] = page(rewrites.format(meta("legal"), "Another rendered serval."))
    web["/1.html"] = page('Gerbil <a href="/HR/both.html">more</a>', "One", meta("*") + meta(""))
    web["/HR/both.html"] = page("Caracal", "Caracal", meta("legal"), {"Siteseek-Roles": "board, audit"})
    with scratch_engine(engine_url) as engine:
        owner = install(tmp_path_factory.mktemp("ruled"), engine)
        owner.tables["web"] = {"profiles": {"default": {"news": [web.url + "/feed"]}}}
        owner.site(web, access=ACCESS | {"/human-resources/": "hr"}, pins={"tapir": [web.url + "/hr/pay.html"]})
        assert owner.crawl()["notes"] == ['The access rule "/human-resources/" matches no page. Check its spelling.']
        news = {"/hr/new.html": "Wolverine news", "/b.html": "Mongoose news", "/a.html": "Tapir news"}
        items = [NewsItem(title=title, url=web.url + path) for path, title in news.items()]
        save_feed(engine, web.url + "/feed", Feed(items))
        yield Visitors(owner, web)
    web.close()


def test_each_visitor_finds_what_is_theirs(ruled):
    query = "salaries OR mongoose OR ibex OR caracal OR gerbil"
    assert ruled.find(query) == ruled.find(query, "staff", "HR") == {"/1.html"}
    assert ruled.find(query, "hr") == {"/1.html", "/hr/pay.html"}
    assert ruled.find(query, "legal", "hr") == {"/1.html", "/hr/pay.html", "/b.html", "/0.html"}
    assert (ruled.find("serval"), ruled.find("serval", "legal")) == (set(), {"/2.html", "/3.html"})
    assert ruled.find("caracal", "legal", "hr", "audit") == {"/HR/both.html"}


def test_nothing_of_a_page_reaches_the_others_after_a_member_has_asked(ruled):
    assert ruled.traces("wolverine", "hr") and ruled.traces("mongoose", "board")
    assert ruled.traces("wolverine") == ruled.traces("mongoose") == ruled.traces("wolverine", "legal") == []
    assert ruled.find("tapir") == {"/a.html"} and "Tapir news" in ruled.get("/search").text
    assert "Mongoose news" in ruled.get("/search", "legal").text
    assert 'site="main"' not in ruled.get("/metrics").text


def test_an_assistant_cannot_tell_a_restricted_page_from_none(ruled):
    pages = [("read_page", {"url": ruled.web.url + path}) for path in ("/b.html", "/none.html")]
    server = assistants.create_server(Service(ruled.owner.path), "default")
    found, restricted, missing = call(server, ("search", {"query": "mongoose"}), *pages)
    assert not found["hits"] and restricted.replace("b.html", "none.html") == missing


def test_the_owner_is_told_for_whom_a_page_is(ruled):
    assert ruled.owner.why(ruled.web.url + "/HR/both.html").detail.endswith(
        'with the role audit or board, and also hr, and also legal, by the access rule "/hr/" and its own roles.'
    )
    assert ruled.owner.json("search", "mongoose", "--role", "")["total"] == 0
    assert ruled.owner.json("search", "mongoose", "--role", "legal")["total"] == 1


def test_rights_travel_in_a_catalog_that_older_releases_refuse(ruled, siteseek, tmp_path):
    catalog = tmp_path / "main.catalog"
    assert "Keep it private" in ruled.owner.run("export", "main", str(catalog)).stderr
    assert catalog.stat().st_mode & 0o077 == 0 and catalog.read_bytes()[24] == 2
    siteseek.tables["insight"] = {"query_log": False}
    siteseek.save()
    assert siteseek.run("import", str(catalog)).returncode == 0
    there = Visitors(siteseek, ruled.web)
    assert there.traces("wolverine") == there.traces("mongoose") == []
    assert there.find("wolverine", "hr") == {"/hr/pay.html"}
    index = live_generation(siteseek.engine, "main").index
    assert siteseek.engine.request("GET", f"/{index}/_mapping")[index]["mappings"]["_meta"]["format"] == 2


@pytest.fixture
def open_site(engine, web, tmp_path):
    intranet(web)
    owner = install(tmp_path, engine)
    owner.site(web)
    assert owner.crawl()["state"] == "published"
    visitors = Visitors(owner, web)
    assert visitors.traces("wolverine") and len(visitors.find("wolverine")) == 4
    return visitors


def test_a_rule_narrows_at_the_next_search_and_widens_only_at_a_publish(open_site, web, tmp_path):
    visitors, owner = open_site, open_site.owner
    owner.site(web, access=ACCESS)
    assert visitors.traces("wolverine") == []
    assert visitors.find("tapir") == {"/a.html"} and "/hr/pay.html" in visitors.find("wolverine", "hr")
    web["/hr/pay.html"].body += b"Raised."
    owner.json("refresh", web.url + "/1.html", web.url + "/a.html")
    owner.json("export", "main", str(tmp_path / "main.catalog"))
    assert visitors.traces("wolverine") == []

    owner.json("reindex", "main")
    assert visitors.traces("wolverine") == [] and visitors.find("okapi") == {"/notes.txt"}
    owner.site(web)
    owner.json("refresh", web.url + "/hr/pay.html")
    assert visitors.traces("wolverine") == [] and visitors.find("raised", "hr") == {"/hr/pay.html"}
    owner.json("rollback", "main")
    assert visitors.traces("wolverine") == []
    owner.json("reindex", "main")
    assert "/hr/pay.html" in visitors.find("wolverine")
    owner.json("import", str(tmp_path / "main.catalog"))
    assert visitors.traces("wolverine") == []


def test_no_step_back_opens_a_page_that_has_asked_for_roles_since(open_site, web, tmp_path):
    visitors, owner = open_site, open_site.owner
    owner.json("export", "main", str(tmp_path / "old.catalog"))
    web["/hr/pay.html"].headers["Siteseek-Roles"] = "hr"
    web["/hr/pay.html"].body += b" "
    assert owner.crawl()["state"] == "published"
    assert owner.crawl()["state"] == "unchanged"
    for step in (("rollback", "main"), ("import", str(tmp_path / "old.catalog"))):
        owner.json(*step)
        assert visitors.traces("wolverine") == [], step
        assert visitors.find("tapir") == {"/a.html"} and "/hr/pay.html" in visitors.find("wolverine", "hr")
    del web["/hr/pay.html"].headers["Siteseek-Roles"]
    owner.crawl()
    assert "/hr/pay.html" in visitors.find("wolverine")


def test_a_refresh_restricts_a_page_and_so_does_a_crawl_that_is_held(open_site, web):
    visitors, owner = open_site, open_site.owner
    web["/hr/pay.html"].body = meta("hr").encode() + web["/hr/pay.html"].body
    owner.json("refresh", web.url + "/hr/pay.html")
    assert visitors.traces("wolverine") == [] and visitors.find("okapi") == {"/notes.txt"}
    web["/b.html"] = page("<h1>Mongoose merger</h1>", "Mongoose", meta("board"))
    web["/"] = page('<a href="/b.html">more</a>')
    assert owner.crawl()["state"] == "held"
    assert visitors.traces("mongoose") == [] and "/b.html" in visitors.find("mongoose", "board")


def test_up_publishes_again_for_a_new_rule(open_site, web):
    owner = open_site.owner
    owner.site(web, schedule="never")
    with Up(owner) as up:
        assert up.url
        owner.site(web, schedule="never", access=ACCESS)
        eventually(lambda: live_generation(owner.engine, "main").access == ACCESS, lambda: up.output)
    assert open_site.traces("wolverine") == [] and open_site.find("okapi") == {"/notes.txt"}
