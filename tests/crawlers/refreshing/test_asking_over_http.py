"""`POST /api/refresh` and the admin's button."""

import psutil
import pytest
import urllib3

from catalog.history import refreshes
from crawlers.refreshing.asking import MAX_URLS
from tests.support.admin import logged_in, text_of
from tests.support.pages import prose
from tests.support.serving import serving
from tests.support.supervised import eventually, is_alive
from tests.support.web import page
from webui import create_app

SECRET = "a secret for pushing"
RIGHT = {"Authorization": f"Bearer {SECRET}"}


@pytest.fixture
def crawled(siteseek, web):
    web.add({"/a": prose("alder"), "/b": prose("birch")})
    siteseek.site(web)
    siteseek.crawl()
    siteseek.env["SITESEEK_PUSH_TOKEN"] = SECRET
    return siteseek


def test_refusals_name_their_cause_and_queue_nothing(siteseek, web, new_web, monkeypatch):
    siteseek.site(web)
    client, good, other = create_app(siteseek.path).test_client(), web.url + "/a", new_web()

    def refusal(headers=RIGHT, **body):
        reply = client.post("/api/refresh", headers=headers, **body)
        return f"{reply.status_code} {reply.json['error']}"

    assert refusal(json={"urls": [good]}).startswith("401 Writes are off")
    monkeypatch.setenv("SITESEEK_PUSH_TOKEN", SECRET)
    for headers in ({}, {"Authorization": "Bearer wrong"}, {"Authorization": "Bearer é"}):
        assert refusal(headers, json={"urls": [good]}).startswith("401 Send the secret")
    for body in (b"", b"[]", b'{"urls": "x"}', b'{"url": []}', b'{"urls": ["\xff"]}', b'{"urls": [1]}'):
        assert refusal(data=body).startswith("400 The body should be JSON")
    for stranger in (other.url + "/a", "file:///no/such/folder/a.txt", "http://", "http://[", "two words"):
        assert refusal(json={"urls": [good, stranger]}).startswith('400 "'), stranger
    assert refusal(json={"urls": []}).startswith("400 Give the URL")
    assert refusal(json={"urls": [good + "\r\nHost: x"]}).startswith("400 A URL has")
    assert refusal(json={"urls": [good] * (MAX_URLS + 1)}).startswith(f"400 Up to {MAX_URLS}")
    monkeypatch.setattr(refreshes, "MAX_WAITING", 1)
    assert refusal(json={"urls": [good, good + "b"]}).startswith("429 main would have more")
    assert not refreshes.queues(siteseek.engine, ["main"])["main"].waiting and not web.seen and not other.seen


def test_an_accepted_request_survives_a_kill(crawled, web):
    def kill(seen):
        doomed.extend(psutil.Process(server.pid).children(recursive=True))
        server.kill()
        eventually(lambda: not any(map(is_alive, doomed)))
        web["/a"] = page(prose("wombat") + " wombat")
        return web["/a"]

    doomed, web["/a"] = [], lambda seen: eventually(lambda: replies) and kill(seen)
    with serving(crawled) as server:
        replies = []
        replies.append(
            urllib3.request(
                "POST", server.url + "/api/refresh", json={"urls": [web.url + "/a"]}, headers=RIGHT, timeout=120
            )
        )
        eventually(lambda: not callable(web["/a"]))
    assert (replies[0].status, replies[0].json()) == (202, [{"url": web.url + "/a", "site": "main", "queued": True}])
    assert doomed and not crawled.find("wombat")
    with serving(crawled):
        eventually(lambda: crawled.find("wombat", web) == ["/a"])


def test_the_button_beside_why(crawled, web):
    admin = logged_in(crawled)
    web["/a"] = page(prose("wombat") + " wombat")
    try:
        shown = text_of(admin.press(f"/admin/why?url={web.url}/a", "Refresh now"))
        assert "The page was refreshed." in shown or "still being refreshed" in shown
        eventually(lambda: crawled.find("wombat", web) == ["/a"])
    finally:
        admin.app.extensions["siteseek"].refresher.close()
