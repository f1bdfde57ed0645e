from contextlib import closing
from urllib.parse import urlsplit

import pytest
import urllib3
from playwright.sync_api import expect

from tests.support.browser import serious_violations
from tests.support.certificates import self_signed
from tests.support.serving import token
from tests.support.web import Response, WebSite, file, page
from tests.support.widget import documented_policy, search, titles

LOUD = "* { color: red !important; font-size: 40px !important; letter-spacing: 9px !important } input { display: none }"


def test_the_box_suggests_and_leads_to_the_results_page(tab, server, embed):
    embed('data-placeholder="Find an animal" data-button="Go" data-site="zoo" data-accent="#008060"')
    expect(tab.get_by_role("button", name="Go")).to_have_css("background-color", "rgb(0, 128, 96)")
    tab.get_by_placeholder("Find an animal").fill("enclo")
    tab.get_by_role("option", name="enclosure", exact=True).click()
    tab.wait_for_url(f"{server.url}/search?q=enclosure&lang=en&session=off&site=zoo")


def test_an_exclusion_is_named_even_when_it_leaves_nothing(tab, embed):
    embed('data-mode="inline"')
    search(tab, "tapir -hay")
    expect(tab.locator(".notice")).to_contain_text("Pages with hay are left out.")
    tab.get_by_role("button", name="Search for this text instead").click()
    expect(titles(tab)).to_have_text(["Feeding plan"])
    expect(tab.get_by_role("combobox")).to_have_value("tapir hay")


def test_a_translated_page_is_shown_in_the_language_of_the_host_page(tab, embed):
    embed('data-mode="inline"', lang="nl-BE")
    search(tab, "safari")
    expect(titles(tab)).to_have_text(["Cadeaubon"])


def test_inline_results_appear_on_a_search_and_survive_a_reload(tab, embed):
    embed('data-mode="inline" data-results="#found" data-param="q"', '<div id="found"></div>')
    expect(tab.locator("#found .output")).to_be_hidden()
    search(tab, "enclosrue")
    expect(tab.locator("#found .status")).to_have_text("25 results")
    tab.reload()
    expect(titles(tab)).to_have_count(10)
    tab.get_by_role("button", name="More results").click()
    expect(titles(tab).nth(10)).to_be_focused()
    tab.get_by_role("button", name="Search only for enclosrue").click()
    expect(tab.get_by_role("status")).to_have_text("No results for enclosrue")
    tab.get_by_role("combobox").fill("")
    expect(tab.locator("#found .output")).to_be_hidden()


def test_the_dialog_works_by_keyboard(tab, embed, zoo_web):
    embed('data-mode="dialog"')
    for key, state in [("Control+k", "visible"), ("Escape", "hidden"), ("Control+k", "visible")]:
        tab.keyboard.press(key)
        tab.get_by_role("dialog").wait_for(state=state)
    tab.keyboard.type("tapir\n")
    expect(tab.locator(".facts > *")).to_have_text(["Page 3", "May 6, 2024", "2.4 MB"])
    tab.keyboard.press("ArrowDown")
    tab.keyboard.press("Enter")
    tab.wait_for_url(f"{zoo_web.url}/files/plan.pdf")


def test_the_hosts_css_does_not_reach_it(tab, embed):
    def look(css):
        embed('data-mode="inline"', css=css)
        search(tab, "tapir")
        style = tab.locator(".snippet").evaluate("(snippet) => ({ ...getComputedStyle(snippet) })")
        return style["font"], style["color"], style["letterSpacing"]

    assert look(LOUD) == look("")


