"""Fixtures on the real engine and real HTTP servers.

SITESEEK_TEST_ENGINE names the cluster, and scripts/test sets it. With SITESEEK_TEST_CLIENT=elasticsearch, it is reached
through a proxy that presents it as Elasticsearch, so that every request goes through the official client.
"""

import contextlib
import os
import secrets
from collections import deque

import pytest
from hypothesis import settings

from catalog.engine import indices
from tests.support.browser import chromium
from tests.support.elasticsearch_front import as_elasticsearch
from tests.support.engines import engine_at
from tests.support.installation import Installation
from tests.support.web import WebSite

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

SLOW_FIXTURES = {"siteseek", "crawled", "browser", "up", "rig"}


def pytest_itemcollected(item):
    """A test that waits for the command, a crawl or a browser is slow. Any other slow test carries the mark itself."""
    if not SLOW_FIXTURES.isdisjoint(item.fixturenames):
        item.add_marker("slow")


@pytest.fixture(scope="session")
def engine_url():
    """With its login, if it has one."""
    if not (url := os.environ.get("SITESEEK_TEST_ENGINE")):
        pytest.exit("Run scripts/test, or set SITESEEK_TEST_ENGINE to the URL that `siteseek engine start` prints.", 2)
    if os.environ.get("SITESEEK_TEST_CLIENT") != "elasticsearch":
        yield url
        return
    with contextlib.closing(WebSite()) as front:
        front.fallback, front.etags, front.seen = as_elasticsearch(url), False, deque(maxlen=0)
        yield front.url


@contextlib.contextmanager
def scratch_engine(url):
    engine = engine_at(url, prefix=f"test{secrets.token_hex(4)}")
    yield engine
    for row in engine.request("GET", f"/_cat/indices/{engine.prefix}-*", params={"format": "json", "h": "index"}):
        indices.delete(engine, row["index"])


@pytest.fixture
def engine(engine_url):
    """A connection with an index prefix of its own."""
    with scratch_engine(engine_url) as engine:
        yield engine


@pytest.fixture(scope="module")
def module_engine(engine_url):
    with scratch_engine(engine_url) as engine:
        yield engine


@pytest.fixture
def new_web():
    """Starts a further web site each time it is called."""
    with contextlib.ExitStack() as stack:
        yield lambda **options: stack.enter_context(contextlib.closing(WebSite(**options)))


@pytest.fixture
def web(new_web):
    return new_web()


@pytest.fixture
def siteseek(tmp_path, engine):
    return Installation(tmp_path, engine)


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser
