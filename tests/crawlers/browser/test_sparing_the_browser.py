"""Which served pages are suspected of needing their scripts, and when trials end the suspicion."""

import pytest

from crawlers.browser.need import MORE_TRIALS, TRIALS, IdleScripts, kinds_of, may_need_browser
from pipelines.extractors.base import Source
from pipelines.reading.reply import Task, read
from sites.site import Site
from tests.support.pages import URL, prose

MENU = "<nav>" + "".join(f'<a href="/{number}">Hall {number}</a> ' for number in range(12)) + "</nav>"
GAP = '<ul id="staff"></ul>'


def served(content, code="start()", url=URL):
    body = f"{MENU}<main><p>{prose(1, 60)}</p>{content}</main><script>{code}</script>".encode()
    return read(Task(source=Source(url, body, "text/html")), Site(start=[URL])), body


@pytest.mark.parametrize(
    "content", [GAP, "<p>Wird geladen …</p>", "<staff-list></staff-list>", '<div hx-get="/rows"></div>']
)
def test_a_gap_in_a_served_page_is_worth_a_trial(content):
    assert may_need_browser(*served(content))


@pytest.mark.parametrize(
    "content",
    [
        '<div class="clear"></div>',
        f"<footer>{GAP}</footer>",
        '<div id="map"><img src="map.png"></div>',
        "<p>Loading the van takes an hour.</p>",
        f"{GAP}<p>{prose(2, 300)}</p>",
        f'{GAP}<meta name="robots" content="noindex">',
    ],
    ids=lambda content: content[:40],
)
def test_a_page_that_is_whole_as_served_gets_no_browser(content):
    assert not may_need_browser(*served(content))


def test_a_script_that_writes_is_worth_a_trial_unless_it_only_stands_in_for_a_library():
    assert may_need_browser(*served("", "document.write(address)"))
    assert not may_need_browser(*served("", "window.jQuery || document.write(spareCopy)"))


@pytest.mark.parametrize(
    ("path", "is_tried"), [("/en/search.html", False), ("/search/", False), ("/search?topic=2", True), ("/staff", True)]
)
def test_only_a_search_page_without_a_query_is_meant_to_have_no_results(path, is_tried):
    page = served('<form><input name="q"></form><div id="search-results"></div>', url=f"https://example.org{path}")
    assert may_need_browser(*page) == is_tried


def trials_among(pages, added):
    idle, count = IdleScripts(), 0
    for number, (url, page) in enumerate(pages):
        kinds = kinds_of(url, *page)
        if not any(map(idle.are_idle, kinds)):
            count += 1
            for kind in kinds:
                idle.observe(kind, added(number), page[0].gaps.own_characters)
    return count


@pytest.mark.parametrize(
    ("added", "expected"),
    [
        (lambda number: {}, TRIALS),
        (lambda number: {number: 20}, TRIALS),
        (lambda number: {0: 500}, MORE_TRIALS),
        (lambda number: {number: 500}, 30),
    ],
    ids=["nothing", "a counter", "a banner", "their own text"],
)
def test_only_scripts_that_add_text_of_a_pages_own_keep_the_browser(added, expected):
    pages = [(f"{URL}?p={number}", served(GAP, f"start({number}, 'token{number}')")) for number in range(30)]
    assert trials_among(pages, added) == expected


def test_a_route_in_every_pages_menu_is_tried_on_a_few():
    assert trials_among([(f"{URL}?p={number}#!/cart", served("")) for number in range(30)], lambda _: {}) == TRIALS
