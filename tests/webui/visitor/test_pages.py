import pytest
from hypothesis import given
from hypothesis import strategies as st
from selectolax.lexbor import LexborHTMLParser

from tests.support.serving import refusing_url
from webui.visitor import presenting
from webui.visitor.navigation import page_numbers

pytestmark = pytest.mark.slow


class Shown:
    """A page as a visitor without JavaScript has it."""

    def __init__(self, client, address, **options):
        self.client, self.reply = client, client.get(address, follow_redirects=True, **options)
        self.tree = LexborHTMLParser(self.reply.text)

    def texts(self, selector):
        return [" ".join(node.text().split()) for node in self.tree.css(selector)]

    def attribute(self, selector, name):
        return self.tree.css_first(selector).attributes.get(name)

    def follow(self, text):
        link = next(node for node in self.tree.css("a") if node.text().strip().startswith(text))
        return Shown(self.client, link.attributes["href"])

    @property
    def titles(self):
        return self.texts(".hit-title a")


def test_a_result_shows_its_address_type_place_date_and_size(client, zoo_web):
    shown = Shown(client, "/search?q=tapir")
    assert shown.texts(".summary strong") == ["1 result"]
    assert shown.texts(".crumbs bdi") == [zoo_web.url.removeprefix("http://"), "files", "plan.pdf"]
    assert shown.texts(".badge, mark, .facts > *") == ["PDF", "tapir", "Page 3", "May 6, 2024", "2.4 MB"]
    assert shown.attribute(".hit-title a", "href") == f"{zoo_web.url}/files/plan.pdf"
    assert shown.attribute(".place", "href") == f"{zoo_web.url}/files/plan.pdf#page=3"
    assert Shown(client, "/search?q=wombat").texts(".place") == ["Diet"]


def test_paging_reaches_every_result_once(client):
    first = Shown(client, "/search?q=enclosure")
    second = first.follow("Next")
    third = second.follow("Next")
    assert sorted(first.titles + second.titles + third.titles) == sorted(f"Pen {n}" for n in range(25))
    assert third.texts("a[rel]") == ["Previous"]
    assert Shown(client, "/search?q=enclosure&page=40").titles == third.titles


def test_page_numbers_stay_few():
    assert page_numbers(1, 2) == [1, 2]
    assert page_numbers(5, 90) == [1, 2, 3, 4, 5, 6, 7]
    assert page_numbers(40, 90) == [1, None, 38, 39, 40, 41, 42]
    assert page_numbers(90, 90) == [1, None, 86, 87, 88, 89, 90]


def test_filters_turn_on_combine_and_turn_off(client):
    shop = Shown(client, "/search?q=quokka").follow("shop")
    assert shop.titles == ["Plush toy"]
    assert len(shop.follow("zoo").titles) == len(shop.follow("shop").titles) == 3
    nothing = Shown(client, "/search?q=quokka&site=shop&type=pdf")
    assert nothing.titles == [] and len(nothing.follow("Clear the filters").titles) == 3


def test_sorting_by_date(client):
    assert Shown(client, "/search?q=quokka&site=zoo").follow("Newest").titles == ["Feeding plan", "Quokka"]


def test_a_fallback_says_so_and_offers_the_way_back(client):
    corrected = Shown(client, "/search?q=enclosrue")
    assert corrected.texts(".notice") == ["Showing results for enclosure. Search only for enclosrue"]
    assert corrected.follow("Search only").texts("h1") == ["No results for enclosrue"]
    assert "some of them" in Shown(client, "/search?q=tapir+wombat").texts(".notice")[0]


def test_an_exclusion_says_so_and_offers_the_other_reading(client):
    excluding = Shown(client, "/search?q=quokka+-tapir")
    assert excluding.texts(".notice") == ["Pages with tapir are left out. Search for this text instead"]
    assert excluding.follow("Search for this text").texts(".hit-title a") == ["Feeding plan"]
    as_text = Shown(client, "/search?q=QUOKKA+NOT+TAPIR")
    assert as_text.texts(".notice") == ["Searched for NOT TAPIR as text. Leave out pages with it instead"]
    assert as_text.follow("Leave out").texts(".hit-title a") == excluding.texts(".hit-title a")
    readings = client.get("/api/search?q=quokka+-tapir").json["readings"]
    assert readings == [{"kind": "excluded", "words": ["tapir"], "other_query": "quokka tapir"}]


def test_a_translated_page_is_shown_in_the_language_that_the_visitor_asks_for(client, set_web):
    def titles(address, accepted):
        hits = client.get(f"/api/search?q=safari{address}", headers={"Accept-Language": accepted}).json["hits"]
        return [hit["title"] for hit in hits]

    assert Shown(client, "/search?q=safari&lang=nl_BE").titles == ["Cadeaubon"]
    assert titles("", "de;q=0.5, nl-BE") == ["Cadeaubon"]
    assert titles("&lang=de", "nl") == titles("&lang=%3F", "*") == ["Gutschein"]
    set_web(profiles={"default": {"language": "de"}})
    assert titles("", "nl") == ["Gutschein"]


