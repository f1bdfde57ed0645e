"""Each folder here holds what one release really wrote and answered. make_sample.py adds the folder of a new one."""

import json

import msgspec
import pytest

from catalog.engine import indices, reads
from catalog.history.insight import insight
from sites.config import load_config
from tests.conftest import scratch_engine
from tests.support.serving import SECRET, bearer
from tests.upgrades import library
from tests.upgrades.library import PUBLIC
from tests.upgrades.sample import HERE, install, read, restore
from webui import create_app

pytestmark = pytest.mark.slow

# Those that docs/indices.md lists.
PAGE_FIELDS = (
    "site", "url", "host", "type", "language", "year", "date", "size", "inbound",
    "title", "text", "description", "keywords", "headings", "definitions", "link_texts",
)  # fmt: skip


@pytest.fixture(scope="module", params=sorted(path.parent.name for path in HERE.glob("*/answers.json")))
def sample(request):
    return HERE / request.param


def upgraded(sample, folder, engine):
    owner = install(sample, folder, engine)
    owner.stored, owner.answers = read(sample / "indices.json.gz", engine), read(sample / "answers.json", engine)
    owner.tables["insight"]["query_log"] = False  # a late entry would make its index again after the clean-up
    owner.save()
    restore(engine, owner.stored)
    return owner


@pytest.fixture(scope="module")
def untouched(sample, tmp_path_factory, engine_url):
    """For the tests that only read."""
    with scratch_engine(engine_url) as engine:
        yield upgraded(sample, tmp_path_factory.mktemp("upgraded"), engine)


@pytest.fixture
def owner(sample, tmp_path, engine):
    return upgraded(sample, tmp_path, engine)


@pytest.fixture(autouse=True)
def token_secret(monkeypatch):
    monkeypatch.setenv("SITESEEK_TOKEN_SECRET", SECRET)


def known_part(now, then):
    """`now` without the keys that `then` lacks: a later release may add some."""
    if isinstance(now, dict) and isinstance(then, dict):
        return {key: known_part(now[key], then[key]) for key in then if key in now}
    if isinstance(now, list) and isinstance(then, list) and len(now) == len(then):
        return [known_part(*pair) for pair in zip(now, then, strict=True)]
    return now


def found(reply):
    """Ranking and snippets may get better. What matches may not change."""
    hits = sorted((hit["url"], hit["site"], hit["type"], hit["title"], hit["date"]) for hit in reply["hits"])
    return reply["total"], reply["mode"], hits


def assert_searches_as_before(installation, answers):
    client = create_app(installation.path).test_client()
    for search in answers["searches"]:
        headers = bearer(*search["roles"]) if search["roles"] else {}
        reply = client.get("/api/search", query_string={"q": search["query"]}, headers=headers)
        assert found(reply.json) == found(search["reply"]), (search["query"], search["roles"])


def assert_holds_the_pages(installation, stored):
    for name in ("library", "staff"):
        alias = indices.site_alias(installation.engine, name)
        (then,) = (index["documents"] for index in stored.values() if alias in index["aliases"])
        now = dict(reads.scan(installation.engine, alias, None, True))
        assert now.keys() == then.keys()
        for key, page in then.items():
            assert [now[key].get(field) for field in PAGE_FIELDS] == [page.get(field) for field in PAGE_FIELDS]


def test_the_configuration_loads_with_the_same_values(sample):
    then = json.loads((sample / "answers.json").read_text("utf-8").replace("{folder}", str(sample)))["settings"]
    assert known_part(load_config(sample / "every-key.toml").model_dump(mode="json"), then) == then


def test_the_public_and_members_find_what_they_found(untouched):
    assert_searches_as_before(untouched, untouched.answers)


def test_status_lists_the_same_generations_and_runs(untouched):
    assert known_part(untouched.json("status"), untouched.answers["status"]) == untouched.answers["status"]


def test_why_knows_each_url(untouched):
    facts = ("outcome", "site", "status", "target", "title", "fetched", "linked_from", "kept", "dropped")
    for url, then in untouched.answers["why"].items():
        now = msgspec.to_builtins(untouched.why(url))
        assert {fact: now[fact] for fact in facts} == {fact: then[fact] for fact in facts}


