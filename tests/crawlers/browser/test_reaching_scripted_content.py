"""Routes, scripted parts of served pages, and content that waits for scrolling, in real Chromium."""

import contextlib
from types import SimpleNamespace

import pytest

from catalog.index.door import visible_generations
from catalog.search import page_text
from tests.support.installation import Installation
from tests.support.pdfs import lines, pdf
from tests.support.web import Response, WebSite, file, moved, page

MENU = "<nav>" + "".join(f'<a href="/hall/{number}">Hall {number}</a> ' for number in range(12)) + "</nav>"
INTRODUCTION = "<p>The keepers work in three shifts, and each of them looks after one hall.</p>" * 5
TALL = '<p style="height: 4000px">Newest first</p>'


def router(views, mark="#"):
    """Each heading links to itself, as in a scripted manual."""
    menu = "".join(f'<a href="{mark}{route}">Go</a> ' for route in [*views, "/lost"])
    code = f"""const draw = () => {{
        const route = location.hash.slice({len(mark)}).split('?')[0] || '/', text = {views}[route];
        app.innerHTML = `{menu}` + (text ? `<h2 id=care><a href="{mark}${{route}}?id=care">Care</a></h2><p>${{text}}`
            : '<p>404 - Not found')
    }}; onhashchange = draw; draw()"""
    return page(f'<div id="app"></div><script>{code}</script>')


def served(content, code):
    return page(f"{MENU}<main>{content}</main><script>{code}</script>")


def zoo():
    web = WebSite()
    more = "fetch('/more?' + list.children.length).then(r => r.text()).then(text => list.innerHTML += text)"
    watch = "new IntersectionObserver(seen => seen[0].isIntersecting && {}).observe({})".format
    at_end = "scrollY + innerHeight >= document.body.offsetHeight"
    web.add(
        {
            "/manual/": router({"/": "Welcome, ibis", "/feeding": "quokka leaves", "/vets": "narwhal teeth"}),
            "/old#!/birds": moved("/unused"),
            "/plain#/anything": moved("/unused"),
            "/part": served('<div id="app">Loading…</div>', "app.innerHTML = 'tapir <a href=/new>on</a>'"),
            "/staff": served(f'{INTRODUCTION}<ul id="staff"></ul>', "staff.innerHTML = '<li>Serval keeper'"),
            "/middle": served(f'{TALL}<div id="lazy"></div>{TALL}', watch("lazy.append('lemur')", "lazy")),
            "/feed": served(f'{TALL}<div id="list"></div><div id="end"></div>', watch(more, "end")),
            "/waits": served(
                TALL, f"onscroll = () => {at_end} && setTimeout(() => document.body.append(' ocelot'), 700)"
            ),
            "/reader": page("<canvas></canvas><script>fetch('/get?id=' + 7)</script>"),
            "/short": served('<div id="box"></div>', "box.addEventListener('scroll', () => box.innerText = 'bilby')"),
        }
    )
    web |= {"/old": moved("/older/"), "/older/": router({"/": "Index", "/birds": "kiwi eggs"}, "#!")}
    web |= {
        "/plain": page("caracal"),
        "/new": page("wombat"),
        "/get?id=7": file(pdf(lines("numbat")), "application/pdf"),
    }
    words = {"/more?0": "aardvark", "/more?1": "pangolin"}
    web.fallback = lambda seen: (
        file(f'<p style="height: 2000px">{words.get(seen.path, "Older")}</p>')
        if seen.path.startswith("/more")
        else Response(b"", 404)
    )
    return web


@pytest.fixture(scope="module")
def crawled(tmp_path_factory, module_engine):
    owner = Installation(tmp_path_factory.mktemp("owner"), module_engine)
    with contextlib.closing(zoo()) as web:
        owner.site(web, render_seconds=30, concurrency=3)
        assert owner.crawl()["state"] == "published"
        yield SimpleNamespace(owner=owner, web=web)


@pytest.mark.parametrize(
    ("word", "path"),
    [
        ("ibis", "/manual/"),
        ("quokka", "/manual/#/feeding"),
        ("narwhal", "/manual/#/vets"),
        ("kiwi", "/older/#!/birds"),
        ("caracal", "/plain"),
        ("tapir", "/part"),
        ("wombat", "/new"),
        ("serval", "/staff"),
        ("lemur", "/middle"),
        ("aardvark pangolin", "/feed"),
        ("ocelot", "/waits"),
        ("bilby", "/short"),
        ("numbat", "/get?id=7"),
    ],
)
def test_what_a_visitor_reaches_is_found(crawled, word, path):
    assert crawled.owner.find(word, crawled.web) == [path], crawled.owner.why(crawled.web.url + path).detail


@pytest.mark.parametrize(
    ("path", "outcome"),
    [("/manual/#/vets", "indexed"), ("/manual/#/lost", "gone"), ("/plain#/anything", "redirect")],
)
def test_why_explains_a_route(crawled, path, outcome):
    assert crawled.owner.why(crawled.web.url + path).outcome == outcome


@pytest.mark.parametrize(("word", "link"), [("quokka", "/manual/#/feeding?id=care"), ("ibis", "/manual/#/?id=care")])
def test_a_link_into_a_view_is_written_as_the_view_writes_it_and_leads_back_to_its_text(crawled, word, link):
    owner = crawled.owner
    found = owner.json("search", word)["hits"][0]["link"]
    assert found.partition(":~:")[0] == crawled.web.url + link
    assert word in page_text(owner.engine, visible_generations(owner.engine, owner.config.sites, None), found).text


def test_the_views_of_a_page_share_a_request_and_an_endless_feed_ends(crawled):
    paths = crawled.web.paths()
    assert paths.count("/manual/") <= 3  # as a page, and for its three views
    assert not any("#" in path for path in paths)
    assert 2 < sum(path.startswith("/more") for path in paths) < 60


def test_hiding_one_view_leaves_the_others(crawled):
    owner, web = crawled.owner, crawled.web
    owner.json("hide", web.url + "/manual/#/vets?id=care")
    try:
        assert [owner.find(word, web) for word in ("narwhal", "ibis")] == [[], ["/manual/"]]
    finally:
        owner.json("unhide", web.url + "/manual/#/vets?id=care")


def test_routes_that_all_show_one_text_stop_costing_a_browser(siteseek, web):
    slides = "".join(f'<a href="#/{number}">Slide</a> ' for number in range(60))
    web["/"] = page(f"{INTRODUCTION}{slides}<script>fetch('/hit', {{method: 'POST'}})</script>")
    siteseek.site(web, render_seconds=30)
    assert siteseek.crawl()["pages"] == 1
    assert 0 < web.paths().count("/hit") < 25
