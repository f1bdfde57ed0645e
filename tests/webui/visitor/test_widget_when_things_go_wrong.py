import threading

import pytest
from playwright.sync_api import expect

from tests.support.serving import token
from tests.support.web import Response, file, moved
from tests.support.widget import search, titles

SIGN_IN = "Sign in to search these pages"
LOST = "only public pages were searched"


def test_a_stranger_gets_the_public_ones_of_several_sites(tab, server, embed):
    embed('data-mode="inline" data-site="shop,staff"')
    search(tab, "quokka")
    expect(titles(tab)).to_have_text(["Plush toy"])
    tab.get_by_role("button", name="Open the search page").click()
    tab.wait_for_url(f"{server.url}/search?*")
    expect(titles(tab)).to_have_text(["Plush toy"])
    assert "staff" not in tab.locator("body").text_content()


@pytest.mark.parametrize("name", ["inner", "default"])
def test_a_profile_for_members_asks_to_sign_in_and_works_once_they_have(tab, server, embed, web, name):
    web["/token"] = Response(status=401)
    profiles = {name: {"sites": ["staff"], "fields": ["url"]}}
    embed(f'data-mode="inline" data-profile="{name}" data-token-url="/token"', profiles=profiles)
    search(tab, "quokka")
    expect(tab.get_by_role("status")).to_have_text(SIGN_IN)
    web["/token"] = file(token("staff"))
    tab.evaluate("document.dispatchEvent(new Event('siteseek:member'))")
    expect(titles(tab)).to_have_text(["Wolverine pay"])
    expect(tab.locator(".snippet")).to_have_count(0)
    tab.goto(f"{server.url}/search?q=quokka&profile={name}")
    expect(tab.locator("h1")).to_have_text(SIGN_IN)


@pytest.mark.parametrize("any_at_first", [False, True])
def test_a_cached_script_follows_a_change_of_the_allowed_origins(tab, server, embed, web, any_at_first):
    """Only an origin that is named gets the cookies that a proxy may need."""
    tab.context.add_cookies([{"name": "proxy", "value": "pass", "url": server.url}])
    for any_origin in (any_at_first, not any_at_first):
        embed('data-mode="inline"', origins=["*"] if any_origin else None)
        with tab.expect_request_finished(lambda request: "/api/search" in request.url) as asked:
            search(tab, "tapir")
        expect(titles(tab)).to_have_text(["Feeding plan"])
        assert ("cookie" in asked.value.all_headers()) is not any_origin
    script = f"{server.url}/widget.js"
    cached = tab.evaluate("(url) => fetch(url).then((reply) => reply.text())", script)
    assert cached != tab.request.get(script).text()


@pytest.fixture
def hanging_token_url(web):
    released = threading.Event()
    web["/token"] = lambda _: (released.wait(60), file(""))[1]
    yield
    released.set()


@pytest.mark.parametrize("mode", ["inline", "box"])
def test_a_token_url_that_hangs_shows_loading_and_then_the_public_pages(tab, embed, hanging_token_url, mode):
    embed(f'data-mode="{mode}" data-token-url="/token"')
    search(tab, "quokka")
    expect(tab.locator(".spinner")).to_have_css("opacity", "1")
    expect(titles(tab)).to_have_count(3, timeout=20_000)
    expect(tab.locator(".notice")).to_contain_text(LOST)
    expect(tab.locator(".spinner")).to_be_hidden()


def test_a_token_url_that_fails_is_reported_but_one_that_leads_to_a_login_is_not(tab, server, embed, web):
    web["/token"] = Response(status=502)
    with tab.expect_console_message(lambda message: "/token gave no token" in message.text):
        embed('data-mode="inline" data-token-url="/token"')
    search(tab, "quokka")
    expect(tab.locator(".notice")).to_contain_text(LOST)
    web["/token"] = moved(f"{server.url}/help", 302)
    search(tab, "tapir")
    expect(titles(tab)).to_have_text(["Feeding plan"])
    expect(tab.locator(".notice")).to_have_count(0)


def test_a_token_that_is_not_valid_keeps_the_query_too(tab, embed):
    embed(f'data-lang="de" data-site="shop" data-token="{token("staff", secret="x" * 32)}"')
    search(tab, "quokka")
    tab.get_by_role("link", name="Die öffentlichen Seiten durchsuchen").click()
    expect(titles(tab)).to_have_text(["Plush toy"])


def test_a_search_that_fails_can_be_tried_again_and_a_further_page_leaves_the_list(tab, embed):
    embed('data-mode="inline"')
    tab.route("**/api/search?*", lambda route: route.abort())
    search(tab, "enclosure")
    expect(tab.get_by_role("status")).to_have_text("Search is unavailable")
    tab.unroute("**/api/search?*")
    tab.get_by_role("button", name="Try again").click()
    expect(titles(tab)).to_have_count(10)
    tab.route("**/api/search?*", lambda route: route.abort())
    tab.get_by_role("button", name="More results").click()
    expect(tab.get_by_role("alert")).to_have_text("Search is unavailable")
    expect(titles(tab)).to_have_count(10)
    tab.unroute("**/api/search?*")
    tab.get_by_role("button", name="More results").click()
    expect(titles(tab)).to_have_count(20)
    expect(tab.locator(".failure")).to_be_empty()


@pytest.mark.parametrize("options", ["", 'data-param="q"'])
def test_back_from_a_result_shows_the_list_where_it_was_left(tab, embed, web, zoo_web, options):
    embed(f'data-mode="inline" {options}')
    search(tab, "enclosure")
    tab.get_by_role("button", name="More results").click()
    titles(tab).nth(17).click()
    tab.wait_for_url(f"{zoo_web.url}/pens/*")
    tab.go_back()
    expect(titles(tab).nth(17)).to_be_focused()
    expect(tab.get_by_role("combobox")).to_have_value("enclosure")
    tab.goto(zoo_web.url)
    tab.goto(web.url)
    expect(tab.get_by_role("combobox")).to_have_value("")


@pytest.mark.parametrize(("options", "button"), [("", "Rechercher"), ('data-lang="es"', "Buscar")])
def test_a_profiles_language_comes_before_the_hosts_and_after_the_tags(tab, server, embed, options, button):
    embed(options, lang="de", profiles={"default": {"language": "fr"}})
    expect(tab.get_by_role("button")).to_have_text(button)
    search(tab, "tapir")
    tab.wait_for_url(f"{server.url}/search?*")
    expect(tab.get_by_role("button")).to_have_text(button)
