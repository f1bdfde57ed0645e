import gzip
from xml.etree import ElementTree

import feedparser
import pytest
from selectolax.lexbor import LexborHTMLParser

from sites.config import InvalidConfig
from tests.support.serving import token

HOST = "https://www.example.org"


def test_a_browser_can_add_the_search_and_use_each_template(client, set_web):
    set_web(profiles={"zoo": {"sites": ["zoo"], "title": "Animals & more, from A to Z"}})
    link = LexborHTMLParser(client.get("/search?profile=zoo").text).css_first("link[rel=search]")
    root = ElementTree.fromstring(client.get(link.attributes["href"]).data)
    assert root.findtext("{*}ShortName") == "Animals & more, "
    templates = {url.get("type"): url.get("template") for url in root.findall("{*}Url")}

    def ask(kind, words):
        return client.get(templates[kind].format_map({"searchTerms": words, "startPage?": "", "count?": ""}))

    assert "Feeding plan" in ask("text/html", "quokka").text and "Plush" not in ask("text/html", "quokka").text
    assert len(feedparser.parse(ask("application/atom+xml", "quokka").data).entries) == 2
    typed, completions = ask("application/x-suggestions+json", "enclo").json
    assert typed == "enclo" and "enclosure" in completions


def test_results_as_a_feed(client, zoo_web):
    feed = feedparser.parse(client.get("/search.atom?q=quokka&site=zoo&sort=date&size=1").data)
    assert (feed.version, feed.bozo, feed.feed.opensearch_totalresults) == ("atom10", False, "2")
    (first,) = feed.entries
    assert (first.link, first.updated[:10]) == (f"{zoo_web.url}/files/plan.pdf#page=3", "2024-05-06")
    following = next(link.href for link in feed.feed.links if link.rel == "next")
    assert [item.title for item in feedparser.parse(client.get(following).data).entries] == ["Quokka"]


def test_markup_and_control_characters_leave_a_feed_well_formed(client):
    (item,) = ElementTree.fromstring(client.get("/search.atom?q=hostile+%08").data).findall("{*}entry")
    assert item.findtext("{*}title").startswith("Hostile <img")
    assert "&lt;img" in item.findtext("{*}summary") and "<img" not in item.findtext("{*}summary")


@pytest.mark.parametrize(
    ("prefix", "sent"), [("/find", "/find"), ("/find", ""), ("/search", "/search"), ("/search", "")]
)
def test_under_a_prefix_that_the_proxy_keeps_or_strips(client, set_web, prefix, sent):
    set_web(public_url=f"{HOST}{prefix}/")
    tree = LexborHTMLParser(client.get(f"{sent}/search?q=enclosure").text)
    names = ("href", "src", "action", "data-suggest")
    own = [url for node in tree.css("*") for name in names if (url := node.attributes.get(name) or "").startswith("/")]
    assert len(own) > 10 and all(url.startswith(prefix + "/") for url in own)
    assert client.get(f"{sent}/").location == f"{prefix}/search"
    assert f'"{HOST}{prefix}/search?q={{searchTerms}}"' in client.get(f"{sent}/opensearch.xml").text
    assert client.get(f"{sent}/api/openapi.json").json["servers"] == [{"url": HOST + prefix}]
    cookie = client.post(f"{sent}/session", data={"token": token("staff")}).headers["Set-Cookie"]
    assert f"Path={prefix};" in cookie and "Secure" in cookie


def test_forwarded_headers_count_only_from_a_trusted_proxy(client, set_web):
    headers = {"X-Forwarded-Proto": "https", "X-Forwarded-Host": "www.example.org", "X-Forwarded-Prefix": "/find"}
    assert client.get("/api/openapi.json", headers=headers).json["servers"] == [{"url": "http://localhost"}]
    set_web(trusted_proxies="127.0.0.1")
    assert client.get("/api/openapi.json", headers=headers).json["servers"] == [{"url": f"{HOST}/find"}]
    set_web(trusted_proxies="127.0.0.1", public_url="https://search.example.org")
    assert client.get("/api/openapi.json", headers=headers).json["servers"] == [{"url": "https://search.example.org"}]


@pytest.mark.parametrize("address", ["/search?q=quokka", "/nowhere", "/api/search?q=quokka", "/search.atom?q=x"])
def test_security_headers(client, address):
    headers = client.get(address).headers
    assert headers["X-Content-Type-Options"] == "nosniff"
    assert "frame-ancestors" in headers["Content-Security-Policy"]
    assert "unsafe" not in headers["Content-Security-Policy"]


def test_only_allowed_origins_may_read_the_api(client, set_web):
    def leave(origin):
        headers = client.options("/api/search", headers={"Origin": origin}).headers
        return headers.get("Access-Control-Allow-Origin"), headers.get("Access-Control-Allow-Credentials")

    assert leave(HOST) == (None, None)
    set_web(allowed_origins=["HTTPS://WWW.example.org:443/about/"])
    assert leave(HOST) == (HOST, "true")
    assert leave(HOST + ".example.net") == leave("null") == (None, None)
    set_web(allowed_origins="*")
    assert leave(HOST) == ("*", None)


def test_the_rate_limit_is_per_visitor(client, set_web):
    def statuses(peer, forwarded=("",) * 3):
        options = {"environ_base": {"REMOTE_ADDR": peer}}
        return [client.get("/help", headers={"X-Forwarded-For": hops}, **options).status_code for hops in forwarded]

    limited, free = [200, 200, 429], [200] * 3
    set_web(rate_limit=2, trusted_proxies=["10.0.0.1"])
    assert statuses("127.0.0.1") == statuses("::1") == free
    assert statuses("192.0.2.1", ["198.51.100.1", "198.51.100.2", "127.0.0.1"]) == limited
    assert statuses("10.0.0.1", ["192.0.2.2", "192.0.2.3", "192.0.2.4"]) == free
    assert statuses("10.0.0.1", ["192.0.2.5", "192.0.2.5:4711", "198.51.100.1, 192.0.2.5"]) == limited
    assert statuses("127.0.0.1", ["2001:db8::1", "2001:db8::2", "[2001:db8::3]:4711"]) == limited
    refused = client.get("/api/search", environ_base={"REMOTE_ADDR": "192.0.2.1"})
    assert 1 <= int(refused.headers["Retry-After"]) <= 60
    set_web(rate_limit=0)
    assert statuses("192.0.2.1") == free


def test_the_widget_is_small_and_cached(client):
    reply = client.get("/widget.js", headers={"Accept-Encoding": "gzip"})
    assert len(reply.data) <= 18_000
    assert gzip.decompress(reply.data) == client.get("/widget.js").data
    again = client.get("/widget.js", headers={"Accept-Encoding": "gzip", "If-None-Match": reply.headers["ETag"]})
    assert again.status_code == 304


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"roles_header": "X-Roles"}, "roles_header needs trusted_proxies"),
        ({"trusted_proxies": ["proxy"]}, r"web.trusted_proxies\[0\].*not an IP address"),
        ({"allowed_origins": ["https://*.example.org"]}, "does not name one host"),
        ({"public_url": "https://example.org/?a"}, "a plain path"),
        ({"profiles": {"a": {"colors": {"accent": "red;}"}}}}, "web.profiles.a.colors.accent.*not a colour"),
        ({"profiles": {"a": {"sites": ["zo"]}}}, 'web.profiles.a.sites: there is no site "zo"'),
    ],
)
def test_a_mistake_in_the_web_table_is_named(owner, set_web, keys, message):
    set_web(**keys)
    with pytest.raises(InvalidConfig, match=message):
        _ = owner.config