def test_it_follows_a_profile_and_the_hosts_language(tab, embed):
    profile = {"sites": ["shop"], "fields": ["url"], "link_target": "new", "colors": {"accent": "#008060"}}
    embed('data-mode="inline" data-profile="shop"', lang="de-AT", profiles={"shop": profile})
    search(tab, "quokka")
    expect(tab.get_by_role("status")).to_have_text("1 Ergebnis")
    expect(titles(tab)).to_have_attribute("target", "_blank")
    expect(tab.locator(".snippet")).to_have_count(0)
    expect(tab.get_by_role("button", name="Suche", exact=True)).to_have_css("background-color", "rgb(0, 128, 96)")


def test_markup_in_results_stays_inert(tab, embed):
    embed('data-mode="inline"')
    search(tab, "hostile")
    expect(
        tab.locator(".snippet", has_text="<img src=x onerror=alert(1)><script>alert(2)</script> &lt;")
    ).to_be_visible()
    expect(tab.locator(".output").locator("img, script, b, [href^=javascript]")).to_have_count(0)
    tab.get_by_text("Hostile scheme").click()


def test_an_origin_that_is_not_allowed_gets_no_results_and_a_hint(tab, embed):
    with tab.expect_console_message(lambda message: "web.allowed_origins" in message.text):
        embed('data-mode="inline"', origins=[])
    search(tab, "quokka")
    expect(tab.get_by_role("status")).to_have_text("Search is unavailable")


def test_it_works_when_any_origin_is_allowed(tab, embed):
    embed('data-mode="inline"', origins=["*"])
    search(tab, "tapir")
    expect(titles(tab)).to_have_text(["Feeding plan"])


def test_a_members_token_is_renewed_reaches_the_page_and_stays_out_of_urls(tab, server, embed, web):
    fresh, addresses = token("staff"), []
    issued = iter([token("staff", lifetime=-600)])
    web["/token"] = lambda _: file(next(issued, fresh))
    tab.on("request", lambda request: addresses.append(request.url))
    embed('data-mode="inline" data-token-url="/token"')
    search(tab, "wolverine")
    expect(titles(tab)).to_have_text(["Wolverine pay"])
    tab.get_by_role("button", name="Open the search page").click()
    tab.wait_for_url(f"{server.url}/search?*")
    expect(titles(tab)).to_have_text(["Wolverine pay"])
    assert not [address for address in addresses if fresh.split(".")[1] in address]


def test_a_visitor_who_has_signed_out_of_the_host_is_no_member(tab, server, embed):
    tab.request.post(f"{server.url}/session", form={"token": token("staff")})
    embed('data-mode="inline" data-token=""')
    search(tab, "quokka")
    expect(tab.get_by_role("status")).to_have_text("3 results")


def sign_in(web):
    web["/token"] = file(token("staff"))


def sign_out(web):
    web["/token"] = page("Please sign in")


def test_after_a_sign_out_with_no_reload_members_pages_are_neither_found_nor_suggested(tab, embed, web):
    sign_in(web)
    embed('data-mode="inline" data-token-url="/token"')
    search(tab, "quokka")
    expect(tab.get_by_role("status")).to_have_text("4 results")
    sign_out(web)
    with tab.expect_response("**/api/suggest?q=wolv") as suggested:
        tab.get_by_role("combobox").fill("wolv")
    assert suggested.value.json() == []
    search(tab, "wolverine")
    expect(tab.get_by_role("status")).to_have_text("No results for wolverine")
    sign_in(web)
    search(tab, "wolverine")
    expect(titles(tab)).to_have_text(["Wolverine pay"])


@pytest.mark.parametrize(
    "occasion",
    [
        lambda tab: tab.evaluate("document.dispatchEvent(new Event('siteseek:member'))"),
        lambda tab: tab.evaluate("dispatchEvent(new Event('focus'))"),
        lambda tab: [tab.keyboard.press("Control+k") for _ in ("close", "open")],
    ],
    ids=["the host says so", "back from another tab", "opened again"],
)
def test_a_sign_out_takes_members_results_off_the_screen(tab, embed, web, occasion):
    sign_in(web)
    embed('data-mode="dialog" data-token-url="/token"')
    tab.keyboard.press("Control+k")
    search(tab, "quokka")
    expect(tab.get_by_text("Wolverine pay")).to_be_visible()
    sign_out(web)
    occasion(tab)
    expect(titles(tab)).to_have_count(3)
    expect(tab.get_by_text("Wolverine pay")).to_have_count(0)


