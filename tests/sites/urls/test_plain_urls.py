"""The short way for plain URLs gives what the long way does."""

import re
from unittest import mock

from hypothesis import example, given, settings
from hypothesis import strategies as st

from pipelines.extractors.html import addresses
from sites.urls import address, scope
from sites.urls.hosts import PLAIN_URL


def often(plain, *others):
    return st.sampled_from([plain] * 2 * len(others) + list(others))


STEPS = st.lists(often("a", "", ".", "..", ".a", "a.", "B~_-", "a.html", "%41", "é", "a;b", "a?b", "a#b"), max_size=4)
URLS = st.builds(
    "{}://{}{}/{}".format,
    often("http", "https", "HTTP", "ftp"),
    often("example.org", "a", "Example.org", "example.org.", "a..b", "10.0.0.1", "u@a", "[::1]", "-"),
    often("", ":80", ":443", ":8080", ":080", ":0", ":", ":64999", ":65536", ":800"),
    STEPS.map("/".join),
)


def readings(url, relative):
    joined = [addresses._join(base, each, "utf-8") for base, each in (("", url), (url, relative), (url, url))]
    return address.parse(url), scope.place_of(url), joined


@given(URLS, STEPS.map("/".join))
@example("https://example.org:80/a/", "b.html")
@settings(max_examples=1000)
def test_a_url_reads_the_same_either_way(url, relative):
    short, never = readings(url, relative), re.compile("(?!)")
    with (
        mock.patch.object(address, "PLAIN_URL", never),
        mock.patch.object(scope, "PLAIN_URL", never),
        mock.patch.object(addresses, "PLAIN_URL", never),
    ):
        assert readings(url, relative) == short


def test_everyday_urls_are_plain():
    assert all(map(PLAIN_URL.fullmatch, ["https://example.org/", "http://127.0.0.1:8080/docs/3.11/os.path.html"]))
