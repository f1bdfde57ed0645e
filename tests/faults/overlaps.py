"""Faults in which two runs want one site."""

import signal

from catalog.index.lease import holder_of
from tests.faults.rig import SITE


def two_runs_at_once(case):
    """The second starts together with the first, or runs its whole course while one request of the first waits."""
    rig = case.rig
    rival = rig.installation("runs/rival", rig.engine)

    def fault(seen):
        held = holder_of(rig.engine, SITE)
        state = case.finish(case.start(rival))
        assert not held or (state == "failed" and "is busy" in case.reports[-1]["detail"]), case.reports
        return case.proxy.forward(seen)

    case.must_publish = True
    if case.choose("together", "later", "later") == "together":
        for process in [case.start(), case.start(rival)]:
            case.finish(process)
        case.proxy.spring("the start")
    else:
        case.arm(fault)
        case.crawl()
    assert [report["state"] for report in case.reports].count("published") == 1


def stalled_run_is_overtaken(case):
    """A run freezes until its lease has expired and another has published. Then its request arrives, and it goes on."""
    rig, engine = case.rig, case.rig.engine
    rival = rig.installation("runs/rival", engine)

    def fault(seen):
        process.send_signal(signal.SIGSTOP)
        try:
            expire = {"doc": {"expires": 0}}
            for name in (SITE, f"{SITE}.live"):
                engine.request("POST", f"/{engine.prefix}-leases/_update/{name}", expire, missing_ok=True)
            assert case.finish(case.start(rival)) in ("published", "unchanged"), case.reports
            return case.proxy.forward(seen)
        finally:
            process.send_signal(signal.SIGCONT)

    case.arm(fault)
    case.must_publish = True
    process = case.start()
    case.finish(process)
