import contextlib

import requests

from catalog.history import refreshes
from tests.support.members import PASSWORD, MembersSite
from tests.support.pages import prose
from tests.support.serving import serving
from tests.support.supervised import eventually
from tests.support.web import page


def test_refreshes_share_a_login_renew_it_and_do_not_repeat_a_refused_one(siteseek):
    def refresh(word):
        """How many passwords the site has been sent since the crawl, and whether the change is found."""
        web["/a"] = page(f"{prose('alder')} {word}")
        body, headers = {"urls": [web.url + "/a"]}, {"Authorization": "Bearer secret"}
        assert requests.post(f"{server.url}/api/refresh", json=body, headers=headers).status_code == 202
        assert eventually(lambda: not refreshes.queues(siteseek.engine, ["main"])["main"].waiting)
        return web.paths().count("/session") - 1, bool(siteseek.find(word))

    siteseek.env |= {"TEST_PASSWORD": PASSWORD, "SITESEEK_PUSH_TOKEN": "secret"}
    with contextlib.closing(MembersSite()) as web:
        web.add({"/a": prose("alder"), "/b": prose("birch")})
        siteseek.site(web, **web.settings)
        siteseek.crawl()
        with serving(siteseek) as server:
            assert [refresh("wombat"), refresh("okapi")] == [(1, True), (1, True)]
            web.sessions.clear()
            assert refresh("tapir") == (2, True)
            web.sessions.clear()
            web.accepts = False
            assert [refresh("quokka"), refresh("wolverine")] == [(3, False), (3, False)]