def test_the_query_log_still_counts(untouched):
    counts = insight(untouched.engine, 3650)
    assert (counts.totals.searches, counts.clicked_pages) == (
        len(untouched.answers["searches"]),
        [(f"{PUBLIC}/fees.html", 1)],
    )


def assert_catalogs_import_whole(folder, sample, fresh):
    fresh.tables |= {"insight": {"query_log": False}, "ranking": {"meaning": False}}
    fresh.save()
    for name in ("library", "staff"):
        assert fresh.json("import", str(folder / f"{name}.catalog"))["state"] == "published"
    assert_holds_the_pages(fresh, read(sample / "indices.json.gz", fresh.engine))
    assert_searches_as_before(fresh, read(sample / "answers.json", fresh.engine))


def test_its_catalogs_import_whole_with_their_roles_and_settings(sample, siteseek):
    assert_catalogs_import_whole(sample, sample, siteseek)


def test_its_indices_export_whole(sample, untouched, siteseek):
    for name in ("library", "staff"):
        untouched.json("export", name, f"{name}.catalog")
    assert_catalogs_import_whole(untouched.folder, sample, siteseek)


def test_a_rollback_reaches_its_earlier_generation(owner):
    assert owner.json("rollback", "library")["pages"] == 7
    assert (owner.find("nine"), owner.find("sunrise")) == ([f"{PUBLIC}/hours.html"], [])


def test_a_reindex_publishes_its_store(owner):
    for name in ("library", "staff"):
        assert owner.json("reindex", name)["state"] in ("published", "unchanged")
    assert_searches_as_before(owner, owner.answers)


def test_words_are_read_as_before_until_a_publish_rebuilds_the_index(owner):
    queries = ("child", "Buch", "storytime", "puppet", "salary")
    story, german, pay = [f"{PUBLIC}/story.html"], [f"{PUBLIC}/de.html"], [f"{library.STAFF}/pay.html"]

    def search():
        client = create_app(owner.path).test_client()
        asked = (client.get("/api/search", query_string={"q": query}, headers=bearer("staff")) for query in queries)
        return [[hit["url"] for hit in each.json["hits"] if each.json["mode"] == "all"] for each in asked]

    assert search() == [[], german, [], story, pay]
    assert owner.json("reindex", "library")["state"] == "published"
    child, book, storytime, *others = search()  # the staff's index is still the old one
    assert (child, book, storytime[:1], others) == (story, german, story, [story, pay])


def test_a_recrawl_publishes_on_top_and_can_be_rolled_back(owner, web):
    before = owner.urls("library")
    owner.env |= library.serve(web, 3)
    runs = {run["site"]: run for run in owner.json("crawl")}
    assert runs["library"]["state"] == "published" and runs["staff"]["state"] in ("published", "unchanged"), runs
    assert owner.urls("library") == before | {f"{PUBLIC}/music.html"}
    assert owner.find("harpsichord") == [f"{PUBLIC}/music.html"]
    assert_searches_as_before(owner, owner.answers)
    owner.json("rollback", "library")
    assert owner.urls("library") == before


def test_access_narrows_its_generations_and_a_rollback_to_one_opens_nothing(owner):
    client = create_app(owner.path).test_client()

    def totals():
        asked = (client.get("/api/search?q=overdue&as_typed=true", headers=each) for each in ({}, bearer("desk")))
        replies, query = list(asked), {"query": {"match": {"text": "overdue"}}}
        public = reads.search(owner.engine, [indices.public_alias(owner.engine)], query)
        return [*(reply.json["total"] for reply in replies), public["hits"]["total"]["value"]]

    owner.tables["sites"]["library"]["access"] = {"/fees": ["desk"]}
    owner.save()
    assert totals() == [0, 1, 0]
    owner.json("reindex", "library")
    del owner.tables["sites"]["library"]["access"]
    owner.save()
    owner.json("rollback", "library")
    assert totals() == [0, 1, 0]
    assert client.get("/api/search?q=puppets").json["total"] == 1
