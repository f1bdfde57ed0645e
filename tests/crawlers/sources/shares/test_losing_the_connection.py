"""Wherever the network fails, no file looks deleted or comes in part."""

import contextlib
import math
import random

import pytest

from catalog.index.store import Record
from sites.errors import SiteseekError
from tests.support.relay import Relay

pytestmark = pytest.mark.slow

FILES = {f"{folder}{n}.txt": "text" for folder in ("", "a/", "a/b/") for n in range(110 if folder == "a/" else 3)}


@pytest.fixture
def relay(share):
    with contextlib.closing(Relay(share.server.port)) as relay:
        moved = lambda url: url.replace(f":{share.server.port}", f":{relay.port}")  # noqa: E731
        keys = {key: moved(value) for key, value in share.server.keys["share"].items()}
        relay.reader = lambda *args, **more: share.reader(*args, start=moved(share.url), share=keys, **more)
        yield relay


def test_a_listing_that_is_cut_names_every_known_file_or_fails(share, relay):
    share.put(FILES)
    stored = [Record(key="", url=url) for url, _ in relay.reader().source.entries()]
    whole, halves = relay.passed, 0
    for part in (0.02, 0.5, 0.9):
        relay.left = int(part * whole)
        with contextlib.suppress(SiteseekError):
            listed = (reader := relay.reader(stored)).listed()
            assert listed.keys() == FILES.keys() and reader.read("a/b/1.txt").startswith("error")
            halves += 1
    assert halves


def test_a_download_that_is_cut_fails_and_a_dropped_connection_is_made_again(share, relay):
    share.put({"large.pdf": (large := random.Random(1).randbytes(400_000))})
    (reader := relay.reader()).listed()
    relay.left = 200_000
    assert reader.read("large.pdf").startswith("error")
    relay.left = math.inf
    assert reader.read("large.pdf") == large


def test_a_share_that_hangs_is_given_up(share, relay):
    share.put({"a.txt": "alder"})
    (reader := relay.reader()).listed()
    reader.site.__dict__["timeout"] = 0.3  # not before, since a busy machine may take longer to log in
    relay.left, relay.hangs = 0, True
    causes = [reader.read("a.txt") for _ in range(4)]
    assert "did not answer within 0.3 seconds" in causes[0] and "The share is down" in causes[-1]
