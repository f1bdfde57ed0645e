import jsonschema
import pytest

from catalog.engine import indices
from catalog.index.swap import rollback
from tests.support.serving import bearer, entry, publish, refusing_url
from webui import create_app
from webui.searches import lookups


def titles(reply):
    assert reply.status_code == 200, reply.text
    return [hit["title"] for hit in reply.json["hits"]]


def test_a_search_covers_every_public_site(client, zoo_web):
    reply = client.get("/api/search?q=quokka&site=&page=&size=")
    assert sorted(titles(reply)) == ["Feeding plan", "Plush toy", "Quokka"]
    assert (reply.json["total"], reply.json["mode"], reply.json["suggestion"]) == (3, "all", None)
    (plan,) = (hit for hit in reply.json["hits"] if hit["type"] == "pdf")
    assert (plan["site"], plan["link"]) == ("zoo", f"{zoo_web.url}/files/plan.pdf#page=3")
    assert "<mark>quokka</mark>" in plan["snippet"]


@pytest.mark.parametrize(
    ("parameters", "expected"),
    [
        ("site=shop", ["Plush toy"]),
        ("site=+SHOP&site=fresh", ["Plush toy"]),
        ("type=PDF", ["Feeding plan"]),
        ("language=de", ["Plush toy"]),
        ("year=2021", ["Quokka"]),
        ("site=zoo&sort=date", ["Feeding plan", "Quokka"]),
        ("site=zoo&sort=date&size=1&page=2", ["Quokka"]),
    ],
)
def test_parameters_narrow_order_and_page(client, parameters, expected):
    assert titles(client.get(f"/api/search?q=quokka&{parameters}")) == expected


def test_as_typed_turns_the_fallback_off(client):
    assert client.get("/api/search?q=enclosrue").json["mode"] == "corrected"
    assert titles(client.get("/api/search?q=enclosrue&as_typed=true")) == []


@pytest.mark.parametrize(
    "parameter", ["size=51", "size=0", "page=-1", "page=x", "page=²", "page=" + "9" * 5000, "sort=up", "year=x"]
)
def test_a_wrong_parameter_is_named(client, parameter):
    reply = client.get(f"/api/search?q=quokka&{parameter}")
    assert reply.status_code == 400
    assert reply.json["error"].startswith(parameter.partition("=")[0])


def test_a_site_that_awaits_its_crawl_is_not_ready(client):
    reply = client.get("/api/search?q=quokka&site=fresh")
    assert (titles(reply), reply.json["ready"]) == ([], False)
    assert client.get("/api/suggest?q=quo&site=fresh").json == []


def test_a_profile_sets_the_sites_and_the_size(client, set_web):
    set_web(profiles={"pens": {"sites": "zoo", "results_per_page": 3}, "default": {"sites": ["shop"]}})
    assert len(titles(client.get("/api/search?q=enclosure&profile=pens"))) == 3
    assert titles(client.get("/api/search?q=quokka")) == ["Plush toy"]
    assert client.get("/api/search?q=quokka&profile=pens&site=shop").status_code == 404


def test_a_publish_and_a_rollback_show_at_once(siteseek):
    siteseek.tables["insight"] = {"query_log": False}
    siteseek.site("https://main.example/")
    client = create_app(siteseek.path).test_client()
    for title in ("First", "Second"):
        publish(siteseek.engine, "main", [entry("https://main.example/", title, "quokka")])
        assert titles(client.get("/api/search?q=quokka")) == [title]
    rollback(siteseek.engine, "main")
    assert titles(client.get("/api/search?q=quokka")) == ["First"]


def test_a_search_that_a_clean_up_overtakes_runs_again(siteseek, monkeypatch):
    siteseek.tables["insight"] = {"query_log": False}
    siteseek.site("https://main.example/")
    engine, resolve = siteseek.engine, lookups.visible_generations
    old = publish(engine, "main", [entry("https://main.example/", "First", "quokka")])

    def overtaken(*arguments):
        generations = resolve(*arguments)
        if generations["main"].index == old.index:
            publish(engine, "main", [entry("https://main.example/", "Second", "quokka")])
            indices.delete(engine, old.index)
        return generations

    monkeypatch.setattr(lookups, "visible_generations", overtaken)
    assert titles(create_app(siteseek.path).test_client().get("/api/search?q=quokka")) == ["Second"]


def closed(schema):
    """The document allows later fields; the test allows none that it does not list."""
    if isinstance(schema, dict):
        extra = {"additionalProperties": False} if "required" in schema else {}
        return {key: closed(value) for key, value in schema.items()} | extra
    return schema


def test_the_openapi_document_describes_the_real_replies(client, owner, set_web):
    document = closed(client.get("/api/openapi.json").json)
    rules, areas = client.application.url_map.iter_rules(), ("api.", "writes.", "records.")
    routes = {rule.rule.replace("<", "{").replace(">", "}") for rule in rules if rule.endpoint.startswith(areas)}
    assert set(document["paths"]) == routes
    statuses = set()

    def check(address, **options):
        reply = client.get(address, **options)
        described = document["paths"][reply.request.path]["get"]["responses"][str(reply.status_code)]
        if "$ref" in described:
            described = document["components"]["responses"][described["$ref"].rpartition("/")[2]]
        schema = described["content"][reply.mimetype]["schema"]
        jsonschema.validate(reply.json, schema | {"components": document["components"]})
        statuses.add(reply.status_code)

    for query in ("quokka", "enclosrue", "quokka+enclosure", "", "x&size=99", "x&site=none", "x&site=fresh"):
        check(f"/api/search?q={query}")
    for address in ("/api/suggest?q=quo", "/api/profile", "/api/profile?profile=none", "/api/openapi.json", "/healthz"):
        check(address)
    check("/api/search?q=x", headers=bearer("staff", lifetime=-600))
    with refusing_url() as url:
        owner.tables["engine"]["url"] = url
        set_web(rate_limit=1)
        for address in ("/healthz", "/api/search?q=x", "/api/search?q=x"):
            check(address, environ_base={"REMOTE_ADDR": "192.0.2.1"})
    assert statuses == {200, 400, 401, 404, 429, 503}
