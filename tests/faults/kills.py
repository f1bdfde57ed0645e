"""Faults that kill a process, with SIGKILL."""

import contextlib
import os
import signal
import threading
import time

import psutil

from catalog.history.runs import get_run
from crawlers.jobs import queueing
from crawlers.jobs.scrapyd.node import own_address
from tests.faults import checks
from tests.faults.proxy import HangUp
from tests.faults.rig import SITE
from tests.support.supervised import Up, eventually, is_alive


def strike(case, kill):
    """A fault that kills before the request arrives, while the engine works on it, or before its reply is read."""
    moment, delay = case.choose("before", "during", "after"), case.rng.uniform(0, 0.03)

    def deliver(seen):
        with contextlib.suppress(HangUp):
            case.proxy.forward(seen)

    def fault(seen):
        delivery = threading.Thread(target=deliver, args=(seen,))
        if moment != "before":
            delivery.start()
            delivery.join(delay if moment == "during" else None)
        kill()
        if moment != "before":
            delivery.join()
        raise HangUp

    return fault


def _kill_the_command(case, *phases):
    case.arm(strike(case, lambda: process.kill()), *phases)
    process = case.start()
    assert case.finish(process) == "" and process.returncode == -signal.SIGKILL
    checks.no_process_is_left(case.rig)


def linger(case):
    """One page is slow, so that the store has been given a part of the site when the fault comes."""
    web, path = case.rig.web, f"/{case.rng.randrange(12)}.html"
    reply = web[path]
    web[path] = lambda _: time.sleep(1.3) or reply


def kill_crawler(case):
    linger(case)
    _kill_the_command(case, "crawling")


def kill_publisher_before_swap(case):
    _kill_the_command(case, "building")


def kill_publisher_during_swap(case):
    _kill_the_command(case, "swapping")


def kill_publisher_after_swap(case):
    _kill_the_command(case, "tidying")


def kill_scrapyd(case):
    """Under `up`, which has to start it again. The next run is a job of the new scrapyd."""
    rig = case.rig
    owner = rig.installation("runs/up", rig.engine)
    up = case.stack.enter_context(Up(owner))
    up.wait_for("Search page")
    address, victims = own_address(owner.config), case.choose(["scrapyd"], ["scrapyd", "job"])

    def job():
        return queueing.start_crawl(rig.crawler.engine, owner.config, SITE)

    def state_of(run):
        return eventually(lambda: (latest := get_run(rig.engine, run.id)).done and latest, lambda: up.output).state

    def fault(seen):
        doomed.extend((scrapyd := up.children("scrapyd")[0], *scrapyd.children()))
        for process in doomed[: len(victims)]:
            process.kill()
        return case.proxy.forward(seen)

    doomed = []
    run = job()
    case.arm(fault)
    eventually(case.proxy.sprung.is_set, lambda: up.output)
    eventually(lambda: own_address(owner.config) not in (None, address), lambda: up.output)
    assert not any(map(is_alive, doomed)), "The job of the dead scrapyd runs on beside the new one."
    case.reports.append({"state": state_of(run)})
    case.next_run = lambda: state_of(job())


def kill_engine(case):
    """It is started again at once, and the run may outlast that or not."""
    node, killed = case.rig.node, []

    def kill():
        process = psutil.Process(node.pid())
        killed.append(time.monotonic())
        os.kill(process.pid, signal.SIGKILL)
        eventually(lambda: not node.pid())

    case.arm(strike(case, kill))
    process = case.start()
    eventually(case.proxy.sprung.is_set)
    assert node.start() == case.rig.engine.url
    case.rig.engine.request("GET", "/_cluster/health", params={"wait_for_status": "green", "timeout": "50s"})
    case.outage = (killed[0], time.monotonic())
    case.finish(process)
