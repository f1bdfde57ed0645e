"""One real `up` for most of these, since starting it is the slow part."""

import json
import signal
import socket
import threading
import tomllib
import urllib.request
from datetime import timedelta
from itertools import pairwise

import pytest

from catalog.history.runs import get_run, recent_runs
from catalog.index.generations import live_generations
from catalog.index.lease import SiteBusy
from crawlers.jobs import dead_jobs, queueing, stopping
from crawlers.jobs.schedule import next_run_time
from crawlers.jobs.scrapyd.client import LOG_BYTES, Scrapyd, ScrapydDown, ScrapydError, job_log
from crawlers.jobs.scrapyd.node import own_address
from siteseek.example import add_example
from tests.support.installation import Installation
from tests.support.supervised import Up, eventually, is_alive, unused_port
from tests.support.web import Response, WebSite, anchors, page


def found(up, query):
    with urllib.request.urlopen(f"{up.url}/api/search?q={query}") as reply:
        return [hit["url"] for hit in json.load(reply)["hits"]]


def ended(engine, run):
    return eventually(lambda: (latest := get_run(engine, run.id)).done and latest)


def stall(web):
    """Makes the home page wait until the returned event is set."""
    release = threading.Event()
    web["/"] = lambda _: release.wait(120) and page("Worth the wait")
    return release


@pytest.fixture(scope="module")
def hook():
    hook = WebSite()
    hook.fallback = Response()
    yield hook
    hook.close()


@pytest.fixture(scope="module")
def owner(tmp_path_factory, module_engine, hook):
    owner = Installation(tmp_path_factory.mktemp("up"), module_engine)
    owner.env["SITESEEK_WEBHOOK"] = hook.url
    return owner


@pytest.fixture(scope="module")
def up(owner):
    with Up(owner) as up:
        up.wait_for("Search page")
        yield up
    assert "Traceback" not in up.output


def told(hook, run):
    return eventually(lambda: [body for seen in hook.seen if (body := json.loads(seen.body))["run"] == run.id])


def test_a_site_added_to_the_file_is_crawled_and_its_schedule_fires(owner, up, web):
    web.add({"/news": "Herons nest here."})
    owner.site(web, "often", schedule="1s")
    up.wait_for("often: published")
    assert eventually(lambda: found(up, "herons")) == [f"{web.url}/news"]
    web.add({"/news": "Egrets have come."})
    eventually(lambda: found(up, "egrets"))

    owner.site(web, "often", schedule="never")
    eventually(lambda: all(run.done for run in recent_runs(owner.engine, "often")))
    runs = [run for run in recent_runs(owner.engine, "often") if run.done]
    assert len(runs) >= 2 and all(run.trigger == "schedule" and run.succeeded for run in runs)
    assert all(earlier.ended <= later.started for later, earlier in pairwise(runs))
    assert "often is published" in job_log(owner.config, runs[-1])
    next(owner.folder.rglob(f"{runs[-1].id}.log")).write_text("early" + "." * LOG_BYTES + "late")
    assert job_log(owner.config, runs[-1]) == "." * (LOG_BYTES - 4) + "late"
    assert next_run_time(owner.engine, owner.config, "often") is None


def test_a_crawl_is_started_once_and_can_be_stopped(owner, up, web):
    release = stall(web)
    owner.site(web, "slow", schedule="never")
    run = queueing.start_crawl(owner.engine, owner.config, "slow")
    assert queueing.start_crawl(owner.engine, owner.config, "slow").id == run.id
    with pytest.raises(SiteBusy):
        queueing.start_crawl(owner.engine, owner.config, "slow", full=True)

    eventually(lambda: "/" in web.paths())
    stopping.stop_crawl(owner.engine, owner.config, run)
    eventually(lambda: "SIGINT" in job_log(owner.config, run))
    release.set()
    assert "stopped" in ended(owner.engine, run).detail


def test_a_job_that_dies_is_marked_failed_and_calls_the_webhook(owner, up, web, hook):
    release = stall(web)
    owner.site(web, "doomed", schedule="never")
    run = queueing.start_crawl(owner.engine, owner.config, "doomed")
    eventually(lambda: "/" in web.paths())
    up.children(f"run={run.id}")[0].kill()
    release.set()
    assert ended(owner.engine, run).detail.startswith(dead_jobs.DIED)
    assert [message["state"] for message in told(hook, run)] == ["failed"]


