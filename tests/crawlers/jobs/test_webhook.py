import json
import logging
from base64 import b64encode
from datetime import UTC, datetime

import pytest

from catalog.history.runs import Run, create_run, save_run
from crawlers.jobs import webhook
from tests.support.supervised import unused_port
from tests.support.web import Response, moved


@pytest.fixture
def hook(web, monkeypatch):
    monkeypatch.setattr(webhook, "PAUSES", (0, 0, 0))
    monkeypatch.setenv("SITESEEK_WEBHOOK", f"{web.url}/hook/t0ken")
    web.fallback = Response()
    return web


def run(state, settings="{}", detail=""):
    return Run(id="1", site="docs", settings=settings, state=state, detail=detail, created=datetime.now(UTC))


def test_only_trouble_is_posted_and_crawled_text_stays_text(hook):
    for state in ("published", "unchanged", "held", "failed"):
        webhook.notify(run(state, detail="<!channel> is gone."))
    held, failed = (json.loads(seen.body) for seen in hook.seen)
    assert held["text"] == "Siteseek: the crawl of docs was held. &lt;!channel&gt; is gone."
    assert (failed["site"], failed["state"], failed["detail"]) == ("docs", "failed", "<!channel> is gone.")


def test_a_site_may_name_its_own_variable(hook, monkeypatch, caplog):
    own = run("failed", '{"webhook_env": "DOCS_HOOK"}')
    webhook.notify(own)
    assert "DOCS_HOOK" in caplog.text and "is not set" in caplog.text
    monkeypatch.setenv("DOCS_HOOK", f"{hook.url}/docs")
    webhook.notify(own)
    assert hook.paths() == ["/docs"]


def test_a_passing_failure_is_tried_again(hook, caplog):
    hook.fallback = lambda _: Response(status=503 if len(hook.seen) == 1 else 200)
    webhook.notify(run("failed"))
    assert [seen.status for seen in hook.seen] == [503, 200] and not caplog.text


@pytest.mark.parametrize(("reply", "tries"), [(Response(status=500), 3), (Response(status=404), 1), (moved("/x"), 1)])
def test_a_refusal_is_logged_without_the_url(hook, caplog, reply, tries):
    hook.fallback = reply
    webhook.notify(run("failed"))
    assert len(hook.seen) == tries
    assert f"it answered {reply.status}" in caplog.text and "t0ken" not in caplog.text


@pytest.mark.parametrize("url", ["t0ken", "file:///t0ken", "http://127.0.0.1:{}/t0ken", "http://127.0.0.1:{}/t0ken é"])
def test_an_unusable_url_is_logged_and_never_raises(hook, monkeypatch, caplog, url):
    monkeypatch.setenv("SITESEEK_WEBHOOK", url.format(unused_port()))
    webhook.notify(run("failed"))
    assert "was not told about docs" in caplog.text and "t0ken" not in caplog.text


def test_it_goes_through_the_proxy_unless_that_is_ruled_out(hook, new_web, monkeypatch):
    (proxy := new_web()).fallback = Response()
    monkeypatch.setenv("http_proxy", proxy.url.replace("//", "//me:p%40ss@"))
    for exempt in ("elsewhere.test", "127.0.0.1"):
        monkeypatch.setenv("no_proxy", exempt)
        webhook.notify(run("failed"))
    assert (proxy.paths(), hook.paths()) == ([f"{hook.url}/hook/t0ken"], ["/hook/t0ken"])
    assert proxy.seen[0].headers["Proxy-Authorization"] == "Basic " + b64encode(b"me:p@ss").decode()


def test_the_most_detailed_log_does_not_hold_the_url(hook, caplog):
    with caplog.at_level(logging.DEBUG):
        webhook.notify(run("failed"))
    assert hook.seen and "t0ken" not in caplog.text


def test_a_crawl_that_died_is_reported_once_by_the_next_run(hook, siteseek, new_web):
    (web := new_web()).add({"/": "otters"})
    siteseek.site(web)
    dead = create_run(siteseek.engine, "main", siteseek.config.sites["main"])
    dead.state = "running"
    save_run(siteseek.engine, dead)
    assert [siteseek.crawl()["state"] for _ in range(2)] == ["published", "unchanged"]
    (message,) = (json.loads(seen.body) for seen in hook.seen)
    assert (message["run"], message["state"]) == (dead.id, "failed")
