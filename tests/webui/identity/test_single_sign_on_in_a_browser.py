import pytest
from playwright.sync_api import expect

from tests.support import oidc, widget
from tests.support.browser import serious_violations
from tests.support.web import page


@pytest.fixture(scope="module")
def provider(server):
    with oidc.provider() as provider:
        client = {
            "token_endpoint_auth_method": "none",
            "backchannel_logout_uri": f"{server.url}/sso/signed-out",
            "backchannel_logout_session_required": True,
        }
        oidc.set_sso(server.owner, provider, server.url, client, admin_roles=["search-admins"])
        yield provider


def test_a_visitor_signs_in_from_a_search_and_out_at_the_provider_too(server, provider, tab):
    tab.goto(f"{server.url}/search?q=wolverine&site=staff")
    assert serious_violations(tab) == []
    tab.get_by_role("main").get_by_role("link", name="Sign in").click()
    oidc.sign_in(tab, "clerk")
    expect(widget.titles(tab)).to_have_text(["Wolverine pay"])
    assert serious_violations(tab) == []
    tab.get_by_role("button", name="Sign out").click()
    tab.get_by_role("button", name="Leave").click()
    tab.get_by_role("link", name="Sign in").click()
    expect(tab.get_by_label("Name")).to_be_visible()


def test_the_widget_offers_a_sign_in_and_follows_a_sign_out_at_the_provider(server, provider, tab, web):
    server.set_web(allowed_origins=[web.url])
    web["/"] = page(f'<script src="{server.url}/widget.js" data-mode="inline" data-site="staff"></script>')
    tab.goto(web.url)
    widget.search(tab, "wolverine")
    tab.get_by_role("link", name="Sign in").click()
    oidc.sign_in(tab, "clerk")
    tab.wait_for_url(web.url + "/")
    widget.search(tab, "wolverine")
    expect(widget.titles(tab)).to_have_text(["Wolverine pay"])

    elsewhere = tab.context.new_page()
    elsewhere.goto(f"{provider.url}/session/end")
    elsewhere.get_by_role("button", name="Leave").click()
    elsewhere.get_by_text("You have left").wait_for()
    tab.evaluate("dispatchEvent(new Event('focus'))")
    expect(widget.titles(tab)).to_have_count(0)
    expect(tab.get_by_role("link", name="Sign in")).to_be_visible()


def test_an_admin_lands_on_the_page_that_was_asked_for(server, provider, tab):
    tab.goto(f"{server.url}/admin/settings/sso")
    assert serious_violations(tab) == []
    tab.get_by_role("link", name="Log in with single sign-on").click()
    oidc.sign_in(tab, "webmaster")
    expect(tab.get_by_role("main")).to_contain_text(f"{server.url}/sso/callback")
    tab.get_by_role("button", name="Log out").click()
    tab.get_by_role("button", name="Leave").click()
    tab.wait_for_url("**/search*")
    tab.goto(f"{server.url}/admin/")
    expect(tab.get_by_role("heading")).to_have_text("Log in to Siteseek")
