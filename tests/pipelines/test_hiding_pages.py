"""A hidden, denied or expired page is nowhere that a visitor can look, whatever is published or rolled back."""

from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest

from catalog.content import Block
from catalog.engine import indices, reads
from catalog.history.news import Feed, NewsItem, save_feed
from catalog.index import hidden, swap, withheld
from catalog.index.door import visible_generations
from catalog.index.lease import Lease
from catalog.index.page import Copy
from catalog.search import page_text
from pipelines.portable.exporting import Export
from pipelines.portable.importing import verified
from pipelines.takedown.hiding import hide, unhide
from sites.errors import ConfigError
from sites.settings.identity import IdentitySettings
from sites.urls.identity import Identity
from tests.support.admin import logged_in, text_of
from tests.support.pages import prose
from tests.support.serving import entry, publish
from tests.support.web import moved, page
from webui import create_app

BASE = "https://zoo.example/"
SECRET, PRINTED = BASE + "people/quokka", BASE + "print/7"
key_of = Identity(IdentitySettings()).key


def zoo_page(url, title, *blocks, **fields):
    made = entry(url, title, *blocks, **fields)
    made.key = key_of(url)
    return made


def pages(*more):
    blocks = (Block("Quokka records", "h2"), f"The quokka keeper is ill. {prose(1)}")
    copies = [Copy(key_of(PRINTED), PRINTED, "an exact copy")]
    return [
        zoo_page(SECRET, "Quokka keeper", *blocks, type="pdf", date="1999-01-01", copies=copies),
        zoo_page(BASE + "wombat", "Wombat keeper", f"The wombat keeper is well. {prose(2)}"),
        *more,
    ]


@pytest.fixture
def zoo(siteseek):
    """Searched once already, so that every cache holds the page."""
    siteseek.tables["insight"] = {"query_log": False}
    siteseek.site(BASE, pins={"keeper": [SECRET]})
    publish(siteseek.engine, "main", pages())
    siteseek.client = create_app(siteseek.path).test_client()
    assert traces(siteseek) == {"hits", "facets", "spelling", "suggestions", "feed", "text", "export", "alias"}
    return siteseek


def traces(zoo):
    """The places that have anything of the page."""
    engine, config = zoo.engine, zoo.config

    def search(query):
        return zoo.client.get("/api/search", query_string={"q": query}).json

    export = Export(engine, "main", config.site("main"))
    export.save(zoo.folder / "zoo.catalog")
    with (zoo.folder / "zoo.catalog").open("rb") as file, verified(file) as catalog:
        carried = list(catalog.container.lines())
    aliases = f"{indices.public_alias(engine)},{indices.site_alias(engine, 'main')}"
    places = {
        "hits": [search(query)["hits"] for query in ("quokka", "quok*", "quoka~", "keeper", "wombat OR quokka")],
        "facets": str(search("keeper")["facets"]).replace("1999", "quokka"),
        "spelling": search("qoukka")["suggestion"],
        "suggestions": [zoo.client.get(f"/api/suggest?q={text}").json for text in ("quo", "the q", "rec")],
        "feed": zoo.client.get("/search.atom?q=keeper").text,
        "text": page_text(engine, visible_generations(engine, config.sites, []), SECRET),
        "export": carried,
        "alias": list(reads.scan(engine, aliases)),
    }
    assert "wombat" in str(places["hits"]) and "wombat" in str(places["alias"])
    return {name for name, found in places.items() if "quokka" in str(found).lower()}


def test_it_leaves_no_trace_until_it_is_allowed_again(zoo):
    with Lease(zoo.engine, "main", "crawl"):
        (told,) = zoo.json("hide", SECRET)
    assert (told["outcome"], told["site"], told["pages"], told["copies"]) == ("hidden", "main", [SECRET], [PRINTED])
    assert traces(zoo) == set()
    assert zoo.client.get("/api/search?q=keeper").json["total"] == 1
    assert (zoo.why(SECRET).outcome, zoo.why(PRINTED).outcome, zoo.why(SECRET).kept) == ("hidden", "hidden", [])
    assert [each["url"] for each in zoo.json("hide")] == [SECRET]

    (told,) = zoo.json("unhide", PRINTED)
    assert (told["was_hidden"], told["outcome"]) == (True, "duplicate")
    assert len(traces(zoo)) == 8


