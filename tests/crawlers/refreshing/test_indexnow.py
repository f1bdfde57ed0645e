"""A CMS tells of changed pages, with a key that the site itself holds."""

import pytest

from catalog.history import refreshes
from crawlers.refreshing import indexnow
from tests.support.pages import prose
from tests.support.supervised import eventually
from tests.support.web import file, moved, page
from webui import create_app

KEY = "0f3a-key-of-the-site"


@pytest.fixture
def client(siteseek, web, monkeypatch):
    web[f"/{KEY}.txt"] = file(f"\ufeff{KEY}\r\n")
    siteseek.site(web, deny="private")
    app = create_app(siteseek.path)
    monkeypatch.setattr(app.extensions["siteseek"].refresher, "wake", lambda: None)
    return app.test_client()


def waiting(siteseek, web):
    return [url.removeprefix(web.url) for url in refreshes.queues(siteseek.engine, ["main"])["main"].waiting]


def post(client, web, *paths, **more):
    body = {"host": web.url.partition("//")[2], "key": KEY, "urlList": [web.url + path for path in paths], **more}
    return client.post("/indexnow", json=body)


def test_a_submitted_page_is_found(siteseek, web):
    web.add({"/a": prose("alder")})
    siteseek.site(web)
    siteseek.crawl()
    web[f"/{KEY}.txt"], web["/new"] = file(KEY), page(prose("wombat") + " wombat")
    app = create_app(siteseek.path)
    try:
        assert app.test_client().get("/indexnow", query_string={"url": web.url + "/new", "key": KEY}).status_code == 200
        eventually(lambda: siteseek.find("wombat", web) == ["/new"])
    finally:
        app.extensions["siteseek"].refresher.close()


def test_the_key_is_read_once_and_the_rules_hold(client, siteseek, web):
    assert post(client, web, "/a", "/private/b", "/c.png").status_code == 200
    assert post(client, web, *(f"/{number}" for number in range(indexnow.MAX_URLS))).status_code == 200
    assert waiting(siteseek, web)[:2] == ["/a", "/0"]
    assert web.paths() == [f"/{KEY}.txt"]


def test_a_key_in_a_folder_speaks_for_that_folder(client, siteseek, web):
    web["/blog/key.txt"], location = file(KEY), web.url + "/blog/key.txt"
    for path in ("/shop/a", "/blog/../shop/a", "/blogs/a"):
        assert post(client, web, "/blog/a", path, keyLocation=location).status_code == 422
    assert post(client, web, "/blog/b", keyLocation=location).status_code == 200
    assert waiting(siteseek, web) == ["/blog/b"]


def test_a_stranger_queues_nothing_and_leads_nowhere(client, siteseek, web, new_web, caplog):
    other = new_web()
    other[f"/{KEY}.txt"] = web["/private/key.txt"] = file(KEY)
    web["/moved.txt"], web["/longer.txt"] = moved(f"{other.url}/{KEY}.txt"), file(KEY + " and more")
    refused = [
        post(client, web, "/a", key="a-guessed-key"),
        post(client, other, "/a"),
        post(client, web, "/a", keyLocation=f"{other.url}/{KEY}.txt"),
        post(client, web, "/private/a", keyLocation=web.url + "/private/key.txt"),
        *(post(client, web, "/a", keyLocation=web.url + path) for path in ("/moved.txt", "/longer.txt")),
    ]
    assert {(reply.status_code, reply.text) for reply in refused} == {(403, refused[0].text)}
    assert not waiting(siteseek, web) and not other.seen and "/private/key.txt" not in web.paths()
    assert "the key file answers 404" in caplog.text and KEY not in caplog.text and "guessed" not in caplog.text
    statuses = [post(client, web, "/a", key=f"guess-number-{number}").status_code for number in range(10)]
    assert statuses[-1] == 429 and len(web.seen) <= indexnow.CHECKS.amount


def test_malformed_requests_fetch_nothing(client, web):
    for body in (b"", b"[]", b'{"key": "abcdefgh"}', b'{"key": "abcdefgh", "urlList": ["\xff"]}'):
        assert client.post("/IndexNow", data=body).status_code == 400
    for urls in ([], ["/a"], ["file:///a"], [web.url + "/a\r\nHost: x"], [web.url] * (indexnow.MAX_URLS + 1)):
        assert post(client, web, urlList=urls).status_code == 400
    wrong = [{"key": "short"}, {"key": "../../a/b/c"}, {"host": "example.org"}, {"keyLocation": web.url + "/delete"}]
    assert {post(client, web, "/a", **each).status_code for each in wrong} == {422}
    assert not web.seen
