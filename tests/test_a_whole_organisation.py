"""One story: an intranet behind a provider, a Samba share and pushed tickets, searched by three people in a browser."""

import contextlib
from types import SimpleNamespace

import pytest
import requests
from playwright.sync_api import expect

from tests.support import oidc
from tests.support.browser import chromium, watch_problems
from tests.support.installation import Installation
from tests.support.members import PASSWORD
from tests.support.serving import serving
from tests.support.shares import Samba
from tests.support.web import page
from tests.support.widget import search, titles

pytestmark = pytest.mark.slow

PUSH_TOKEN = "a secret for pushing"
# Everything is about the move. Each thing has one word that nothing else has.
OPEN = {"Reception closed": "scaffolding"}
STAFF = {"Desks": "mezzanine", "Packing": "cardboard", "Printer": "toner"}
HR = {"Allowances": "reimbursement", "Union talks": "arbitration", "Leavers": "severance", "Grievance": "harassment"}
WORDS = OPEN | STAFF | HR


def text(title):
    return f"{title}: the relocation brings {WORDS[title]}."


def article(title, head=""):
    return page(f"<h1>{title}</h1><p>{text(title)}</p>", title, head)


def ticket(number, title, *roles):
    record = {"url": f"https://tickets.example.org/{number}", "title": title, "text": text(title)}
    return record | ({"roles": roles} if roles else {})


@pytest.fixture(scope="module")
def organisation(tmp_path_factory, module_engine):
    owner = Installation(tmp_path_factory.mktemp("owner"), module_engine)
    owner.env |= {"TEST_PASSWORD": PASSWORD, "SITESEEK_PUSH_TOKEN": PUSH_TOKEN}
    with oidc.provider() as provider, contextlib.closing(oidc.Intranet(provider)) as intranet, Samba() as share:
        intranet.add(
            {
                "/desks": article("Desks"),
                "/hr/allowances": article("Allowances"),
                "/talks": article("Union talks", '<meta name="siteseek-roles" content="hr">'),
            }
        )
        owner.site(intranet, "intranet", **intranet.settings, access={"/hr/": ["hr"]})
        share.put({"packing.html": article("Packing").body, "hr/leavers.html": article("Leavers").body})
        share.add_to(owner, "files", roles=["staff"], access={"/hr/": ["hr"]})
        assert [report["state"] for report in owner.json("crawl")] == ["published"] * 2

        owner.tables["sites"]["tickets"] = {}
        owner.save()
        with serving(owner) as server, chromium() as browser:
            oidc.set_sso(owner, provider, server.url, {"token_endpoint_auth_method": "none"})
            tickets = [ticket(1, "Reception closed"), ticket(2, "Printer", "staff"), ticket(3, "Grievance", "hr")]
            route, headers = f"{server.url}/api/sites/tickets/records", {"Authorization": f"Bearer {PUSH_TOKEN}"}
            reply = requests.post(route, json={"put": tickets}, headers=headers)
            assert reply.ok, reply.text
            yield SimpleNamespace(url=server.url, browser=browser)


def assert_finds_just(tab, theirs):
    with tab.expect_navigation():
        search(tab, "relocation")
    expect(tab.get_by_role("heading", level=1)).to_contain_text(f"{len(theirs)} result")
    assert sorted(titles(tab).all_inner_texts()) == sorted(theirs)
    for title, word in WORDS.items():
        # A slip, so that the word is on the page only if a spelling, a suggestion or a result gives it.
        for address in (f"/search?q={word[:-2]}{word[-1]}", f"/api/suggest?q={word[:4]}"):
            reply = tab.evaluate("address => fetch(address).then((reply) => reply.text())", address)
            assert (word in reply) == (title in theirs), address


def test_a_stranger_a_member_of_staff_and_a_member_of_hr_each_find_just_what_is_theirs(organisation):
    """They take turns at one browser, HR first, so that nothing is left for the next in a cookie or a cache."""
    tab = organisation.browser.new_context(locale="en-GB").new_page()
    problems = watch_problems(tab)
    tab.goto(organisation.url)
    assert_finds_just(tab, OPEN)
    for name, theirs in (("recruiter", WORDS), ("clerk", OPEN | STAFF)):
        tab.get_by_role("link", name="Sign in").click()
        oidc.sign_in(tab, name)
        expect(tab.get_by_text(f"A {name}")).to_be_visible()
        assert_finds_just(tab, theirs)
        tab.get_by_role("button", name="Sign out").click()
        tab.get_by_role("button", name="Leave").click()
        tab.wait_for_url(f"{organisation.url}/search*")
        assert_finds_just(tab, OPEN)
    assert problems == []
