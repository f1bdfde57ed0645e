"""Faults of a crawl that spreads over the command and two worker nodes. The next run spreads too."""

import itertools
import threading

from catalog.index.lease import holder_of
from tests.faults.kills import strike
from tests.faults.rig import SITE
from tests.support.crew import Crew
from tests.support.supervised import eventually

SILENCE = 4
PAGE_REQUESTS = 20  # every crawl makes at least this many


class Spread:
    def __init__(self, case):
        self._case, rig = case, case.rig
        self._owner = rig.installation("runs/crew", rig.crawler.engine)
        self._owner.site(rig.web, schedule="never", spread=True, concurrency=2)
        self.crew = case.stack.enter_context(Crew(self._owner, silence=SILENCE))
        self.size = 3
        case.next_run = self._crawl_again

    def start(self):
        """robots.txt waits for the whole crew, or the lead would crawl so small a site alone."""
        web, joined = self._case.rig.web, threading.Event()
        robots, earlier = web["/robots.txt"], self.crew.members()

        def when_all_have_joined(_):
            eventually(lambda: joined.is_set() or len(self.crew.members() - earlier) >= self.size)
            joined.set()
            return robots

        web["/robots.txt"] = when_all_have_joined
        return self._case.start(self._owner)

    def at_a_page(self, harm):
        """Do harm while the site holds a seeded request, so that some worker has URLs that it has not finished."""
        case, numbers = self._case, itertools.count()
        due = case.choose(*range(PAGE_REQUESTS))

        def watched(reply):
            def route(seen):
                if next(numbers) == due:
                    harm()
                    case.proxy.spring(seen.path)
                return reply

            return route

        web = case.rig.web
        web.update({path: watched(reply) for path, reply in web.items() if path != "/robots.txt"})

    def finish(self, process):
        state = self._case.finish(process)
        eventually(lambda: not self.crew.jobs() and not holder_of(self._case.rig.engine, SITE))
        return state

    def _crawl_again(self):
        valkey = self.crew.valkey.client
        lasting = [key for key in valkey.scan_iter() if valkey.ttl(key) == -1]
        assert not lasting, f"These keys never expire: {lasting}"
        before = set(valkey.keys())
        state = self.finish(self.start())
        assert set(valkey.keys()) <= before, f"Keys were left in Valkey: {valkey.keys()}"
        return state


def kill_worker(case):
    """One that does not lead: its job, or its whole node."""
    spread, whole = Spread(case), case.choose("a job", "a node") == "a node"
    node = spread.crew.workers[case.choose(0, 1)]

    def kill():
        (job,) = node.children("join=yes")
        for process in [job, *([node.process, *node.children("scrapyd")] if whole else [])]:
            process.kill()
        spread.size -= whole

    spread.at_a_page(kill)
    case.must_publish = True
    assert spread.finish(spread.start()) == "published"


def kill_leading_worker(case):
    """While it crawls, another takes its place and publishes. Once it publishes, the others have left."""
    spread = Spread(case)
    if case.choose("crawling", "crawling", "publishing") == "crawling":
        spread.at_a_page(lambda: process.kill())
        case.must_publish = True
    else:
        case.arm(strike(case, lambda: process.kill()), "building", "swapping", "tidying")
    process = spread.start()
    assert spread.finish(process) == ""


def kill_valkey(case):
    """It comes back empty, at once or when the run is over."""
    spread, at_once = Spread(case), case.choose("back at once", "back later") == "back at once"
    valkey = spread.crew.valkey

    def kill():
        valkey.kill()
        if at_once:
            valkey.start()

    spread.at_a_page(kill)
    assert spread.finish(spread.start()) == "failed" and "Valkey" in case.reports[-1]["detail"]
    if not at_once:
        valkey.start()
