"""`siteseek refresh`: a few pages, under the rules of a crawl."""

import subprocess
import threading

import pytest

from catalog.engine import indices, reads
from catalog.index.door import visible_generations
from catalog.index.generations import generations_of, live_generation
from catalog.search.vocabulary.suggestions import suggest
from crawlers.refreshing.visiting import MAX_NEW_PAGES
from tests.support.members import PASSWORD, MembersSite
from tests.support.pages import prose
from tests.support.web import Response, anchors, file, moved, page

PAGES = 12
FOOTER = "<div><p>Riverside Park is a registered charity.</p><p>Donate today to help our work.</p></div>"


def article(word, more="", **options):
    return page(f"<div><h1>The {word}</h1><p>{prose(word)}</p>{more}</div>{FOOTER}", f"The {word}", **options)


def fill(web):
    web.update({f"/{n}": article(f"animal{n}") for n in range(PAGES)})
    web["/"] = article("park", anchors(*(f"/{n}" for n in range(PAGES))) + '<a href="/1">Wetland guide</a>')


@pytest.fixture
def park(siteseek, web):
    fill(web)
    siteseek.site(web, deny=["/private/"])
    assert siteseek.crawl()["state"] == "published"
    web.seen.clear()
    return siteseek


def refresh(siteseek, web, *paths, flags=()):
    told = siteseek.json("refresh", *(web.url + path for path in paths), *flags)
    return {each["url"].removeprefix(web.url): each for each in told}


def outcomes(told):
    return {path: each["outcome"] for path, each in told.items()}


def suggested(siteseek, text):
    sites = siteseek.config.sites
    views = visible_generations(siteseek.engine, sites, None)
    return [each.text for each in suggest(siteseek.engine, sites, views, text)]


def test_pages_are_changed_added_and_removed_in_place(park, web):
    first, with_footer = live_generation(park.engine, "main"), park.find("registered charity")
    assert suggested(park, "womb") == [] and "animal2" in suggested(park, "animal2")
    web["/1"] = article("wombat", anchors("/linked", "/4", "/private/a", "/barred"))
    web.update({"/linked": article("okapi"), "/barred": article("tapir"), "/moved": article("ibis")})
    web.update({"/2": Response(status=410), "/3": moved("/moved"), "/robots.txt": file("User-agent: *\nDisallow: /b")})
    told = refresh(park, web, "/1", "/2", "/3", "/private/b")
    assert outcomes(told) == {"/1": "indexed", "/2": "gone", "/3": "redirect", "/private/b": "excluded"}
    assert {path for path in web.paths() if "siteseek" not in path} == {
        "/robots.txt",
        "/1",
        "/2",
        "/3",
        "/linked",
        "/moved",
    }
    assert sorted(park.find("wombat OR okapi OR ibis OR tapir OR animal2 OR animal3", web)) == [
        "/1",
        "/linked",
        "/moved",
    ]
    assert park.find("registered charity") == with_footer and "/1" in park.find("wetland guide", web)
    assert "wombat" in suggested(park, "womb") and "animal2" not in suggested(park, "animal2")
    (live,) = generations_of(park.engine, "main")
    assert (live.index, live.revision, live.pages) == (first.index, 1, len(park.urls()))


def test_a_failing_page_keeps_its_copy(park, web):
    notice = page("Wij zijn over een uur terug")
    web.update({"/1": Response(b"down", 500), "/2": page("502 Bad Gateway"), "/3": notice, "/4": notice})
    done = park.run("refresh", *(f"{web.url}/{n}" for n in range(1, 5)))
    assert done.returncode == 1 and done.stdout.count("Not refreshed.") == 4 and "500" in done.stdout
    assert len(park.find("animal1 OR animal2 OR animal3 OR animal4")) == 4
    assert live_generation(park.engine, "main").revision == 0


def test_small_removals_add_up_for_the_guard(park, web):
    web.update({f"/{n}": Response(status=404) for n in range(6)})
    assert set(outcomes(refresh(park, web, "/0", "/1", "/2", "/3", "/4")).values()) == {"gone"}
    web["/7"] = article("wombat")
    told = refresh(park, web, "/5", "/7")
    assert "from 13 to 7 pages within a week" in told["/5"]["problem"] and not told["/7"]["problem"]
    assert sorted(park.find("animal5 OR wombat", web)) == ["/5", "/7"]
    assert outcomes(refresh(park, web, "/5", flags=["--force"])) == {"/5": "gone"}


