"""Faults of a refresh. It asks for every page at once, so one revision leads from one edition to the next."""

import json
import re
import signal
import subprocess
import threading

from catalog.history import refreshes
from catalog.index.generations import live_generation
from catalog.index.lease import holder_of
from tests.faults import checks
from tests.faults.case import Case
from tests.faults.editions import EDITIONS, PAGES
from tests.faults.kills import strike
from tests.faults.rig import SITE
from tests.faults.visitor import Visitor
from tests.support.supervised import PATIENCE_SECONDS, eventually

# Each is the first request of a step, and all come after the request has been accepted.
STEPS = {
    "taking the pages": r"PUT .*-leases/_doc/\w+\.refresh",
    "becoming the writer": r"PUT .*-leases/_doc/\w+\.live",
    "logging the revision": r"PUT .*/_doc/revision",
    "lifting the block": r"PUT .*-pages-.*/_settings",
    "writing documents": r"POST .*-pages-.*/_bulk",
    "showing them": r"POST .*-pages-.*/_refresh",
    "describing them": r"PUT .*-pages-.*/_mapping",
    "telling caches": r"POST /_aliases",
    "letting go": r"DELETE .*-leases/_doc/\w+\.live",
}


class RefreshCase(Case):
    """Two editions have been crawled, `older` and then `old`. The site now serves `new`."""

    def refresh(self, installation=None, paths=("/", *(f"/{n}.html" for n in range(PAGES)))):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        urls = [self.rig.web.url + path for path in paths]
        return (installation or self.rig.crawler).spawn("refresh", "--json", *urls, **pipes)

    def ended(self, process, *, succeeds=True):
        output, errors = process.communicate(timeout=2 * PATIENCE_SECONDS)
        assert "Traceback" not in errors, errors
        assert not succeeds or (process.returncode == 0 and json.loads(output)), output + errors

    def at_a_step(self, fault):
        step = STEPS[self.choose(*STEPS)]

        def meddle(seen):
            if not re.match(step, request := f"{seen.method} {seen.path}"):
                return self.proxy.forward(seen)
            self.proxy.meddler = None
            try:
                return fault(seen)
            finally:
                self.proxy.spring(request)

        self.proxy.meddler = meddle

    @property
    def rival(self):
        return self.rig.installation("runs/rival", self.rig.engine)

    def is_live(self, *editions):
        checks.live_edition(self.rig, **{name: self.rig.reference(getattr(self, name)) for name in editions})

    def play(self, kind):
        rig = self.rig
        self.older, self.old, self.new = editions = self.rng.sample(EDITIONS, 3)
        list(map(rig.reference, editions))
        rig.proxy.reset()
        rig.forget_site()
        for edition in (self.older, self.old):
            edition.serve(rig.web)
            assert self.rival.crawl()["state"] == "published"
        self.new.serve(rig.web)
        with Visitor(rig.search_url) as visitor:
            kind(self)
            assert self.proxy.sprung.wait(PATIENCE_SECONDS) and not self.proxy.mishaps, self.proxy.mishaps
            self.story.append(f"at {self.proxy.sprung_at}")
            self.proxy.reset()
            self.ended(self.refresh(paths=["/spare.html"]))  # and whatever still waits
            self.is_live("new")
            assert self.crawl() == "unchanged"
        shown = [sight.view for sight in visitor.sights]
        assert set(shown) <= {edition.view(rig.web) for edition in editions}, "The visitor was shown a mixture."
        assert shown[-1] == self.new.view(rig.web)
        assert kind is rollback_meets_refresh or len(shown) == 2, "The visitor was shown an older edition again."
        assert not refreshes.queues(rig.engine, [SITE])[SITE].waiting
        checks.nothing_is_left(rig)
        rig.edition, self.searches, self.left = self.new, visitor.searches, "new"


def kill_refresh(case):
    case.at_a_step(strike(case, lambda: process.kill()))
    process = case.refresh()
    case.ended(process, succeeds=False)
    assert process.returncode == -signal.SIGKILL
    checks.no_process_is_left(case.rig)
    if case.choose("a refresh follows", "a crawl follows") == "a crawl follows":
        assert case.finish(case.start(case.rival)) in ("published", "unchanged")


def stalled_refresh_is_overtaken(case):
    """It freezes until its leases have expired and others have done its work. Then its request arrives."""
    engine = case.rig.engine

    def fault(seen):
        process.send_signal(signal.SIGSTOP)
        try:
            for part in ("refresh", "live"):
                path = f"/{engine.prefix}-leases/_update/{SITE}.{part}"
                engine.request("POST", path, {"doc": {"expires": 0}}, missing_ok=True)
            case.ended(case.refresh(case.rival))
            return case.proxy.forward(seen)
        finally:
            process.send_signal(signal.SIGCONT)

    case.at_a_step(fault)
    process = case.refresh()
    case.ended(process, succeeds=False)


def refresh_during_a_crawl(case):
    """The crawl is given the old edition's pages, and writes some of them to the store after the refresh."""
    web, slow, refreshed = case.rig.web, f"/{case.rng.randrange(1, 20)}.html", threading.Event()
    case.old.serve(web)
    reply = web[slow]

    def answer(_):
        case.new.serve(web)
        case.proxy.spring(slow)
        refreshed.wait(2 * PATIENCE_SECONDS)
        return reply

    web[slow] = answer
    case.rig.crawler.site(web, schedule="never", timeout=2 * PATIENCE_SECONDS)
    crawl = case.start()
    assert case.proxy.sprung.wait(PATIENCE_SECONDS)
    case.ended(case.refresh(case.rival))
    case.is_live("new")
    refreshed.set()
    assert case.finish(crawl) == "unchanged"
    case.rig.crawler.site(web, schedule="never")


def refresh_meets_a_swap(case):
    """It comes while the crawl publishes, which may then be killed."""
    engine, is_killed, refreshing = case.rig.engine, case.choose("killed", "left") == "killed", []

    def fault(seen):
        refreshing.append(process := case.refresh(case.rival))
        eventually(lambda: holder_of(engine, f"{SITE}.refresh") or process.poll() is not None)
        reply = case.proxy.forward(seen)
        if is_killed:
            crawl.kill()
        return reply

    case.arm(fault, "building", "swapping", "tidying")
    crawl = case.start()
    case.finish(crawl)
    case.ended(refreshing[0])
    case.is_live("new")


def rollback_meets_refresh(case):
    """The refresh is killed or goes on. Both generations are whole afterwards."""
    engine, is_killed, rolling = case.rig.engine, case.choose("killed", "left") == "killed", []
    second = live_generation(engine, SITE).index

    def fault(seen):
        rolling.append(rollback := case.rival.spawn("rollback", SITE, stdout=subprocess.DEVNULL))
        eventually(lambda: holder_of(engine, SITE) or rollback.poll() is not None)
        reply = case.proxy.forward(seen)
        if is_killed:
            process.kill()
        return reply

    case.at_a_step(fault)
    process = case.refresh()
    case.ended(process, succeeds=not is_killed)
    assert rolling[0].wait(PATIENCE_SECONDS) == 0
    case.is_live("older", "new")
    case.rival.json("rollback", SITE, "--to", second)
    case.is_live("old", "new")
    case.ended(case.refresh(case.rival))
