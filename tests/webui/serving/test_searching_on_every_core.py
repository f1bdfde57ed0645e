import itertools
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
import urllib3

from tests.support.serving import bearer, serving
from tests.support.supervised import eventually, is_alive

pytestmark = pytest.mark.slow

NUMBERS = itertools.count(1000)


def searchers_of(server):
    return [each for each in psutil.Process(server.pid).children() if "throughput.searcher" in " ".join(each.cmdline())]


def burst(server, query, **options):
    """Twelve searches at once, none of them a repeat."""

    def ask(number):
        fields = {"q": f"{query} -{number}", **options.get("fields", {})}
        return urllib3.request("GET", f"{server.url}/api/search", **options | {"fields": fields}, timeout=120)

    with ThreadPoolExecutor(6) as threads:
        return list(threads.map(ask, itertools.islice(NUMBERS, 12)))


def titles(replies):
    return {tuple(hit["title"] for hit in reply.json()["hits"]) for reply in replies}


def working_searcher(server):
    """One that is sent searches, after that with which it starts."""

    def is_working():
        before = {each: each.io_counters().write_chars for each in searchers_of(server) if each.net_connections()}
        assert titles(burst(server, "wombat")) == {("Burrows",)}
        return [each for each in before if each.io_counters().write_chars > before[each]]

    eventually(is_working)
    (searcher,) = eventually(is_working)
    return searcher


def test_overlapping_searches_are_shared_out_with_the_same_outcomes(owner):
    owner.tables["web"] = {"processes": 2}
    owner.save()
    with serving(owner) as server:
        assert urllib3.request("GET", f"{server.url}/api/search?q=quokka", timeout=120).json()["total"] == 3
        assert searchers_of(server) == []
        first = next(NUMBERS)
        searcher = working_searcher(server)
        counted = f'siteseek_searches_total{{outcome="found"}} {next(NUMBERS) - first}.0'
        assert counted in urllib3.request("GET", f"{server.url}/metrics").data.decode()
        assert titles(burst(server, "wolverine", headers=bearer("staff"))) == {("Wolverine pay",)}
        assert titles(burst(server, "wolverine")) == {()}
        assert {reply.status for reply in burst(server, "wombat", fields={"page": "2000"})} == {400}

        owner.site("https://zoo.example/", "zoo", synonyms=[["marsupial", "wombat"]])
        assert titles(burst(server, "marsupial")) == {("Burrows",)}

        searcher.kill()
        assert titles(burst(server, "wombat")) == {("Burrows",)}


def test_no_searcher_outlives_a_killed_server(owner):
    owner.tables["web"] = {"processes": 2}
    owner.save()
    with serving(owner) as server:
        (searcher,) = eventually(lambda: burst(server, "wombat") and searchers_of(server))
        server.kill()
        eventually(lambda: not is_alive(searcher))