def test_so_does_emptying_the_token_attribute(tab, embed):
    embed(f'data-mode="inline" data-token="{token("staff")}"')
    search(tab, "quokka")
    expect(titles(tab)).to_have_count(4)
    tab.locator("script[data-token]").evaluate("(script) => { script.dataset.token = '' }")
    expect(titles(tab)).to_have_count(3)


def test_an_expired_token_ends_the_session_of_the_member_before(tab, server, embed):
    tab.request.post(f"{server.url}/session", form={"token": token("staff")})
    embed(f'data-token="{token("guest", lifetime=-600)}"')
    search(tab, "quokka")
    expect(tab.locator(".notice")).to_contain_text("only public pages were searched")
    expect(tab.get_by_role("combobox")).to_have_value("quokka")
    expect(titles(tab)).to_have_count(3)


def test_a_widget_with_no_token_option_does_not_use_a_left_over_session(tab, server, embed):
    tab.request.post(f"{server.url}/session", form={"token": token("staff")})
    embed('data-mode="inline"')
    search(tab, "quokka")
    expect(titles(tab)).to_have_count(3)
    tab.get_by_role("button", name="Open the search page").click()
    tab.wait_for_url(f"{server.url}/search?*")
    expect(titles(tab)).to_have_count(3)
    search(tab, "wolverine OR tapir")
    expect(titles(tab)).to_have_text(["Feeding plan"])
    tab.goto(f"{server.url}/search?q=quokka")
    expect(titles(tab)).to_have_count(4)


def test_a_member_searches_behind_https_from_another_site(browser, server, tmp_path):
    def forward(seen):
        headers = dict(seen.headers) | {"Host": urlsplit(server.url).netloc}
        options = {"body": seen.body, "headers": headers, "redirect": False, "decode_content": False}
        reply = urllib3.request(seen.method, server.url + seen.path, **options)
        return Response(reply.data, reply.status, dict(reply.headers))

    tls = self_signed(tmp_path)
    with closing(WebSite(tls=tls)) as proxy, closing(WebSite(tls=tls)) as host:
        origin = host.url.replace("127.0.0.1", "localhost")
        proxy.fallback = forward
        server.set_web(public_url=f"{proxy.url}/find", allowed_origins=[origin])
        tag = f'<script src="{proxy.url}/find/widget.js" data-mode="inline" data-token-url="/token"></script>'
        host["/"] = page(tag, headers={"Content-Security-Policy": documented_policy(proxy.url)})
        sign_in(host)
        with browser.new_context(ignore_https_errors=True, locale="en") as context:
            tab = context.new_page()
            tab.goto(origin)
            search(tab, "wolverine")
            tab.get_by_role("button", name="Open the search page").click()
            tab.wait_for_url(f"{proxy.url}/find/search?*")
            expect(titles(tab)).to_have_text(["Wolverine pay"])
            (cookie,) = context.cookies()
            assert (cookie["secure"], cookie["httpOnly"], cookie["path"]) == (True, True, "/find")


@pytest.mark.parametrize("mode", ["inline", "dialog"])
@pytest.mark.parametrize(("theme", "css"), [("light", ""), ("dark", "body { background: #111; color: #eee }")])
def test_it_takes_the_hosts_theme_and_is_accessible(tab, embed, mode, theme, css):
    embed(f'data-mode="{mode}"', css=css)
    expect(tab.locator(".widget")).to_have_attribute("data-theme", theme)
    tab.keyboard.press("Control+k")
    search(tab, "qoukka")
    expect(titles(tab)).to_have_count(3)
    assert serious_violations(tab) == []
