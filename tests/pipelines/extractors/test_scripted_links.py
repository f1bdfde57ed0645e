"""Where a page leads by a route, a click handler, a jump menu or a viewer."""

import html

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.pages import URL, read

SITE = "https://example.org"


def targets(markup, **options):
    return [link.url.removeprefix(SITE) for link in read(markup, **options).links]


def menu(handler, *values):
    return f'<select onchange="{handler}">' + "".join(f'<option value="{value}">Go' for value in values) + "</select>"


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("""<a href="javascript:;" onclick="location.href='/n?from=2'; return false">Next</a>""", ["/n?from=2"]),
        ("""<a href="JavaScript:window.open(%27map%27, 'w')">Map</a>""", ["/docs/map"]),
        ("""<a href="javascript:popUp('map.html', 400)">Map</a>""", ["/docs/map.html"]),
        ("""<table><tr ONCLICK='document.location = "/a"'><td>x<tr data-href="/b"><td>y</table>""", ["/a", "/b"]),
        ("""<input type=button value=On onclick="location.assign('/a')"><img onclick="open('/b')">""", ["/a", "/b"]),
        (menu("", "", "/2020/", "2021.html", "red", "Europe/Berlin"), ["/2020/", "/docs/2021.html"]),
        (menu("location = this.options[this.selectedIndex].value", "#", "staff"), ["/docs/staff"]),
        (menu("location.href = '/year/' + this.value + '.html'", "0", "2020"), ["/year/2020.html"]),
    ],
)
def test_a_control_that_leads_on_is_a_link(markup, expected):
    assert targets(markup) == expected


@pytest.mark.parametrize(
    "markup",
    [
        """<button onclick="location = '/item/' + id">On</button>""",
        """<button onclick="if (location.href == '/a') showTab('b'); track('/c')">On</button>""",
        """<button onclick="if (confirm('Sure?')) location = '/a'">On</button>""",
        """<button onclick="location = '/a?do=deleteItem'">On</button>""",
        """<button onclick="location = '/a'">Löschen</button>""",
        """<button onclick="location = '/a'"><i></i><span>Sign out</span></button>""",
        """<button data-href="/a" data-method="post">On</button>""",
        """<button onclick="location = '/a'" disabled>On</button>""",
        """<button onclick="location = 'file:///srv/a'">On</button>""",
        """<select><option value="/a">Log out<option value="/a/remove">On</select>""",
        menu("this.form.submit()", "price", "10"),
    ],
)
def test_a_control_that_acts_or_names_no_whole_address_is_no_link(markup):
    assert targets(markup) == []


def test_only_the_shown_label_of_a_control_names_its_target():
    go = """onclick="location = '/a'" """
    markup = f"<button {go}>Map</button><div {go}>A card</div><p data-nosnippet><button {go}>Price</button></p>"
    markup += f"<p data-siteseek-ignore><button {go}>Old</button></p><button {go}>On <i data-nosnippet>X</i></button>"
    assert [link.text for link in read(markup).links] == ["Map", "", "", "", ""]


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ('<iframe src="/js/web/viewer.html?file=%2Ff%2Fa%2520b.pdf#page=2"></iframe>', ["/f/a%20b.pdf"]),
        ('<a href="/js/web/viewer.html?file=%2Fget%3Fid%3D7">Guide</a>', ["/get?id=7"]),
        ('<iframe src="/ViewerJS/#../f/a.odt"></iframe>', ["/f/a.odt"]),
        (f'<iframe src="https://other.example/gview?embedded=true&url={SITE}/a.pdf"></iframe>', ["/a.pdf"]),
        ('<iframe src="/show?doc=/f/a.pdf"></iframe>', ["/show?doc=/f/a.pdf", "/f/a.pdf"]),
        ('<iframe src="/download.php?file=a.pdf"></iframe>', ["/download.php?file=a.pdf"]),
        ('<a href="/review?file=/a.pdf">Review</a>', ["/review?file=/a.pdf"]),
        ('<div data-pdf="/a.pdf"></div><pdf-book src="b.pdf?v=2"></pdf-book>', ["/a.pdf", "/docs/b.pdf?v=2"]),
        ("""<script>const url = "\\/a.pdf"; pdfjsLib.getDocument(url); say(folder + 'b.pdf')</script>""", ["/a.pdf"]),
        ("""<script>track('/a.pdf')</script><code>PDFObject.embed("/b.pdf")</code>""", []),
    ],
)
def test_a_viewer_leads_to_its_document(markup, expected):
    assert targets(markup) == expected


@pytest.mark.parametrize(
    ("address", "target", "fragment"),
    [
        ("#/guide", URL + "#/guide", ""),
        ("/app#!/café?page=2", SITE + "/app#!/caf%C3%A9?page=2", ""),
        ("#/guide#setup", URL + "#/guide", "setup"),
        ("#/", URL, ""),
        ("#/pets/get", URL, "/pets/get"),
    ],
)
def test_a_route_is_part_of_an_address_unless_an_element_has_it_for_an_id(address, target, fragment):
    [link] = read(f'<a href="{address}">x</a><p id="/pets/get">Lists pets').links
    assert (link.url, link.fragment) == (target, fragment)


@given(st.lists(st.sampled_from([*"'\"()+=#/?%\\ é", "location", "open", "this.value", ".pdf", "file="]), max_size=12))
def test_any_handler_gives_plain_web_urls_or_nothing(pieces):
    code = html.escape("".join(pieces))
    markup = f'<a href="javascript:{code}" onclick="{code}">x</a>{menu(code, code)}<iframe src="viewer.html?{code}">'
    for link in read(markup).links:
        assert link.url.startswith("https://") and link.url.isascii() and " " not in link.url
