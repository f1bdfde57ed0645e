"""From a crawl behind a login to the API, through every change that might make its pages public."""

import contextlib
import json
import urllib.request

from catalog.engine import reads
from tests.support.members import PASSWORD, MembersSite
from tests.support.serving import SECRET, bearer, serving
from tests.support.web import page


def hits(url, headers):
    with urllib.request.urlopen(urllib.request.Request(url + "/api/search?q=wolverine", headers=headers)) as reply:
        return json.load(reply)["total"]


def assert_private(siteseek):
    with serving(siteseek) as server:
        assert [hits(server.url, headers) for headers in ({}, bearer("guest"), bearer("staff"))] == [0, 0, 1]
    assert public_titles(siteseek.engine) == []


def public_titles(engine):
    alias = f"{engine.prefix}-public"
    if not engine.request("GET", f"/_alias/{alias}", missing_ok=True):
        return []
    return [found["title"] for _, found in reads.scan(engine, alias, None, ["title"])]


def test_neither_an_edit_nor_a_reindex_nor_a_rollback_makes_them_public(siteseek):
    siteseek.env |= {"TEST_PASSWORD": PASSWORD, "SITESEEK_TOKEN_SECRET": SECRET}
    with contextlib.closing(MembersSite()) as web:
        web["/"] = page("wolverine", "Salaries")
        siteseek.site(web, **web.settings)
        assert siteseek.crawl()["state"] == "published"
        assert public_titles(siteseek.engine) == []

        siteseek.site(web)
        assert siteseek.run("reindex", "main").returncode == 0
        assert_private(siteseek)

        web.public.add("/")
        web["/"] = page("Nothing secret", "Welcome")
        assert siteseek.crawl()["state"] == "published"
        assert public_titles(siteseek.engine) == ["Welcome"]

        assert siteseek.run("rollback", "main").returncode == 0
        assert_private(siteseek)
