"""Crawls yield the processor to searches."""

import os

NICENESS = 10  # a tenth of a busy core. Less would let a lease or a heartbeat run late


def yield_to_searches() -> None:
    """Call it early: on Linux it holds for this thread, and for the threads and processes that it starts later."""
    os.setpriority(os.PRIO_PROCESS, 0, max(os.getpriority(os.PRIO_PROCESS, 0), NICENESS))
