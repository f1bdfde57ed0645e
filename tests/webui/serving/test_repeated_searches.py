import pytest

from catalog.search.throughput import searchers
from tests.support.installation import Installation
from tests.support.serving import bearer, entry, publish
from webui import create_app


@pytest.fixture
def searched(monkeypatch):
    """The queries that were really searched for."""
    queries, search = [], searchers.search

    def noting(engine, sites, generations, request, ranking):
        queries.append(request.query)
        return search(engine, sites, generations, request, ranking)

    monkeypatch.setattr(searchers, "search", noting)
    return queries


def titles(client, query, **options):
    return [hit["title"] for hit in client.get(f"/api/search?q={query}", **options).json["hits"]]


def test_a_repeat_is_answered_from_memory_and_still_counted(client, searched):
    first, second = (client.get("/api/search?q=quokka").json for _ in range(2))
    assert first["hits"] and first | {"seconds": 0} == second | {"seconds": 0}
    assert searched == ["quokka"]
    assert 'siteseek_searches_total{outcome="found"} 2.0' in client.get("/metrics").text


def test_another_page_or_filter_is_another_search(client):
    assert set(titles(client, "enclosure")).isdisjoint(titles(client, "enclosure&page=2"))
    assert len(titles(client, "quokka")) == 3 and titles(client, "quokka&type=pdf") == ["Feeding plan"]


def test_no_audience_gets_the_results_of_another(client):
    for _ in range(2):
        assert titles(client, "wolverine", headers=bearer("staff")) == ["Wolverine pay"]
        assert titles(client, "wolverine") == []


def test_a_new_setting_applies_to_the_next_repeat(client, owner):
    assert titles(client, "marsupial") == []
    owner.site("https://zoo.example/", "zoo", synonyms=[["marsupial", "wombat"]])
    assert titles(client, "marsupial") == ["Burrows"]


def test_a_publish_and_a_hidden_page_apply_to_the_next_repeat(tmp_path, engine):
    owner = Installation(tmp_path, engine)
    owner.tables["insight"] = {"query_log": False}
    owner.site("https://example.org/")
    client = create_app(owner.path).test_client()
    for title in ("Before", "After"):
        publish(engine, "main", [entry("https://example.org/okapi", title, "okapi")])
        assert titles(client, "okapi") == [title]
    owner.json("hide", "https://example.org/okapi")
    assert titles(client, "okapi") == []
