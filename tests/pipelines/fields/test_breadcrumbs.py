import json

import pytest

from tests.support.pages import URL, read

LISTED = {
    "@type": "BreadcrumbList",
    "itemListElement": [
        {"position": 3, "name": "Pay"},
        {"position": 1, "name": "Acme", "item": "https://example.org/"},
        {"position": 2, "item": {"@id": "https://example.org/?p=2", "name": "People"}},
    ],
}


@pytest.mark.parametrize(
    "markup",
    [
        f'<script type="application/ld+json">{json.dumps({"@graph": [LISTED]})}</script>',
        '<nav aria-label="Breadcrumb"><ol><li><a href="/">Start</a><li><a href="/hr/">People</a> ›<li>Pay</ol></nav>',
        '<body class="has-breadcrumbs"><div id="breadCrumb">You are here: <a href="/en/">Acme</a> &gt; '
        '<a href="/hr">People</a> &gt; <span class="breadcrumb_last">Pay</span></div>',
        f'<ul class="crumbs"><li>You are in:<li><a href="/index.html"><img></a><li>People<li><a href="{URL}">Pay</a>'
        '<li><a href="https://elsewhere.example/">Edit</a></ul>',
        '<div class="with-breadcrumb"><ul><li><a href="/x">Menu</a></ul><ol class="breadcrumb"><li><a href="/">Home</a>'
        '<li><a href="/hr/">People</a><ul class="crumb-menu"><li><a href="/it/">IT</a></ul><li>Pay</ol></div>',
    ],
)
def test_a_trail_is_read_without_its_home_page(markup):
    assert read(markup).trail == ["People", "Pay"]


def test_a_trail_may_stop_short_of_the_page():
    assert read('<p class="breadcrumbs"><a href="/">Home</a> / <a href="/hr/">People</a> /').trail == ["People", ""]


def test_a_page_about_crumbs_has_no_trail():
    assert read('<div class="crumble">Bake the <a href="/a">apples</a> under <a href="/b">crumbs</a>.').trail == []
    assert read('<div class="no-breadcrumbs"><ul><li><a href="/a">News</a><li><a href="/b">Shop</a></ul>').trail == []
