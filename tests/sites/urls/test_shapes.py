import pytest
from hypothesis import given
from hypothesis import strategies as st

from sites.urls.shapes import family_of, view_of

HOST = "https://example.org"


@pytest.mark.parametrize(
    ("page", "link", "shape"),
    [
        ("/wiki/Blue_badge", "/w/index.php?title=Blue+badge&action=edit", "/w/index.php?action=edit&title=*"),
        ("/wiki/Caf%C3%A9", "/wiki/Special:WhatLinksHere/Caf%C3%A9", "/wiki/special:whatlinkshere/*"),
        ("/2024/06/potholes/", "/2024/06/potholes/feed/", "/#/#/*/feed/"),
        ("/doku.php?id=hr:leave", "/doku.php?id=hr:leave&do=revisions", "/doku.php?do=revisions&id=*"),
        ("/viewtopic.php?t=7", "/posting.php?mode=quote&p=52", "/posting.php?mode=quote&p=#"),
        ("/node/12", "/node/12/edit", "/node/*/edit"),
        ("/docs/install", "/docs/upgrade", None),
        ("/members?offset=1", "/members?offset=2", None),
        ("/forum/otters", "/forum/otters/4711", None),
        ("/about", "/de/about", None),
        ("/about", "/about?lang=de", None),
    ],
)
def test_a_view_is_told_from_a_thing_in_its_own_right(page, link, shape):
    view = view_of(HOST + link, HOST + page)
    assert (view and view.shape.removeprefix("example.org")) == shape


@pytest.mark.parametrize(
    ("link", "family"),
    [
        ("/user/alice/", "/user/*"),
        ("/node/12/flag", "/node/#/flag"),
        ("/2024/06/street-lights/", "/#/#/*"),
        ("/reply.php?to=bob&id=5", "/reply.php?id=*&to=*"),
    ],
)
def test_families(link, family):
    assert family_of(HOST + link) == "example.org" + family


@given(*[st.text("ab1/?&=%._:+-é", max_size=30).map((HOST + "/").__add__)] * 2)
def test_any_two_urls_have_shapes_on_their_host(link, page):
    view = view_of(link, page)
    assert family_of(link).startswith("example.org/") and (not view or view.shape.startswith("example.org/"))