def test_it_stays_hidden_through_publishes_rollbacks_and_removal(zoo):
    hide(zoo.engine, zoo.config, [SECRET])
    # The page itself is deleted, and its copy would take its place.
    publish(zoo.engine, "main", [zoo_page(PRINTED, "Quokka keeper", "quokka"), pages()[1]])
    assert traces(zoo) == set()
    swap.rollback(zoo.engine, "main")
    assert traces(zoo) == set()
    swap.remove_site(zoo.engine, "main")
    publish(zoo.engine, "main", pages())
    assert traces(zoo) == set()


def test_any_spelling_names_the_page(zoo):
    spellings = ("http://www.ZOO.example/people/%71uokka/?utm_source=x#top", "zoo.example/people/quokka", PRINTED)
    for spelling in (*spellings, BASE + "People/Quokka"):
        assert hide(zoo.engine, zoo.config, [spelling])[0].pages == [SECRET]
        assert zoo.find("quokka") == []
        assert unhide(zoo.engine, zoo.config, [SECRET])[0].was_hidden
        assert zoo.find("quokka") == [SECRET]


def test_a_slip_changes_nothing(zoo):
    for slip in ("quokka", "htps://zoo.example/a", "/no/such/file", " "):
        with pytest.raises(ConfigError):
            hide(zoo.engine, zoo.config, [slip] if slip.isspace() else [SECRET, slip])
    assert hidden.read(zoo.engine).entries == []
    assert not unhide(zoo.engine, zoo.config, [SECRET])[0].was_hidden


def test_a_page_is_hidden_before_it_is_indexed_and_in_the_news(zoo):
    new, feed = BASE + "okapi", BASE + "feed"
    zoo.tables["web"] = {"profiles": {"default": {"news": [feed]}}}
    zoo.save()
    save_feed(
        zoo.engine, feed, Feed([NewsItem(title="Okapi born", url=new), NewsItem(title="Tapir born", url=BASE + "t")])
    )
    assert hide(zoo.engine, zoo.config, [new])[0].pages == []
    publish(zoo.engine, "main", pages(zoo_page(new + "/", "Okapi", "okapi")))
    assert zoo.find("okapi") == [] and new + "/" not in zoo.urls()
    home = zoo.client.get("/search").text
    assert "Tapir born" in home and "Okapi" not in home


def test_the_home_page_does_not_go_with_a_hidden_url_that_later_shows_it(zoo):
    hide(zoo.engine, zoo.config, [SECRET])
    home = zoo_page(BASE, "Welcome", "okapi", copies=[Copy(key_of(SECRET), SECRET, "an exact copy")])
    publish(zoo.engine, "main", [home])
    assert zoo.find("okapi") == [BASE]


def test_a_swap_that_began_before_the_hiding_cannot_bring_it_back(zoo, monkeypatch):
    renew = Lease.renew

    def overtaken(lease):  # the last step before the aliases move
        monkeypatch.undo()
        hide(zoo.engine, zoo.config, [SECRET])
        renew(lease)

    monkeypatch.setattr(Lease, "renew", overtaken)
    publish(zoo.engine, "main", pages(zoo_page(BASE + "okapi", "Okapi", "okapi")))
    assert zoo.urls() == {BASE + "wombat", BASE + "okapi"}


def test_owners_who_hide_at_once_lose_nothing(zoo):
    urls = [SECRET, *(f"{BASE}{n}" for n in range(3))]
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(lambda url: hide(zoo.engine, zoo.config, [url]), urls))
    assert {each.url for each in hidden.read(zoo.engine).entries} == set(urls)
    assert traces(zoo) == set()


def test_the_door_costs_one_request(zoo, monkeypatch):
    hide(zoo.engine, zoo.config, [SECRET])
    sites, request, replies = zoo.config.sites, zoo.engine.request, []
    monkeypatch.setattr(zoo.engine, "request", lambda *a, **k: replies.append(request(*a, **k)) or replies[-1])
    assert visible_generations(zoo.engine, sites, [])["main"].barred
    assert len(replies) == 1 and key_of(SECRET) not in str(replies)


def test_pages_that_repeat_its_text_are_named(zoo):
    quoting = zoo_page(BASE + "minutes", "Minutes", "It was said that " + " ".join(prose(1).split()[5:19]))
    publish(zoo.engine, "main", pages(quoting))
    assert hide(zoo.engine, zoo.config, [SECRET])[0].repeated_in == [BASE + "minutes"]


