from base64 import b64encode
from urllib.parse import parse_qsl

import pytest

from crawlers.jobs.scrapyd.client import Scrapyd, ScrapydDown, ScrapydError
from tests.support.serving import refusing_url
from tests.support.web import Response, moved

LOGIN = ("me", "pässword")


def test_a_job_goes_straight_there_as_a_form_with_the_login(web, new_web, monkeypatch):
    monkeypatch.setenv("http_proxy", (proxy := new_web()).url)
    monkeypatch.setenv("no_proxy", "")
    web["/schedule.json"] = Response(b'{"status": "ok"}')
    Scrapyd(web.url, "ours", LOGIN).schedule("7", {"run": "7"}, urgent=True)
    (request,) = web.seen
    form = {"project": "ours", "spider": "site", "jobid": "7", "priority": "1", "run": "7"}
    assert (dict(parse_qsl(request.body.decode())), proxy.seen) == (form, [])
    assert request.headers["Authorization"] == "Basic " + b64encode("me:pässword".encode()).decode()


def test_a_redirect_is_not_followed(web):
    web.fallback = moved("/elsewhere", 307)
    with pytest.raises(ScrapydError, match=r"answered 307\. Check scrapyd\.url"):
        Scrapyd(web.url, "ours", LOGIN).check()
    assert web.paths() == ["/listspiders.json?project=ours"]


def test_a_node_that_is_down_is_named_with_the_cause():
    with (
        refusing_url() as url,
        pytest.raises(ScrapydDown, match=r"does not answer \(\[Errno \d+\] Connection refused\)"),
    ):
        Scrapyd(url, "ours", LOGIN).check()
