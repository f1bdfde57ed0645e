"""From a crawl to everywhere that a field shows."""

import asyncio
import contextlib

import jsonschema
import pytest
from mcp import Client
from playwright.sync_api import expect

from tests.support.admin import logged_in, text_of
from tests.support.browser import serious_violations
from tests.support.installation import Installation
from tests.support.serving import serving
from tests.support.shop import MARKUP, stock
from tests.support.web import WebSite, moved, page
from tests.support.widget import search, titles
from webui import create_app
from webui.api import assistants
from webui.serving.service import Service

pytestmark = pytest.mark.slow

FIELDS = {
    "brand": {"jsonld": "brand.name"},
    "price": {"css": ".price", "type": "number"},
    "released": {"meta": "released", "type": "date", "label": "On sale since"},
}
ADMIN = "/admin/sites/main/fields"


@pytest.fixture(scope="module")
def shop(tmp_path_factory, module_engine):
    """It was crawled once before its fields were declared."""
    with contextlib.closing(WebSite()) as web:
        stock(web)
        shop = Installation(tmp_path_factory.mktemp("shop"), module_engine)
        shop.tables |= {"insight": {"query_log": False}, "web": {"allowed_origins": [web.url]}}
        for fields in (None, FIELDS):
            shop.site(web, fields=fields)
            assert shop.crawl()["state"] == "published"
        with serving(shop) as server:
            shop.web, shop.url = web, server.url
            yield shop


@pytest.fixture
def api(shop):
    return create_app(shop.path).test_client()


@pytest.fixture
def admin(shop):
    yield logged_in(shop)
    shop.save()


def test_the_api_filters_sorts_counts_and_describes_them(api):
    reply = api.get("/api/search?q=feeder&field=brand:acme&field=Brand:Zenith+Ltd&field=price:..1200&sort=-price").json
    assert [hit["fields"]["price"] for hit in reply["hits"]] == [1200, 80, 9.5]
    assert reply["hits"][0]["fields"] == {"brand": "Zenith Ltd", "price": 1200, "released": "2023-03-02"}
    assert reply["facets"]["section"] == [{"value": "Bird care", "count": 2}, {"value": "Garden", "count": 1}]
    document = api.get("/api/openapi.json").json
    schemas = document["components"]["schemas"]
    jsonschema.validate(reply, schemas["Results"] | {"components": document["components"]})
    assert schemas["Hit"]["properties"]["fields"]["properties"]["price"] == {"type": "number", "title": "Price (£)"}
    assert '"-released"' in api.get("/api/openapi.json").text


@pytest.mark.parametrize("wrong", ["field=brand", "field=colour:red", "field=price:x", "field=site:main", "sort=-size"])
def test_a_wrong_parameter_is_named(api, wrong):
    reply = api.get(f"/api/search?q=feeder&{wrong}")
    assert reply.status_code == 400 and reply.json["error"].startswith(wrong.partition("=")[0])


def test_the_help_and_the_advanced_form_know_them(api):
    assert "price:10..100" in api.get("/help").text and "On sale since: latest first" in api.get("/advanced").text
    found = api.get("/advanced", query_string={"all": 'feeder brand:"Zenith Ltd"'}, follow_redirects=True)
    assert text_of(found, ".hit-title") == "Feeder 1"


def test_the_command_and_assistants_have_them(shop):
    shown = shop.run("search", "feeder", "--field", "brand:Acme", "--sort", "-price").stdout
    assert shown.index("brand: Acme | price: 80 | released: 2024-03-03") < shown.index("price: 9.5")

    async def ask():
        async with Client(assistants.create_server(Service(shop.path), "default")) as client:
            return await client.call_tool("search", {"query": "feeder", "field": ["price:..4"], "sort": "price"})

    found = asyncio.run(ask()).structured_content
    assert [hit["fields"]["price"] for hit in found["hits"]] == [3, 4]
    assert {each["name"]: each["values"] for each in found["fields"]}["brand"] == {"Maker A": 1, "Maker B": 1}


def test_they_travel_in_a_catalog(shop, siteseek):
    path = siteseek.folder / "shop.catalog"
    assert shop.run("export", "main", str(path)).returncode == 0
    assert siteseek.json("import", str(path))["state"] == "published"
    assert siteseek.find('price:>1000 section:garden brand:"zenith ltd"', shop.web) == ["/p1"]


