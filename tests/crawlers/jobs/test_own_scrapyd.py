"""A scrapyd of the owner's: `siteseek worker`, and a stock one with a deployed egg. The clock is ticked by hand."""

import os
import subprocess
import sys
from datetime import UTC, datetime, timedelta

import pytest

from catalog.history.runs import create_run, end_run, get_run, recent_runs, save_run
from crawlers.jobs import dead_jobs, queueing, schedule, stopping
from crawlers.jobs.schedule import Clock, next_run_time
from crawlers.jobs.scrapyd.client import Scrapyd, ScrapydDown, ScrapydError, job_log
from tests.support.installation import Installation
from tests.support.packaging import CHECKOUT, python_without_siteseek
from tests.support.supervised import Background, eventually, unused_port
from tests.support.web import file


@pytest.fixture(scope="module")
def worker(tmp_path_factory, module_engine):
    elsewhere, port = Installation(tmp_path_factory.mktemp("worker"), module_engine), unused_port()
    elsewhere.path.write_text('[engine]\ndata = "data"\n')
    refused = elsewhere.run("worker", "--port", str(port))
    assert refused.returncode == 2 and "needs a login" in refused.stderr
    elsewhere.env |= {"SCRAPYD_USERNAME": "owner", "SCRAPYD_PASSWORD": "sésame"}
    with Background(elsewhere, "worker", "--port", str(port)) as worker:
        yield worker.wait_for(r"takes jobs at (\S+),")[1]


@pytest.fixture
def owner(siteseek, worker, web, monkeypatch):
    monkeypatch.setenv("WORKER_PASSWORD", "sésame")
    siteseek.tables["scrapyd"] = {"url": worker, "user": "owner", "password_env": "WORKER_PASSWORD"}
    web.add({"/moths": "Moths fly at night."})
    siteseek.site(web, schedule="6h")
    return siteseek


def settle(clock, config):
    eventually(lambda: not clock.tick(config))


def test_times_missed_while_down_give_one_run(owner, web):
    engine, config = owner.engine, owner.config
    settle(Clock(engine), config)
    (first,) = recent_runs(engine)
    assert first.state == "published" and owner.paths(web) == {"/", "/moths"}

    assert not Clock(engine).tick(config)
    first.created -= timedelta(days=3)
    save_run(engine, first)
    assert next_run_time(engine, config, "main") < datetime.now(UTC)
    settle(Clock(engine), config)
    assert [run.state for run in recent_runs(engine)] == ["unchanged", "published"]

    end_run(engine, recent_runs(engine)[0], "failed", stopping.SHUT_DOWN)
    settle(Clock(engine), config)
    assert [run.state for run in recent_runs(engine)] == ["unchanged", "failed", "published"]


def test_sites_that_are_imported_or_never_scheduled_are_left_alone(owner, web):
    owner.site(web, schedule="never")
    owner.tables["sites"]["copy"] = {"imported": True}
    owner.save()
    assert not Clock(owner.engine).tick(owner.config) and not recent_runs(owner.engine)


def test_a_run_that_scrapyd_has_lost_is_failed(owner):
    fresh, lost = (create_run(owner.engine, "main", owner.config.site("main"), trigger="admin") for _ in range(2))
    lost.created -= 2 * dead_jobs.HANDOVER
    save_run(owner.engine, lost)
    assert [run.id for run in queueing.unfinished_runs(owner.engine, owner.config)] == [fresh.id]
    assert get_run(owner.engine, lost.id).detail.startswith(dead_jobs.NEVER_BEGAN)
    assert job_log(owner.config, lost) == ""
    stopping.stop_crawl(owner.engine, owner.config, fresh)
    assert get_run(owner.engine, fresh.id).detail == stopping.CANCELLED


def test_a_job_that_cannot_begin_says_why(owner):
    owner.engine.settings = owner.engine.settings.model_copy(update={"user": "u", "password_env": "NOT_ON_THE_WORKER"})
    run = queueing.start_crawl(owner.engine, owner.config, "main")
    eventually(lambda: not queueing.unfinished_runs(owner.engine, owner.config))
    assert "NOT_ON_THE_WORKER is not set" in get_run(owner.engine, run.id).detail


@pytest.mark.parametrize(
    ("keys", "step"), [({"user": "other"}, r"scrapyd\.user"), ({"project": "other"}, r"scrapyd\.project")]
)
def test_a_wrong_setting_is_named_and_queues_nothing(owner, keys, step):
    owner.tables["scrapyd"] |= keys
    owner.save()
    with pytest.raises(ScrapydError, match=step):
        queueing.start_crawl(owner.engine, owner.config, "main")
    assert not recent_runs(owner.engine)


def test_a_crawl_waits_for_scrapyd_and_fails_if_it_stays_away(owner, monkeypatch):
    owner.tables["scrapyd"]["url"] = f"http://127.0.0.1:{unused_port()}"
    owner.save()
    clock, config = Clock(owner.engine), owner.config
    with pytest.raises(ScrapydDown):
        clock.tick(config)
    assert not recent_runs(owner.engine)
    monkeypatch.setattr(schedule, "SCRAPYD_PATIENCE", timedelta(0))
    clock.tick(config)
    (run,) = recent_runs(owner.engine)
    assert run.state == "failed" and "does not answer" in run.detail


def test_an_egg_from_scrapyd_deploy_crawls_on_a_stock_scrapyd(siteseek, web, tmp_path):
    (node := tmp_path / "node").mkdir()
    python, port = python_without_siteseek(tmp_path / "venv"), unused_port()
    assert subprocess.run([python, "-c", "import crawlers"], cwd=node, capture_output=True).returncode
    (node / "scrapyd.conf").write_text(f"[scrapyd]\nhttp_port = {port}\npoll_interval = 0.2\n")
    (tmp_path / "scrapy.cfg").write_text(f"[deploy:node]\nurl = http://127.0.0.1:{port}/\n")
    siteseek.tables["scrapyd"] = {"url": f"http://127.0.0.1:{port}"}
    web.add({"/moths": "Moths fly at night.", "/list.rtf": file(r"{\rtf1 Hawk moths hover.}", "application/rtf")})
    siteseek.site(web)

    with subprocess.Popen([python, "-m", "scrapyd", "--logfile=log"], cwd=node) as scrapyd:
        try:
            eventually(lambda: (node / "log").exists() and "Site starting" in (node / "log").read_text())
            deploy = [sys.executable, "-m", "scrapyd_client.deploy", "node"]
            env = os.environ | {"XDG_CONFIG_HOME": str(tmp_path)}
            done = subprocess.run(deploy, cwd=CHECKOUT, env=env, capture_output=True, text=True)
            assert '"spiders": 1' in done.stdout, done
            run = queueing.start_crawl(siteseek.engine, siteseek.config, "main")
            eventually(lambda: Scrapyd.of(siteseek.config).jobs().get(run.id) == "finished")
            assert get_run(siteseek.engine, run.id).state == "published", job_log(siteseek.config, run)
        finally:
            scrapyd.terminate()
    assert sorted(siteseek.find("moths", web)) == ["/list.rtf", "/moths"]
