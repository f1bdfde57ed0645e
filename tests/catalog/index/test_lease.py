import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from catalog.index.lease import Lease, LeaseLost, SiteBusy, holder_of


def test_one_holder_at_a_time(engine):
    with (
        Lease(engine, "a", "crawl"),
        Lease(engine, "b", "crawl"),
        pytest.raises(SiteBusy, match="its crawl is running"),
    ):
        Lease(engine, "a", "rollback").__enter__()
    with Lease(engine, "a", "rollback"):
        assert holder_of(engine, "a").purpose == "rollback"
    assert holder_of(engine, "a") is None


def test_of_many_that_start_at_once_one_wins(engine):
    def attempt(_):
        try:
            return Lease(engine, "a", "crawl").__enter__()
        except SiteBusy:
            return None

    with ThreadPoolExecutor(8) as threads:
        (winner,) = filter(None, threads.map(attempt, range(8)))
    winner.__exit__()


def test_a_holder_that_stalled_finds_out_and_releases_nothing(engine):
    with Lease(engine, "a", "crawl") as stalled:
        engine.request("POST", f"/{engine.prefix}-leases/_update/a", {"doc": {"expires": 0}})
        successor = Lease(engine, "a", "reindex").__enter__()
        with pytest.raises(LeaseLost):
            stalled.renew()
    successor.renew()
    successor.__exit__()


def test_a_dead_holder_is_replaced_at_once_only_on_its_own_machine(engine):
    settings = engine.settings.model_dump(mode="json")
    program = (
        "from catalog.index.lease import *; from sites.settings.engine import *;"
        f"Lease(Engine({engine.url!r}, EngineSettings(**{settings!r})), 'a', 'crawl').__enter__()"
    )
    subprocess.run([sys.executable, "-c", program], check=True)
    path = f"/{engine.prefix}-leases/_doc/a"
    dead = engine.request("GET", path)["_source"]
    assert holder_of(engine, "a") is None
    engine.request("PUT", path, dead | {"host": "elsewhere"})
    assert holder_of(engine, "a").host == "elsewhere"
