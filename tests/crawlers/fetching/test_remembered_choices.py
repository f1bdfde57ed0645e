"""The crawler sees a site as a new visitor does, whichever links it has followed."""

import itertools
import time

import pytest

from crawlers.fetching.choices import is_choice, is_switch
from tests.support.web import Response, anchors, moved, page


def test_a_choice_changes_no_later_page_while_other_cookies_are_kept(siteseek, web):
    sessions, german = itertools.count(), set()

    def switch_in_session(seen):
        cookies = (seen.headers["Cookie"] or "").split("; ")
        session = next((each for each in cookies if "SESS" in each), f"PHPSESSID={next(sessions)}")
        german.add(session)
        return page("Auf Deutsch", headers={"Set-Cookie": session})

    def last(seen):
        cookies = set(seen.headers["Cookie"].split("; "))
        return (
            page("hedgehog")
            if cookies == {"PHPSESSID=first", "agreed=1", "ticket=7"} - german
            else Response(status=403)
        )

    web["/"] = page(
        anchors("/language/de", "/plain", "/pick/2", "/index.php?setlang=de", "/agree", "/queue", "/slow"),
        headers={"Set-Cookie": "PHPSESSID=first"},
    )
    web["/language/de"] = moved("/", 302, {"Set-Cookie": "site=de; Path=/"})
    web["/plain"] = page("The light version", headers={"Set-Cookie": "ui=plain; Path=/"})
    web["/pick/2"] = moved("/", 302, {"Set-Cookie": "p=2; Path=/"})
    web["/index.php?setlang=de"] = switch_in_session
    web["/agree"] = moved("/", 302, {"Set-Cookie": "agreed=1; Path=/"})
    web["/queue"] = page("Take a number", headers={"Set-Cookie": "ticket=7; Path=/"})
    web["/slow"], web["/last"] = lambda _: time.sleep(1) or page("Onward " + anchors("/last")), last
    siteseek.site(web)
    siteseek.crawl()
    assert siteseek.find("hedgehog", web) == ["/last"]


def test_the_choice_of_a_start_url_is_kept(siteseek, web):
    web["/?lang=de"] = page("Willkommen " + anchors("/a"), headers={"Set-Cookie": "lang=de; Path=/"})
    web["/a"] = lambda seen: page("Igel" if seen.headers["Cookie"] == "lang=de" else "hedgehog")
    siteseek.site(web.url + "/?lang=de")
    siteseek.crawl()
    assert siteseek.find("igel", web) == ["/a"]


@pytest.mark.parametrize(
    ("cookie", "expected"),
    [
        ("pll_language=fr; Path=/", True),
        ("mf_useformat=true", True),
        ("site=pt-BR", True),
        ("AWSALB=Zm9vYmFyYmF6cXV4MTIzNDU2", False),
        ("ASP.NET_SessionId=de", False),
        ("cookie_consent_version=2", False),
    ],
)
def test_cookies_that_record_a_choice(cookie, expected):
    assert is_choice(cookie, "https://example.org/news") == expected


def test_links_that_make_a_choice():
    switches = ["/language/de", "/a?locale=pt_BR", "/lang.php?to=fr", "/a?view=mobile", "/text-only", "/light-version/"]
    others = ["/languages/", "/street-lights/", "/elite", "/mobile/phones", "/a?page=2", "/slang/dictionary"]
    assert [path for path in switches + others if is_switch("https://example.org" + path)] == switches
