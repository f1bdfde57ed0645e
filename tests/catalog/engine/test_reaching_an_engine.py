import base64
from dataclasses import replace

import pytest

from catalog.engine import bulk, indices, reads
from catalog.engine.client import EngineDown, EngineError
from catalog.engine.connect import connect
from sites.errors import ConfigError
from sites.settings.engine import EngineSettings
from tests.support.certificates import self_signed
from tests.support.elasticsearch_front import as_elasticsearch
from tests.support.supervised import unused_port
from tests.support.web import Response, file, page

SECRET = "pass:wörd 1"
BASIC = "Basic " + base64.b64encode(f"owner:{SECRET}".encode()).decode()


def reach(web, **keys):
    return connect(EngineSettings(url=web.url, **keys))


def test_the_official_client_writes_reads_and_reports_errors(engine, engine_url, web):
    web.fallback = as_elasticsearch(engine_url)
    front, index = reach(web), f"{engine.prefix}-notes"
    indices.create(front, index, {"mappings": {"properties": {"text": {"type": "text"}}}})
    bulk.send(front, index, [bulk.put("a", {"text": "crème"}), bulk.put("b", {"text": "brûlée"})])
    indices.refresh(front, index)

    assert front.version == ("elasticsearch", "8.19.0")
    assert dict(reads.scan(front, index, batch=1)) == {"a": {"text": "crème"}, "b": {"text": "brûlée"}}
    assert front.request("GET", f"/{index}/_doc/c", missing_ok=True) is None
    with pytest.raises(EngineError) as refusal:
        front.request("PUT", f"/{index}")
    assert (refusal.value.status, refusal.value.kind) == (400, "resource_already_exists_exception")
    assert all(seen.headers["User-Agent"].startswith("elasticsearch-py/") for seen in web.seen[1:])


def test_a_site_is_crawled_and_searched_through_the_official_client(siteseek, new_web):
    front, web = new_web(), new_web()
    front.fallback = as_elasticsearch(siteseek.engine.url)
    web.add({"/otters": "Otters hold hands.", "/voles": "Voles dig."})
    siteseek.tables["engine"]["url"] = front.url
    siteseek.site(web)

    assert siteseek.crawl()["state"] == "published"
    assert [hit["url"] for hit in siteseek.json("search", "otters")["hits"]] == [f"{web.url}/otters"]

    # A role that is limited to the prefix must do for all of it.
    paths = {path.partition("?")[0].removeprefix("/_cluster/health") for path in front.paths()}
    others = {path for path in paths if not path.startswith(f"/{siteseek.engine.prefix}-")}
    assert others == {"/", "/_aliases", "/_search/scroll"}


@pytest.mark.parametrize(
    ("keys", "value", "header"),
    [
        ({"user": "owner", "password_env": "ENGINE_SECRET"}, SECRET, BASIC),
        ({"api_key_env": "ENGINE_SECRET"}, "a2V5\n", "ApiKey a2V5"),
    ],
)
def test_a_login_comes_from_the_environment_and_is_never_shown(engine_url, web, monkeypatch, keys, value, header):
    web.fallback = as_elasticsearch(engine_url, header)
    monkeypatch.setenv("ENGINE_SECRET", value)
    assert reach(web, **keys).request("GET", "/_cluster/health")["number_of_nodes"] >= 1

    for wrong in ("mistaken", "mistaken\nX: y", "mistaken€"):
        monkeypatch.setenv("ENGINE_SECRET", wrong)
        with pytest.raises((EngineError, ConfigError), match=r"password_env|api_key_env") as refusal:
            reach(web, **keys).request("GET", "/_cluster/health")
        assert "mistaken" not in str(refusal.value)

    monkeypatch.delenv("ENGINE_SECRET")
    with pytest.raises(ConfigError, match="ENGINE_SECRET is not set"):
        reach(web, **keys)


def test_a_private_authority_is_trusted_only_through_ca_file(engine_url, new_web, tmp_path):
    web = new_web(tls=self_signed(tmp_path))
    web.fallback = as_elasticsearch(engine_url)
    assert reach(web, ca_file=tmp_path / "certificate.pem").request("GET", "/_cluster/health")["number_of_nodes"] >= 1
    with pytest.raises(EngineError, match="TLS check"):
        reach(web).request("GET", "/_cluster/health")
    with pytest.raises(ConfigError, match="is not a file"):
        reach(web, ca_file=tmp_path / "missing.pem")
    with pytest.raises(ConfigError, match=r"engine\.ca_file.*PEM"):
        reach(web, ca_file=tmp_path / "key.pem").request("GET", "/_cluster/health")


def test_an_engine_may_sit_under_a_path(engine_url, web):
    forward = as_elasticsearch(engine_url)
    web.fallback = lambda seen: forward(replace(seen, path=seen.path.removeprefix("/search")))
    connect(EngineSettings(url=f"{web.url}/search/")).request("GET", "/_cluster/health")
    assert web.paths() == ["/search/", "/search/_cluster/health"]


@pytest.mark.parametrize(
    "reply",
    [
        page("Welcome"),
        file("[]", "application/json"),
        file("{", "application/json"),
        file(b"\xff", "image/png"),
        Response(),
    ],
)
def test_a_server_that_is_no_engine_is_named(web, reply):
    web.fallback = reply
    with pytest.raises(EngineError, match="neither Elasticsearch nor OpenSearch"):
        reach(web).request("GET", "/_cluster/health")


def test_a_proxy_that_drops_the_product_header_is_named(web):
    web.fallback = file('{"version": {"number": "8.19.0"}}', "application/json")
    with pytest.raises(EngineError, match="X-Elastic-Product"):
        reach(web).request("GET", "/_cluster/health")


def test_an_engine_that_is_absent_or_overloaded_is_down(web):
    with pytest.raises(EngineDown, match="does not answer"):
        connect(EngineSettings(url=f"http://127.0.0.1:{unused_port()}")).request("GET", "/")
    web.fallback = Response(b"<h1>Bad gateway</h1>", 502, {"Content-Type": "text/html"})
    with pytest.raises(EngineDown, match="502"):
        reach(web).request("GET", "/")


def test_serverless_is_refused_before_any_work(web, siteseek):
    web.fallback = file('{"version": {"number": "8.11.0", "build_flavor": "serverless"}}', "application/json")
    siteseek.tables["engine"]["url"] = web.url
    siteseek.save()
    done = siteseek.run("check")
    assert done.returncode == 1 and "Serverless" in done.stdout and web.paths() == ["/"]
