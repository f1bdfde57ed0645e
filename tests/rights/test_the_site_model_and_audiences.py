import random

import pytest

from catalog.content import Block, Content
from catalog.index.documents import to_document
from catalog.index.rights.lending import lent_fields
from pipelines.publishing.model import circles
from sites.site import Site
from tests.pipelines.publishing.test_small_publishes import differences, made
from tests.rights.sites_with_rights import SITE, EditedIntranet
from tests.support.modelled import framed, lines, modelled
from tests.support.pages import prose
from tests.support.searching import BASE

HR = '[["hr"]]'
RULED = Site(start=[BASE], access={"/hr/": "hr"})
LOGIN = {"login": {"headers": {"Authorization": "CRAWLER_TOKEN"}}, "roles": ["staff"]}


def article(title, more="", head=""):
    return head + framed(title, f"<h1>{title}</h1><p>{prose(title)}</p>{more}")


def test_link_text_goes_to_the_same_audience_or_a_narrower_one():
    scan = Content("pdf", blocks=[Block("A scan.")])
    links = '<p>See <a href="/a.pdf">{0} alpha</a> and <a href="/hr/b.pdf">{0} beta</a> too.</p>'
    site = {"": article("Front", links.format("Open")), "hr/": article("Pay", links.format("Secret"))}
    pages = modelled(site | {"a.pdf": scan, "hr/b.pdf": scan}, settings=RULED)
    assert (pages["a.pdf"].link_texts, pages["a.pdf"].title, pages["a.pdf"].inbound) == (
        ["Open alpha"],
        "Open alpha",
        1,
    )
    assert pages["hr/b.pdf"].link_texts == ["Open beta", "Secret beta"]


def test_a_document_lists_the_link_texts_that_say_more_than_the_page():
    links = (
        '<p>See <a href="/a">Leave policy</a>, <a href="/a">staff cuts</a> and <a href="/b.pdf">Old plan</a> too.</p>'
    )
    site = {
        "": article("Front", links),
        "a": framed("Leave", "Our policy."),
        "b.pdf": Content("pdf", blocks=[Block("x")]),
    }
    lent = {path: lent_fields(to_document(page)) for path, page in modelled(site).items()}
    assert (lent["a"], lent["b.pdf"]) == (
        {"lent_texts": ["staff cuts"]},
        {"lent_texts": ["Old plan"], "lent_title": True},
    )


def test_copies_fold_within_an_audience_alone():
    pages = modelled(dict.fromkeys(["hr/a", "hr/copy", "open/one", "open/other"], article("Leave")), settings=RULED)
    assert {path: (page.audience, [copy.url for copy in page.copies]) for path, page in pages.items()} == {
        "hr/a": (HR, [BASE + "hr/copy"]),
        "open/one": ("", [BASE + "open/other"]),
    }


def test_a_print_view_of_a_restricted_page_goes_with_it_and_a_mistaken_canonical_link_does_not():
    canonical = f'<link rel="canonical" href="{BASE}hr/pay">'
    site = {"hr/pay": article("Pay"), "print": article("Pay", head=canonical), "a": article("Other", head=canonical)}
    pages = modelled(site, settings=RULED)
    assert pages.keys() == {"hr/pay", "a"} and [copy.url for copy in pages["hr/pay"].copies] == [BASE + "print"]


def test_a_restricted_draft_does_not_make_the_open_manual_an_old_version():
    site = {f"{folder}/{n}": article(f"Step {n}", f"<p>In {folder}.</p>") for folder in ("v1.0", "v2.0") for n in "abc"}
    assert modelled(site)["v1.0/a"].kind == "old version"
    assert modelled(site, settings=Site(start=[BASE], access={"/v2.0/": "beta"}))["v1.0/a"].kind == ""


def test_what_a_list_shows_a_logged_in_crawler_of_restricted_pages_is_left_out():
    titles = {"hr/cuts": "Planned cuts", "fair": "Summer fair", "menu": "Canteen menu"}
    entries = (
        f'<div><h2><a href="/{to}">{title}</a></h2><p>{prose(title)[:90]}</p></div>' for to, title in titles.items()
    )
    site = {path: article(title) for path, title in titles.items()}
    site["news"] = framed("News", f"<h1>News</h1>{''.join(entries)}<h2><a href='/hr/cuts'>Planned cuts</a></h2>End.")
    news = modelled(site, settings=Site(start=[BASE], access={"/hr/": "hr"}, **LOGIN))["news"]
    shown = repr((news.content.blocks, news.borrowed, news.template_text))
    assert "Summer fair" in shown and "Planned" not in shown and prose("Planned cuts")[:20] not in shown
    assert "Planned cuts" in lines(modelled(site, settings=RULED)["news"])  # anyone can read it there


def test_the_smallest_of_many_audiences_still_lose_the_template(monkeypatch):
    monkeypatch.setattr(circles, "MAX_CIRCLES", 1)
    site = {f"p{n}": article(f"Page {n}", head=f'<meta name="siteseek-roles" content="user{n}">') for n in range(7)}
    pages = modelled(site)
    assert [path for path, page in pages.items() if "Riverside Park" in lines(page)] == ["p6"]  # it has no fellows


@pytest.mark.parametrize("seed", range(3))
def test_small_publishes_follow_audiences_as_a_rebuild_does(seed):
    site, dice = EditedIntranet(seed), random.Random(seed)
    documents, model = made(site, site.records.values(), settings=SITE)
    for step in range(25):
        changed = {record.key: record for _ in range(dice.randint(1, 2)) for record in site.edit()}
        altered, kept = made(site, changed.values(), model, settings=SITE)
        expected, model = made(site, site.records.values(), settings=SITE)
        wrong = differences(documents | altered, expected)
        # A model that gives up leaves the template as it was until the next crawl. Rights it gets right at once.
        assert not {name for fields in wrong.values() for name in fields} & {"audience", "link_texts"}, step
        assert not (kept and wrong), step
        documents = expected
