import threading
from datetime import UTC, datetime, timedelta

import pytest
from prometheus_client.parser import text_string_to_metric_families

from catalog.engine import indices, reads
from catalog.engine.client import EngineDown
from catalog.history import query_log
from catalog.history.insight import insight
from catalog.history.query_log import Click, Search
from catalog.history.runs import create_run, end_run
from tests.support.admin import text_of
from tests.support.serving import entry, publish, refusing_url
from tests.support.supervised import eventually
from webui.searches.usage import usage_of

QUOKKA, LEAVE = "https://example.org/quokka", "https://example.org/leave"
SECRET_PAGE = "https://staff.example/pay"


@pytest.fixture(autouse=True)
def sites(admin, siteseek, monkeypatch):
    monkeypatch.setattr("webui.searches.log_writer.GATHER_SECONDS", 0.05)
    siteseek.site("https://example.org/")
    siteseek.site("https://staff.example/", "former")  # it was crawled for roles that it no longer names
    siteseek.site("https://staff.example/", "staff", roles=["staff"])
    publish(
        siteseek.engine, "main", [entry(QUOKKA, "Quokka", "It smiles."), entry(LEAVE, "Annual leave", "Ask first.")]
    )
    publish(siteseek.engine, "former", [entry(SECRET_PAGE, "Pay", "Figures.")], ["staff"])


def logged(engine):
    index = query_log.log_index(engine)
    if engine.request("GET", f"/{index}/_mapping", missing_ok=True) is None:
        return []
    indices.wait_until_open(engine, index, 60)
    indices.refresh(engine, index)
    return [source for _, source in reads.scan(engine, index)]


def all_logged(admin, engine):
    usage_of(admin.app).writer.finish(60)
    return logged(engine)


def search_entry(query, found=True, days_ago=0, profile="default"):
    time = datetime.now(UTC) - timedelta(days=days_ago)
    return Search(
        time=time, query=query, profile=profile, source="page", found=found, total=1, mode="all", milliseconds=9
    )


def test_a_search_is_logged_with_nothing_about_the_visitor(admin, engine):
    headers = {"User-Agent": "Telltale/1", "X-Forwarded-For": "192.0.2.9", "Referer": "https://telltale.example/"}
    admin.client.get("/search?q=+QUOKKA%09smiles%1b&site=main", headers=headers)
    (found,) = all_logged(admin, engine)
    assert found.pop("time").endswith(":00Z") and found.pop("milliseconds") >= 0
    assert found == {
        "kind": "search", "query": "quokka smiles", "profile": "default", "sites": ["main"],
        "source": "page", "found": True, "total": 1, "mode": "all",
    }  # fmt: skip


def test_paging_filters_suggestions_and_previews_are_not_searches(admin, engine):
    for address in ("/api/search?q=a&page=2", "/search?q=a&type=pdf", "/search?q=a&sort=date", "/api/suggest?q=a"):
        admin.get(address)
    admin.client.get("/api/search?q=a", headers={"Referer": "http://localhost/admin/profiles/default"})
    admin.get("/api/search?q=quokka+zzzzzz")
    assert [(each["query"], each["found"]) for each in all_logged(admin, engine)] == [("quokka zzzzzz", False)]


def test_a_click_counts_only_for_a_page_that_the_visitor_may_see_and_never_redirects(admin, engine):
    for url in (f"{QUOKKA}#diet", "https://elsewhere.example/", SECRET_PAGE):
        reply = admin.client.post("/api/click", query_string={"q": "Quokka", "url": url, "rank": 2})
        assert reply.status_code == 204 and "Location" not in reply.headers
    assert admin.client.post("/api/click", query_string={"q": "a", "url": QUOKKA, "rank": "x"}).status_code == 400
    (click,) = all_logged(admin, engine)
    assert (click["kind"], click["query"], click["url"], click["rank"]) == ("click", "quokka", QUOKKA, 2)


def test_the_log_can_be_turned_off_and_deleted(admin, engine):
    admin.press("/admin/settings/insight", "Save", {"query_log": []})
    admin.get("/search?q=quokka")
    admin.client.post("/api/click", query_string={"q": "quokka", "url": QUOKKA, "rank": 1})
    admin.press("/admin/settings/insight", "Save", {"query_log": "true"})
    admin.get("/search?q=leave")
    assert [each["query"] for each in all_logged(admin, engine)] == ["leave"]
    admin.press("/admin/settings/insight", "Delete the query log")
    assert logged(engine) == []


def test_old_entries_expire_without_any_search(admin, engine):
    query_log.append(engine, [search_entry("old", days_ago=91), search_entry("recent", days_ago=89)])
    assert len(logged(engine)) == 2
    usage_of(admin.app).writer.start()
    eventually(lambda: [each["query"] for each in logged(engine)] == ["recent"])


def test_a_log_that_hangs_or_fails_costs_entries_and_no_search(admin, engine, monkeypatch):
    stuck, release, append = threading.Event(), threading.Event(), query_log.append

    def hang_then_fail(engine, entries):
        monkeypatch.setattr(query_log, "append", append)
        stuck.set()
        release.wait()
        raise EngineDown("no answer")

    monkeypatch.setattr(query_log, "append", hang_then_fail)
    writer = usage_of(admin.app).writer
    writer._waiting.maxsize = 2
    admin.get("/api/search?q=first")
    assert stuck.wait(60)
    assert [admin.get("/api/search?q=quokka").json["total"] for _ in range(5)] == [1] * 5 and writer.lost == 3
    release.set()
    eventually(lambda: len(logged(engine)) == 2)
    assert writer.lost == 4


