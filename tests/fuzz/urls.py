"""Any link resolves or is dropped. One in scope leads to the site's own host, and its spellings share one identity.

Nothing is fetched.
"""

import re

import yarl

from sites.site import Site
from sites.urls.address import without_session
from sites.urls.identity import Identity
from sites.urls.links import absolute
from sites.urls.presets import denied_by_preset
from sites.urls.routes import shell_of, without_anchor
from sites.urls.scope import Scope, place_of

BASE = "https://example.org/docs/guide/index.html"
TOKENS = [
    *("https://", "http://", "//", "example.org", ":443", ":8080", "@", "[::1]", "\\", "/../", "/./", "%2e", "%2F"),
    *("/docs/", "/private/", "index.html", "?", "&", "=", "#", ";", "%25", "%20", "+", "é", "ß", "。", "／", ".pdf"),
    *("utm_source=", ";jsessionid=", "sid=", "/(S(abc))", "/tabid/7", "/ctl/", "default.aspx", "/LinkClick.aspx"),
    *("/wiki/", "/index.php", "title=", "action=edit", "page_id=", "/page/1/", "/wp-admin/", "story="),
]
SEEDS = [
    text.encode()
    for text in (
        "../a b/é.html?b=2&a=1&utm_source=x#top",
        "HTTPS://user:pass@EXAMPLE.org:443/docs/%7Ea/./index.html;jsessionid=12",
        "//example.org/docs/Forum/tabid/7/threadid/3/scope/posts/Default.aspx?page=1",
        "/docs/w/index.php?title=Main%20Page&printable=yes",
        "/docs/page/1/?page_id=4&amp&story=9",
        "http://bücher.example/report.pdf",
        "/docs/private/../../elsewhere",
    )
]
SITES = [
    Site(start="https://example.org/docs/", **keys)
    for keys in (
        {"deny": ["/private/"]},
        {"presets": ["dotnetnuke"]},
        {"presets": ["mediawiki"]},
        {"presets": ["wordpress"]},
        {"same_page": [r"[?&]story=(?P<story>[^&]*)"]},
    )
]
RULES = [(site, Scope(site), Identity(site)) for site in SITES]


def check(data):
    typed = data.decode(errors="surrogateescape")
    for _, scope, identity in RULES:  # `why` takes a URL as it was typed
        assert scope.refusal(typed) != "" and re.fullmatch(r"[0-9a-f]{32}", identity.key(typed))
    for url in {absolute(BASE, data), absolute(BASE, typed)} - {None}:
        assert re.fullmatch(r"https?://[!-~]+", url) and url == without_anchor(url), f"{url!r} cannot be sent as it is"
        assert absolute("", url) == url, f"{url!r} changes when it is read again"
        for site, scope, identity in RULES:
            if scope.link_refusal(url) is None:
                _check_destination(url)
            if scope.link_refusal(shell_of(url)) is None:
                _check_identity(shell_of(url), site, identity)


def _check_destination(url):
    """By the parser of the library that sends the request, which is not the one that the scope uses."""
    sent = yarl.URL(url, encoded=True)
    assert (sent.scheme, sent.host.lower(), sent.port, sent.user) == ("https", "example.org", 443, None), url
    assert (place_of(url).path + "/").startswith("/docs/") and "/../" not in place_of(url).path, url


def _check_identity(url, site, identity):
    key, host_end = identity.key(url), url.index("/", len("https://"))
    spellings = [url + "#part", "https://EXAMPLE.ORG:443" + url[host_end:]]
    if not site.same_page:  # an owner's pattern sees the URL as it is
        spellings += [url + ("&" if "?" in url else "?") + "utm_source=feed", without_session(url)]
    for spelling in spellings:
        assert identity.key(spelling) == key, f"{spelling!r} is another page than {url!r}"
        assert not denied_by_preset(site, spelling), f"{spelling!r} is denied, and {url!r} is not"
    assert identity.key("https://other.example" + url[host_end:]) != key, f"{url!r} is a page of any host"
