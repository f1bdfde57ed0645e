"""A crew that loses a worker, its lead, or Valkey."""

import json
import signal
import subprocess

import psutil
import pytest

from catalog.history.runs import recent_runs
from catalog.index.generations import live_generation
from catalog.index.lease import holder_of
from crawlers.jobs.queueing import start_crawl, unfinished_runs
from crawlers.jobs.stopping import stop_crawl
from tests.support.supervised import PATIENCE_SECONDS, eventually, unused_port
from tests.support.web import anchors, page

COUNT = 30
EVERY_PAGE = {"/", *(f"/{kind}{number}" for number in range(COUNT) for kind in "ab")}


@pytest.fixture
def held(siteseek, web, gate):
    """Waits until each worker has a request at the gate. Each page behind it is the only way to another."""
    web.add({f"/a{n}": gate.wrap(page(f"First{n} alpha{n} beta{n}" + anchors(f"/b{n}"))) for n in range(COUNT)})
    web.update({f"/b{n}": page(f"Second{n} gamma{n} delta{n}") for n in range(COUNT)})
    siteseek.site(web, spread=True, concurrency=1, timeout=PATIENCE_SECONDS)
    return lambda: eventually(lambda: sum(path.startswith("/a") for path in web.paths()) >= 3)


def crawl(siteseek):
    return siteseek.spawn("crawl", "--json", stdout=subprocess.PIPE)


def report_of(command):
    (report,) = json.loads(command.communicate(timeout=PATIENCE_SECONDS)[0])
    return report


def ended_run(siteseek):
    def ended():
        return not unfinished_runs(siteseek.engine, siteseek.config) and not holder_of(siteseek.engine, "main")

    eventually(ended)
    return recent_runs(siteseek.engine, "main")[0]


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGINT], ids=["killed", "stopped"])
def test_the_others_claim_the_urls_of_a_worker_that_ends(siteseek, crew, web, gate, held, number):
    command = crawl(siteseek)
    held()
    crew.jobs()[0].send_signal(number)
    eventually(lambda: len(crew.jobs()) == 1)
    gate.set()
    assert report_of(command)["state"] == "published"
    assert siteseek.paths(web) == EVERY_PAGE


def test_another_worker_publishes_when_the_lead_is_killed(siteseek, crew, web, gate, held):
    command = crawl(siteseek)
    held()
    command.kill()
    command.communicate()
    assert "busy" in siteseek.crawl()["detail"], "the crew still holds the site"
    gate.set()

    ended_run(siteseek)

    (run,) = [run for run in recent_runs(siteseek.engine, "main") if run.succeeded]
    assert "took its place" in run.notes[0] and siteseek.paths(web) == EVERY_PAGE
    assert crew.valkey.client.keys() == []


def test_a_lead_that_stalls_publishes_nothing_and_reports_what_its_successor_did(siteseek, crew, web, gate, held):
    command = crawl(siteseek)
    held()
    command.send_signal(signal.SIGSTOP)
    gate.set()
    try:
        generation = eventually(lambda: live_generation(siteseek.engine, "main"))
    finally:
        command.send_signal(signal.SIGCONT)
    report = report_of(command)
    assert (report["state"], report["pages"]) == ("published", len(EVERY_PAGE))
    assert ended_run(siteseek).state == "published"
    assert live_generation(siteseek.engine, "main").index == generation.index


def test_ctrl_c_stops_every_worker(siteseek, crew, held):
    command = crawl(siteseek)
    held()
    command.send_signal(signal.SIGINT)
    assert report_of(command)["state"] == "failed"
    eventually(lambda: not crew.jobs())
    assert not live_generation(siteseek.engine, "main") and crew.valkey.client.keys() == []


def test_a_job_spreads_too_and_can_be_stopped_after_its_own_process_died(siteseek, crew, held, monkeypatch):
    monkeypatch.setenv("WORKER_PASSWORD", siteseek.env["WORKER_PASSWORD"])
    siteseek.tables["scrapyd"]["url"] = crew.urls[0]
    siteseek.save()
    run = start_crawl(siteseek.engine, siteseek.config, "main")
    held()
    (first := crew.lead()).kill()
    eventually(lambda: holder_of(siteseek.engine, "main").pid != first.pid)

    stop_crawl(siteseek.engine, siteseek.config, run)

    assert "stopped" in ended_run(siteseek).detail
    assert not live_generation(siteseek.engine, "main")


def test_a_valkey_that_went_back_to_a_snapshot_fails_the_run(siteseek, crew, web, gate, held):
    """The workers never see it down, and would otherwise wait for ever for visits that it has forgotten."""
    command = crawl(siteseek)
    eventually(crew.members)
    crew.valkey.client.save()
    held()
    processes = [psutil.Process(pid) for pid in crew.members()]
    for process in processes:
        process.suspend()
    crew.valkey.kill()
    crew.valkey.start()
    for process in processes:
        process.resume()
    gate.set()

    report = report_of(command)

    assert report["state"] == "failed" and "Valkey at" in report["detail"]
    assert not live_generation(siteseek.engine, "main")
    eventually(lambda: not crew.jobs())
    assert siteseek.crawl()["state"] == "published" and siteseek.paths(web) == EVERY_PAGE


def test_a_node_that_does_not_answer_costs_only_its_share(siteseek, crew, web, gate, held):
    siteseek.tables["scrapyd"]["workers"] = [absent := f"http://127.0.0.1:{unused_port()}"]
    siteseek.save()
    web.joined.set()
    gate.set()
    report = siteseek.crawl()
    assert report["state"] == "published" and absent in report["notes"][0]
    checks = {check["name"]: check["level"] for check in siteseek.json("check")}
    assert (checks["valkey"], checks[f"worker {absent}"]) == ("ok", "failed")


def test_a_wrong_password_fails_the_run_and_is_not_shown(siteseek, crew, held):
    siteseek.env["VALKEY_PASSWORD"] = "not-the-password"
    done = siteseek.run("crawl")
    assert done.returncode == 1 and "Valkey at" in done.stdout + done.stderr
    assert "not-the-password" not in done.stdout + done.stderr and not holder_of(siteseek.engine, "main")