def test_a_visitor_narrows_and_sorts_on_the_results_page(shop, tab):
    tab.goto(f"{shop.url}/search?q=feeder")
    tab.locator(".facet", has_text="Brand").get_by_text("More").click()
    tab.get_by_role("link", name=MARKUP).click()
    expect(tab.locator(".values")).to_contain_text(f"Brand{MARKUP} Price£260 On sale sinceMar 11, 2023")
    tab.get_by_role("link", name="Clear the filters").click()
    price = tab.locator(".facet", has_text="Price")
    price.get_by_text("Choose a range").click()
    price.get_by_label("From").fill("9.5")
    assert serious_violations(tab) == []
    price.get_by_role("button", name="Apply").click()
    tab.get_by_role("link", name="Bird care").click()
    tab.locator(".sort summary").click()
    tab.get_by_role("link", name="Price: low to high").click()
    expect(titles(tab)).to_have_text([f"Feeder {number}" for number in (0, 6, 8, 2, 10)])
    expect(tab.locator(".facet [aria-current] .label")).to_have_text(["Bird care", "From £9.50"])


def test_a_visitor_narrows_and_sorts_in_the_widget(shop, tab):
    shop.web["/host"] = page(f'<main><script src="{shop.url}/widget.js" data-mode="inline"></script></main>')
    tab.goto(f"{shop.web.url}/host")
    search(tab, "feeder")
    for menu, choice in (("Brand", "Acme"), ("Order", "Price: high to low")):
        tab.locator("summary", has_text=menu).click()
        assert serious_violations(tab) == []
        tab.get_by_role("button", name=choice).click()
        expect(tab.locator("summary", has_text=choice)).to_be_focused()
    shown = ["Acme", "£80", "Mar 3, 2024", "Acme", "£9.50", "Mar 1, 2022", "Acme", "Mar 12, 2024"]
    expect(tab.locator(".values dd")).to_have_text(shown)
    search(tab, "feeder price:260")
    expect(tab.locator(".values dd").first).to_have_text(MARKUP)


def test_the_owner_is_shown_where_a_text_gives_no_value(shop, admin):
    assert f"On 1 page its text gives no value, as on {shop.web.url[7:]}/p11 11" in text_of(admin.get(ADMIN))
    inspected = text_of(admin.get(f"/admin/why?url={shop.web.url}/p11"))
    assert "brand: Acme" in inspected and 'price has no value. "On request" holds no number' in inspected


def test_the_owner_adds_a_field_that_the_pages_hold(shop, admin):
    offered = admin.press(ADMIN, "Find fields")
    assert text_of(offered, "#offers .strong") == "kind item_condition sku weight"
    admin.press(offered, "Add weight")
    assert shop.config.sites["main"].fields["weight"].model_dump(exclude_defaults=True) == {
        "jsonld": "weight.value",
        "type": "number",
    }


def test_the_owner_tries_a_field_before_saving_it(shop, admin):
    shop.web["/old"] = moved("/p1")
    form, before = admin.press(ADMIN, "Declare it…", {"field": "Cost"}), len(shop.web.seen)
    tried = admin.press(form, "Try", {"css": ".price", "type": "number", "address": f"{shop.web.url}/old"})
    assert text_of(tried, "#trial td").endswith("/p1 £1,200.00 1200£") and "cost" not in shop.path.read_text()
    assert [path for path in shop.web.paths()[before:] if path.startswith("/p")] == ["/p1"]
    assert "answered 404" in text_of(admin.press(tried, "Try", {"address": f"{shop.web.url}/none"}), "#trial td")
    admin.press(tried, "Save")
    assert shop.config.sites["main"].fields["cost"].css == ".price"
    admin.press("/admin/sites/main/field/cost", "Remove this field")
    admin.press(admin.press(ADMIN, "Declare it…", {"field": "status"}), "Save")
    assert list(shop.config.sites["main"].fields) == [*FIELDS, "status"]
    assert "has a meaning in searches" in text_of(admin.press(ADMIN, "Declare it…", {"field": "year"}), ".note")


def test_a_field_is_tried_on_a_file_before_the_first_crawl(siteseek):
    (folder := siteseek.folder / "files").mkdir()
    (folder / "a.html").write_text('<html lang="en"><meta name="due" content="01/02/2024"><p>Plan')
    siteseek.site([str(folder)], fields={"due": {"meta": "due", "type": "date"}})
    admin, form = logged_in(siteseek), "/admin/sites/main/field/due"
    doubtful = admin.press(form, "Try", {"address": str(folder / "a.html")})
    assert "the day or the month may come first" in text_of(doubtful, "#trial td")
    assert text_of(admin.press(doubtful, "Try", {"locale": "en-GB"}), "#trial .strong") == "2024-02-01"