def test_a_new_deny_holds_at_once_and_after_a_rollback(zoo, monkeypatch):
    monkeypatch.setattr(withheld, "_VALUES_AT_ONCE", 1)
    long = zoo_page(f"{BASE}people/{'a' * 9000}", "Long", "quokka")
    publish(zoo.engine, "main", pages(long, zoo_page(BASE + "okapi", "Okapi", "okapi")))
    zoo.site(BASE, deny=["/people/"])
    assert traces(zoo) == {"alias"}
    swap.refilter(zoo.engine, zoo.config.sites)
    assert traces(zoo) == set()
    assert zoo.why(SECRET).outcome == "excluded" and "deny[0]" in zoo.why(SECRET).detail
    assert zoo.run("rollback", "main").returncode == 0
    assert traces(zoo) == set()


def test_an_import_shows_no_page_that_is_hidden_or_denied_here(zoo):
    publish(zoo.engine, "main", pages(zoo_page(BASE + "private/plan", "Plan", "The quokka plan")))
    assert zoo.run("export", "main", "whole.catalog").returncode == 0
    swap.remove_site(zoo.engine, "main")
    hide(zoo.engine, zoo.config, [SECRET])
    zoo.site(BASE, deny=["/private/"])
    assert zoo.run("import", "whole.catalog").returncode == 0
    assert traces(zoo) == set()


def test_a_page_leaves_when_its_time_passes(zoo, monkeypatch):
    def expiring(days):
        listed = pages()
        listed[0].content.robots = [f"unavailable_after: {datetime.now(UTC) + timedelta(days=days):%Y-%m-%d}"]
        return listed

    publish(zoo.engine, "main", expiring(2))
    assert len(traces(zoo)) == 8
    monkeypatch.setattr(withheld, "_now", lambda: int((datetime.now(UTC) + timedelta(days=3)).timestamp() * 1000))
    assert traces(zoo) <= {"alias", "export"}  # the alias goes by the engine's clock
    assert zoo.why(SECRET).outcome == "noindex" and "unavailable_after" in zoo.why(SECRET).detail
    monkeypatch.undo()
    publish(zoo.engine, "main", expiring(-1))
    zoo.site(BASE)  # without the pin, which an export carries
    assert traces(zoo) == set()


def test_the_admin_pages_hide_list_and_unhide(zoo):
    admin = logged_in(zoo)
    assert "It is out of the search of main" in text_of(admin.press(f"/admin/why?url={SECRET}", "Hide from search"))
    assert zoo.find("quokka") == []
    refused = admin.press("/admin/hidden", "Hide", {"urls": f"{BASE}wombat\r\n<b>slip"})
    assert refused.status_code == 400 and "is not the address of a page" in text_of(refused)
    assert "people/quokka" in text_of(admin.get("/admin/hidden"), "table")
    assert "No page is hidden" in text_of(admin.press("/admin/hidden", "Unhide"))
    assert zoo.find("quokka") == [SECRET]


def test_a_crawled_site_loses_the_link_text_of_a_hidden_page_and_obeys_headers(siteseek, web):
    web.add(
        {
            "/old": moved("/staff"),
            "/staff": f'<p>{prose(1)} <a href="/leave">Marguerite Okonkwo is away</a></p>',
            "/leave": page(f"<p>Holidays. {prose(2)}</p>", headers={"X-Robots-Tag": "nosnippet"}),
            "/offer": page(f"<p>Bargain. {prose(3)}</p>", headers={"X-Robots-Tag": "unavailable_after: 1 Jan 2020"}),
        }
    )
    siteseek.site(web)
    siteseek.crawl()
    assert set(siteseek.find("okonkwo OR bargain", web)) == {"/staff", "/leave"}
    assert [hit["snippet"] for hit in siteseek.json("search", "holidays")["hits"]] == [""]

    (told,) = siteseek.json("hide", web.url + "/old")
    assert (told["pages"], told["lent_to"]) == ([web.url + "/staff"], [web.url + "/leave"])
    assert (siteseek.find("okonkwo"), siteseek.find("holidays", web)) == ([], ["/leave"])
    swap.rollback(siteseek.engine, "main")
    assert siteseek.find("okonkwo") == []
    assert "link text from a hidden page" in siteseek.why(web.url + "/leave").detail