def test_a_pinned_page_comes_first_and_says_so(client, owner, zoo_web):
    owner.site("https://zoo.example/", "zoo", pins={"quokka": f"{zoo_web.url}/pens/7.html"})
    assert Shown(client, "/search?q=quokka").texts(".hit:first-child .hit-title") == ["Pen 7 Recommended"]


def test_past_a_limit_the_page_says_so(client):
    assert "part of it was left out" in Shown(client, "/search?q=" + "quokka+" * 2000).texts(".notice")[0]
    too_far = Shown(client, "/search?q=quokka&page=1001")
    assert too_far.reply.status_code == 400 and "first 10,000 results" in too_far.texts(".detail")[0]


def test_no_index_yet(client):
    assert Shown(client, "/search?q=quokka&site=fresh").texts("h1") == ["Search is being set up"]


def test_an_engine_that_is_down_gives_503_and_no_trace(client, owner, caplog):
    with refusing_url() as url:
        owner.tables["engine"]["url"] = url
        owner.save()
        shown = Shown(client, "/search?q=quokka")
    assert (shown.reply.status_code, shown.texts("h1")) == (503, ["Search is unavailable"])
    assert shown.attribute("input[name=q]", "value") == "quokka"
    assert url not in shown.reply.text and url in caplog.text and "Traceback" not in caplog.text


@pytest.mark.parametrize("query", ["tapir", "enclosrue", "tapir+wombat"])
def test_the_feed_follows_the_results_that_are_shown(client, query):
    shown = Shown(client, f"/search?q={query}&sort=date")
    assert shown.follow("Follow this search").texts("entry title") == shown.titles != []


@given(st.lists(st.sampled_from(["<mark>", "</mark>", "<", ">", "&lt;", "&", "b", '"', "<b>"])).map("".join))
def test_a_snippet_holds_no_tag_but_mark(snippet):
    assert "<" not in str(presenting.marked(snippet)).replace("<mark>", "").replace("</mark>", "")


def test_breadcrumbs_are_readable_and_short():
    assert presenting.breadcrumbs("https://www.a.example/b%20c/?id=1") == ["a.example", "b c?id=1"]
    assert presenting.breadcrumbs("https://a.example/1/2/3/4/5/6") == ["a.example", "1", "…", "5", "6"]


def test_a_profile_shapes_the_page(client, owner, set_web):
    (owner.folder / "logo.svg").write_text("<svg/>")
    look = {"title": "Zoo <search>", "logo": "logo.svg", "colors": {"accent": "#A50"}, "link_target": "New"}
    set_web(profiles={"zoo": {"sites": ["zoo"], "fields": ["snippet"], "results_per_page": 4, **look}})
    shown = Shown(client, "/search?q=enclosure&profile=zoo").follow("Next")
    assert (len(shown.titles), shown.texts(".brand"), shown.texts(".crumbs")) == (4, ["Zoo <search>"], [])
    assert shown.attribute(".hit-title a", "target") == "_blank"
    assert shown.attribute("input[name=profile]", "value") == "zoo"
    assert "--light-accent: #aa5500;" in shown.texts("style")[0]
    with client.get(shown.attribute(".brand img", "src")) as logo:
        assert logo.text == "<svg/>"


def test_templates_are_overridden_from_a_folder_without_a_restart(client, owner, set_web):
    (owner.folder / "look" / "static").mkdir(parents=True)
    set_web(templates="look")
    assert "Advanced search" in Shown(client, "/search?q=tapir").texts("footer")[0]
    footer = '{% extends "siteseek/base.html" %}{% block footer %}<footer>© {{ query }}</footer>{% endblock %}'
    (owner.folder / "look" / "base.html").write_text(footer, encoding="utf-8-sig")
    (owner.folder / "look" / "static" / "zoo.css").write_text("b {}")
    shown = Shown(client, "/search?q=tapir")
    assert (shown.titles, shown.texts("footer")) == (["Feeding plan"], ["© tapir"])
    assert shown.reply.text.startswith("<!doctype")
    with client.get("/theme/zoo.css") as sheet:
        assert sheet.text == "b {}"
    assert client.get("/theme/../base.html").status_code == 404


def test_a_broken_template_gives_the_error_page_and_names_itself_in_the_log(client, owner, set_web, caplog):
    (owner.folder / "base.html").write_text("{% block %}")
    set_web(templates=".")
    shown = Shown(client, "/search?q=tapir")
    assert (shown.reply.status_code, shown.texts("h1")) == (500, ["Search is unavailable"])
    assert str(owner.folder / "base.html") in caplog.text


@pytest.mark.parametrize(
    ("parameters", "wishes", "count"),
    [
        ("", "de-CH, en;q=0.5", "25 Ergebnisse"),
        ("", "nl, fr;q=0.8, en;q=0.5", "25 résultats"),
        ("", "nl, de;q=0", "25 results"),
        ("&lang=zh-CN", "de", "25 条结果"),
        ("&profile=spanish", "de", "25 resultados"),
    ],
)
def test_the_language_is_chosen(client, set_web, parameters, wishes, count):
    set_web(profiles={"spanish": {"language": "es"}})
    shown = Shown(client, f"/search?q=enclosure{parameters}", headers={"Accept-Language": wishes})
    assert shown.texts(".summary strong") == [count]