def test_new_links_are_followed_within_a_limit(park, web):
    web.update({f"/new/{n}": article(f"novel{n}", anchors(f"/new/{n + 1}")) for n in range(3 * MAX_NEW_PAGES)})
    refresh(park, web, "/new/0")
    assert len(park.urls()) == 1 + PAGES + 1 + MAX_NEW_PAGES


@pytest.mark.parametrize("is_killed", [False, True])
def test_a_crawl_never_puts_the_older_copy_back(park, web, is_killed):
    """The crawl is given its replies before the refresh, and reads them after it."""
    asked, go_on = threading.Barrier(3), threading.Event()

    def late(reply):
        def answer(seen):
            asked.wait(120)
            go_on.wait(120)
            return reply

        return answer

    web.update({"/1": late(web["/1"]), "/2": late(article("stale"))})
    with park.spawn("crawl", stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as crawl:
        asked.wait(120)
        web.update({"/1": article("wombat"), "/2": Response(status=410), "/orphan": article("okapi")})
        assert outcomes(refresh(park, web, "/1", "/2", "/orphan")) == {
            "/1": "indexed",
            "/2": "gone",
            "/orphan": "indexed",
        }
        assert crawl.poll() is None
        if is_killed:
            crawl.kill()
        go_on.set()
    assert is_killed or crawl.returncode == 0
    if is_killed:
        assert park.run("reindex", "main").returncode == 0
    assert sorted(park.find("wombat OR okapi OR stale OR animal1 OR animal2", web)) == ["/1", "/orphan"]
    assert park.find("wombat", web) == ["/1"]
    if not is_killed:  # a crawl that resumes asks for nothing that was just fetched
        web["/1"] = article("ibis")
        park.crawl()
        assert park.find("ibis OR wombat", web) == park.find("ibis", web) == ["/1"]


def test_a_rollback_restores_a_generation_with_its_own_refreshes(park, web):
    def documents():
        return dict(reads.scan(park.engine, indices.site_alias(park.engine, "main")))

    web["/1"] = article("wombat")
    refresh(park, web, "/1")
    before = documents()
    web["/2"] = article("okapi")
    assert park.crawl()["state"] == "published"
    web["/3"] = article("ibis")
    refresh(park, web, "/3")
    park.json("rollback", "main")
    assert documents() == before
    web["/4"] = article("tapir", '<a href="/2">Forest giraffe</a>')
    refresh(park, web, "/4")
    assert sorted(park.find("wombat OR okapi OR ibis OR tapir", web)) == ["/1", "/4"]
    park.crawl()
    assert len(park.find("wombat OR okapi OR ibis OR tapir")) == 4 and "/2" in park.find("forest giraffe", web)


def test_hidden_and_denied_pages_stay_out(park, web):
    park.json("hide", web.url + "/secret", web.url + "/11")
    web.update({"/secret": article("okapi"), "/a": web["/11"], "/later": article("ibis")})
    park.site(web, deny=["/5"])
    assert not park.find("animal5")
    assert refresh(park, web, "/secret", "/later", "/a")["/secret"]["outcome"] == "hidden"
    assert park.find("okapi OR animal5 OR ibis", web) == ["/later"] and "/secret" not in web.paths()


def test_members_pages_are_fetched_with_the_login_and_never_put_in_a_public_index(siteseek):
    members = MembersSite()
    try:
        fill(members)
        members.public |= members.keys()
        siteseek.env["TEST_PASSWORD"] = PASSWORD
        siteseek.site(members)
        siteseek.crawl()
        members.public, members["/1"] = {"/robots.txt"}, article("wombat")
        siteseek.site(members, **members.settings)
        assert "other roles" in refresh(siteseek, members, "/1")["/1"]["problem"] and not siteseek.find("wombat")
        siteseek.crawl()
        members["/1"] = article("okapi")
        assert not refresh(siteseek, members, "/1")["/1"]["problem"] and siteseek.find("okapi", members) == ["/1"]
        members.accepts = False
        assert "login" in refresh(siteseek, members, "/1")["/1"]["problem"] and siteseek.find("okapi")
    finally:
        members.close()


def test_files_of_a_folder(siteseek, tmp_path):
    (share := tmp_path / "share").mkdir()
    for name in ("alder", "birch"):
        (share / f"{name}.txt").write_text(prose(name))
    siteseek.site([str(share)])
    siteseek.crawl()
    (share / "alder.txt").rename(share / "elm.txt")
    told = siteseek.json("refresh", str(share / "alder.txt"), "share/elm.txt")
    assert [each["outcome"] for each in told] == ["gone", "indexed"]
    share.rename(tmp_path / "unmounted")
    share.mkdir()
    assert "mounted" in siteseek.json("refresh", "share/elm.txt")[0]["problem"] and len(siteseek.urls()) == 2