def test_a_failed_run_calls_the_webhook(owner, up, web, hook):
    owner.site(web, "empty", schedule="never")
    run = queueing.start_crawl(owner.engine, owner.config, "empty")
    assert "the crawl of empty failed" in told(hook, run)[0]["text"]


def test_scrapyd_wants_a_password_that_no_command_line_shows(owner, up):
    address = own_address(owner.config)
    assert address.host == "127.0.0.1"
    assert (owner.folder / "data/scrapyd/address.json").stat().st_mode & 0o077 == 0
    assert not any(address.password in " ".join(child.cmdline()) for child in up.children())
    with pytest.raises(ScrapydError, match="401"):
        Scrapyd(address.url, "siteseek", None).jobs()


def test_what_dies_is_started_again_and_so_is_the_crawl_that_it_cut_off(owner, up, web):
    web.fallback = lambda seen: page(f"Stop {seen.path} " + anchors(f"/{len(web.seen)}"))
    owner.site(web, "cut", delay=0.1, sitemaps=False, endless_after=0)
    eventually(lambda: "/" in web.paths())
    before = own_address(owner.config)
    for word in ("scrapyd", "serve"):
        up.children(word)[0].kill()
    eventually(lambda: up.output.count("Search page") == 2 and own_address(owner.config) not in (None, before))
    assert "scrapyd was killed" in up.output and "The web server was killed" in up.output
    assert found(up, "nonesuch") == []
    web.fallback = lambda seen: page(f"Stop {seen.path}")
    up.wait_for("cut: published")
    assert recent_runs(owner.engine, "cut")[1].detail == stopping.SHUT_DOWN


def test_a_mistake_in_an_edit_is_named_and_changes_nothing(owner, up):
    owner.path.write_text(owner.path.read_text() + "\n[web]\nprot = 1\n")
    up.wait_for('did you mean "port"\\?\nThe last good configuration stays')
    assert found(up, "nonesuch") == []
    owner.save()


def test_a_second_up_is_refused(owner, up):
    done = owner.run("up")
    assert done.returncode == 1 and f"running already (process {up.process.pid}" in done.stderr


def test_the_example_is_served_until_the_owner_names_a_site(siteseek, web):
    # Without a file `up` would start an engine of its own, so the first step is taken here.
    add_example(siteseek.path)
    siteseek.tables = tomllib.loads(siteseek.path.read_text())
    with Up(siteseek) as up:
        up.wait_for("example: published")
        assert [(run.pages, run.errors) for run in recent_runs(siteseek.engine)] == [(8, 0)]
        with urllib.request.urlopen(eventually(lambda: found(up, "toddlers"))[0]) as result:
            assert b"<h1>Events</h1>" in result.read()
        left = [*up.children("scrapyd"), *up.children("serve")]
        up.stop(signal.SIGKILL)

    release = stall(web)
    with Up(siteseek, web.url) as up:
        eventually(lambda: "/" in web.paths(), lambda: up.output)
        assert len(left) == 2 and not any(map(is_alive, left))
        (name,) = siteseek.config.sites
        assert name != "example" and not live_generations(siteseek.engine)

        started = up.children()
        up.process.send_signal(signal.SIGINT)
        eventually(lambda: not any(map(is_alive, up.children("scrapyd"))))
        release.set()
        assert up.stop(signal.SIGINT) == 0 and not any(map(is_alive, started))
    (run,) = recent_runs(siteseek.engine, name)
    assert run.detail == stopping.SHUT_DOWN
    assert next_run_time(siteseek.engine, siteseek.config, name) == run.created + timedelta(days=1)
    with pytest.raises(ScrapydDown, match="siteseek up"):
        queueing.start_crawl(siteseek.engine, siteseek.config, name)


def test_up_refuses_what_it_cannot_do_with_the_next_step(siteseek):
    siteseek.tables["engine"] |= {"data": "data", "url": f"http://127.0.0.1:{unused_port()}"}
    siteseek.save()
    with socket.create_server(("127.0.0.1", 0)) as taken:
        busy = siteseek.run("up", "--port", str(taken.getsockname()[1]))
    absent, typed = siteseek.run("up", "--port", "0"), siteseek.run("up", "example.org")
    assert busy.returncode == 1 and "choose another with --port" in busy.stderr
    assert absent.returncode == 1 and "does not answer" in absent.stderr
    assert typed.returncode == 2 and 'did you mean "https://example.org"' in typed.stderr
    assert not siteseek.config.sites