def test_the_page_adds_the_log_up_and_shows_queries_as_text(admin, engine):
    assert "No searches" in text_of(admin.get("/admin/insight/"))
    entries = [search_entry("quokka")] * 3 + [search_entry("leave", profile="other")] * 2
    entries += [search_entry("<b>holiday", False), search_entry("earlier", days_ago=8)]
    query_log.append(engine, [*entries, Click(query="quokka", profile="default", url=QUOKKA, rank=1)])
    logged(engine)
    shown = admin.get("/admin/insight/?days=7")
    lists = [text_of(shown, f".halves section:nth-child({n}) .main") for n in (1, 2, 3, 4)]
    assert lists == ["<b>holiday", "leave", "quokka leave <b>holiday", "example.org/quokka"]
    assert [counts.searches for _, counts in insight(engine, 7).over_time][:5] == [0] * 5
    assert (len(insight(engine, 1).over_time), insight(engine, 30).totals.searches) == (24, 7)
    assert insight(engine, 7, profile="other").totals.searches == 2


def test_a_failed_query_is_mended_with_a_synonym_or_a_pin(admin, siteseek):
    def found(query):
        return [hit["url"] for hit in admin.get(f"/api/search?q={query}").json["hits"]]

    assert found("holiday") == found("mascot") == []
    holiday, mascot = "/admin/insight/query?q=Holiday", "/admin/insight/query?q=mascot"
    assert text_of(admin.press(holiday, "Add the synonym", {"words": " , "}), "#words-error")
    for _ in range(2):
        admin.press(holiday, "Add the synonym", {"words": "annual leave, time off", "site": "main"})
    assert found("holiday") == [LEAVE]
    assert [site.synonyms for site in siteseek.config.sites.values()] == [
        [["holiday", "annual leave", "time off"]],
        [],
        [],
    ]
    assert "no indexed page" in text_of(admin.press(mascot, "Pin this URL", {"url": LEAVE + "x"}), "#url-error").lower()
    assert "Pinned" in text_of(admin.press(f"{mascot}&find=quokka", "Pin"), ".results")
    assert found("mascot") == [QUOKKA]


@pytest.mark.parametrize("query", ["holiday filetype:html", 'holiday "ask first"', "holiday -sick", "holiday OR zzz"])
def test_a_synonym_for_a_query_with_operators_is_for_its_plain_words(admin, siteseek, query):
    admin.press(f"/admin/insight/query?q={query}", "Add the synonym", {"words": "annual leave"})
    assert siteseek.config.sites["main"].synonyms == [["holiday", "annual leave"]]
    assert siteseek.find(query) == [LEAVE]


@pytest.mark.parametrize("query", ['"time off"', "intitle:holiday", "holi*"])
def test_no_synonym_is_offered_where_none_would_apply(admin, query):
    shown = admin.get(f"/admin/insight/query?q={query}")
    assert "No synonym can apply" in text_of(shown, "#synonym") and not text_of(shown, "#synonym button")


@pytest.mark.parametrize("query", ['"time off"', "holiday -sick", "holiday site:main", "holiday OR break", "holi*"])
def test_a_pin_applies_to_a_query_with_operators(admin, siteseek, query):
    admin.press(f"/admin/insight/query?q={query}", "Pin this URL", {"url": LEAVE})
    assert (siteseek.find(query), siteseek.find("holiday")) == ([LEAVE], [])


def test_a_pin_that_the_query_rules_out_is_refused(admin, siteseek):
    refused = admin.press("/admin/insight/query?q=holiday filetype:pdf", "Pin this URL", {"url": LEAVE})
    assert "rule this page out" in text_of(refused, "#url-error") and not siteseek.config.sites["main"].pins


def samples(reply):
    families = text_string_to_metric_families(reply.text)
    return {(each.name, *each.labels.values()): each.value for family in families for each in family.samples}


def test_metrics_name_private_sites_only_to_the_token(admin, siteseek, engine, monkeypatch):
    monkeypatch.setenv("SITESEEK_METRICS_TOKEN", "for-prometheus")
    for name in siteseek.config.sites:
        end_run(engine, create_run(engine, name, None), "held")
    create_run(engine, "main", None)
    admin.get("/api/search?q=quokka")
    public = admin.get("/metrics")
    assert "staff" not in public.text and "former" not in public.text
    assert (
        samples(public).items()
        >= {
            ("siteseek_site_pages", "main"): 2,
            ("siteseek_last_run_state", "main", "held"): 1,
            ("siteseek_searches_total", "found"): 1,
            ("siteseek_engine_up",): 1,
        }.items()
    )
    everything = admin.client.get("/metrics", headers={"Authorization": "Bearer for-prometheus"})
    assert samples(everything)["siteseek_site_pages", "former"] == 1 and "staff" in everything.text
    assert admin.client.get("/metrics", headers={"Authorization": "Bearer wrong"}).status_code == 401
    for access, status in (("token", 401), ("off", 404)):
        admin.press("/admin/settings/insight", "Save", {"metrics": access})
        assert admin.get("/metrics").status_code == status


def test_metrics_say_when_the_engine_is_down(admin, siteseek):
    with refusing_url() as url:
        admin.press("/admin/settings/engine", "Save", {"url": url})
        assert samples(admin.get("/metrics"))["siteseek_engine_up",] == 0
