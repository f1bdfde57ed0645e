import json
import os
import subprocess
import threading

import msgspec
import psutil
import pytest

from catalog.history.runs import create_run, end_run, get_run, save_run
from catalog.index.lease import Lease, holder_of
from crawlers.jobs.dead_jobs import DIED, as_it_stands, end_if_dead
from tests.support.supervised import eventually
from tests.support.web import Response


@pytest.fixture
def hook(web, monkeypatch):
    monkeypatch.setenv("SITESEEK_WEBHOOK", web.url)
    web.fallback = Response()
    return web


@pytest.fixture
def run(engine):
    run = create_run(engine, "main", None)
    run.state = "running"
    save_run(engine, run)
    return run


def test_a_run_lives_while_its_site_is_held(engine, run, hook):
    with Lease(engine, "main", "crawl"):
        assert (as_it_stands(engine, run).state, end_if_dead(engine, run).state) == ("running", "running")
    assert not hook.seen


def test_a_look_records_nothing_and_a_death_is_reported_once(engine, run, hook):
    assert (as_it_stands(engine, run).detail, get_run(engine, run.id).state, hook.seen) == (DIED, "running", [])
    assert [end_if_dead(engine, run).state for _ in range(2)] == ["failed", "failed"]
    assert (get_run(engine, run.id).detail, len(hook.seen)) == (DIED, 1)


@pytest.mark.parametrize("orphaned", [False, True])
def test_a_run_that_ended_since_it_was_read_did_not_die(engine, run, hook, orphaned):
    end_run(engine, msgspec.structs.replace(run), "unchanged")
    assert (end_if_dead(engine, run, orphaned=orphaned).state, hook.seen) == ("unchanged", [])


def test_the_command_that_saw_its_process_end_needs_no_other_sign(engine, run, hook):
    as_queued = msgspec.structs.replace(run, state="queued")
    assert end_if_dead(engine, as_queued).state == "queued"
    assert (end_if_dead(engine, as_queued, orphaned=True).detail, len(hook.seen)) == (DIED, 1)


@pytest.fixture
def two_processes(siteseek, new_web):
    """`siteseek crawl` of two sites, and its second process, whose site does not answer."""
    if (os.cpu_count() or 1) < 2:
        pytest.skip("One core gets one process.")
    quick, slow, over = new_web(), new_web(), threading.Event()
    quick.add({})
    slow.fallback = lambda _: over.wait() and Response()
    siteseek.site(quick, "quick")
    siteseek.site(slow, "slow")
    with siteseek.spawn("crawl", "--json", stdout=subprocess.PIPE) as command:
        try:
            eventually(lambda: slow.seen)
            yield command, psutil.Process(holder_of(siteseek.engine, "slow").pid)
        finally:
            over.set()
            command.kill()


def test_a_command_reports_the_process_that_it_lost(hook, two_processes):
    command, second = two_processes
    second.kill()
    reports = {report["site"]: (report["state"], report["detail"]) for report in json.load(command.stdout)}
    assert reports == {"quick": ("published", ""), "slow": ("failed", DIED)}
    assert [json.loads(seen.body)["site"] for seen in hook.seen] == ["slow"]


def test_no_process_outlives_a_command_that_is_killed(siteseek, two_processes):
    command, _ = two_processes
    command.kill()
    assert eventually(lambda: not holder_of(siteseek.engine, "slow"))
