"""docs/indices.md, docs/insight.md and the saved objects, against indices that a real crawl and real searches made."""

import contextlib
import json
import re
from pathlib import Path

import pytest

from catalog.history.insight import insight
from es_mappings.dashboards import PRODUCTS
from tests.support.admin import logged_in
from tests.support.installation import Installation
from tests.support.serving import entry, publish
from tests.support.supervised import eventually
from tests.support.web import WebSite, anchors, page

DOCS = Path(__file__).parents[3] / "docs"
MANUAL = (DOCS / "indices.md").read_text(encoding="utf-8")
SECTIONS = {"Pages": "public", "Crawl records": "store-intranet", "Runs": "runs", "The query log": "queries"}


@pytest.fixture(scope="module")
def owner(tmp_path_factory, module_engine):
    owner = Installation(tmp_path_factory.mktemp("indices"), module_engine)
    with contextlib.closing(WebSite()) as web:
        web.add({"/hours": page("Our opening hours are short." + anchors("/lost"), "Hours")})
        owner.site(web, "intranet")
        owner.crawl(name="intranet")
    publish(module_engine, "staff", [entry("https://staff.example/", "Rota", "Secret opening hours.")], ["staff"])
    owner.admin, owner.web = logged_in(owner), web
    for query in ("hours", "zzzzzz"):
        owner.admin.get(f"/search?q={query}")
    owner.admin.client.post("/api/click", query_string={"q": "hours", "url": f"{web.url}/hours", "rank": 1})
    eventually(lambda: insight(module_engine, 1).clicked_pages)
    return owner


def test_the_example_queries_find_what_they_promise(owner):
    examples = re.findall(r"```http\n(\w+) /siteseek(\S+)\n(.*?)```", MANUAL, re.DOTALL)
    replies = [
        owner.engine.request(verb, f"/{owner.engine.prefix}{path}", json.loads(body)) for verb, path, body in examples
    ]
    phrase, types, broken, runs, failures = replies
    assert [hit["_source"]["url"] for hit in phrase["hits"]["hits"]] == [f"{owner.web.url}/hours"]
    (html,) = types["aggregations"]["types"]["buckets"]
    assert (html["key"], html["doc_count"]) == ("html", 2) and html["bytes"]["value"] > 0
    assert [hit["_source"]["url"] for hit in broken["hits"]["hits"]] == [f"{owner.web.url}/lost"]
    assert [hit["_source"]["state"] for hit in runs["hits"]["hits"]] == ["published"]
    assert [row["key"] for row in failures["aggregations"]["queries"]["buckets"]] == ["zzzzzz"]


@pytest.mark.parametrize("section", SECTIONS)
def test_the_documented_fields_have_the_documented_types(owner, section):
    rows = re.findall(r"^\| (`.*?`) \| (\w+) \|", MANUAL.split(f"\n## {section}\n")[1].split("\n## ")[0], re.MULTILINE)
    documented = {name.strip("`"): kind for names, kind in rows for name in names.split(", ")}
    (index,) = owner.engine.request("GET", f"/{owner.engine.prefix}-{SECTIONS[section]}/_mapping").values()
    real = {name: field.get("type") for name, field in index["mappings"]["properties"].items()}
    assert len(documented) > 8 and documented.items() <= real.items()
    assert section != "The query log" or documented == real


def test_every_metric_is_documented(owner):
    served = re.findall(r"^# TYPE (\S+)", owner.admin.get("/metrics").text, re.MULTILINE)
    documented = re.findall(r"`(siteseek_\w+)`", (DOCS / "insight.md").read_text(encoding="utf-8"))
    assert {name for name in served if not name.endswith("_created")} == set(documented)


@pytest.mark.parametrize("product", PRODUCTS)
def test_each_chart_of_the_dashboard_has_data_under_another_prefix(owner, product):
    text = owner.run("dashboards", product).stdout
    assert text == owner.admin.get(f"/admin/dashboards/{product}.ndjson").text
    objects = {(each["type"], each["id"]): each for each in map(json.loads, text.splitlines())}
    (dashboard,) = [each for (kind, _), each in objects.items() if kind == "dashboard"]
    panels = json.loads(dashboard["attributes"]["panelsJSON"])
    references = {each["name"].rpartition(":")[2]: each for each in dashboard["references"]}
    assert len(panels) > 5
    for panel in panels:
        chart = objects["visualization", references[panel["panelRefName"]]["id"]]
        view = objects["index-pattern", chart["references"][0]["id"]]["attributes"]
        source = json.loads(chart["attributes"]["kibanaSavedObjectMeta"]["searchSourceJSON"])
        groupings = json.loads(chart["attributes"]["visState"])["aggs"][1:]
        fields = [each["params"]["field"] for each in groupings]
        body = {
            "query": {"query_string": {"query": source["query"]["query"] or "*"}},
            "aggs": {field: {"terms": {"field": field}} for field in fields},
        }
        found = owner.engine.request("POST", f"/{view['title']}/_search", body)["aggregations"]
        assert all(found[field]["buckets"] for field in fields), chart["id"]
        if "fields" in view:
            assert set(fields) <= {field["name"] for field in json.loads(view["fields"]) if field["aggregatable"]}
