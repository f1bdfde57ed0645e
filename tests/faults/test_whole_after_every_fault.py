"""Each kind of fault once, or SITESEEK_FAULTS of them, at points drawn from SITESEEK_FAULT_SEED. See docs/faults.md."""

import contextlib
import os
import random
import re

import pytest

from tests.faults import blocks, crews, kills, overlaps, refreshes, refusals, replies
from tests.faults.case import Case
from tests.faults.rig import Rig

# How often each is drawn in a longer run. Those that start servers cost several times as much as the others.
KINDS = {
    kills.kill_crawler: 4,
    kills.kill_publisher_before_swap: 4,
    kills.kill_publisher_during_swap: 2,
    kills.kill_publisher_after_swap: 3,
    refusals.engine_answers_429: 4,
    refusals.engine_loses_a_reply: 3,
    refusals.engine_fails_bulk_items: 3,
    refusals.engine_goes_read_only: 4,
    blocks.owner_clears_write_blocks: 2,
    overlaps.two_runs_at_once: 2,
    overlaps.stalled_run_is_overtaken: 2,
    replies.reply_stalls: 1,
    replies.reply_never_ends: 2,
    replies.reply_unpacks_to_gigabytes: 2,
    replies.reply_is_incomplete: 2,
    replies.pages_answer_a_notice: 2,
    replies.kill_crawler_among_notices: 2,
    replies.nearly_every_page_fails: 1,
    refreshes.kill_refresh: 4,
    refreshes.stalled_refresh_is_overtaken: 2,
    refreshes.refresh_during_a_crawl: 2,
    refreshes.refresh_meets_a_swap: 2,
    refreshes.rollback_meets_refresh: 2,
    crews.kill_worker: 1,
    crews.kill_leading_worker: 1,
    crews.kill_valkey: 1,
    kills.kill_scrapyd: 1,
    kills.kill_engine: 1,
}
SEED = os.environ.get("SITESEEK_FAULT_SEED", "1")


def plan():
    """Every kind once, and then drawn ones. A longer plan begins with the shorter one of the same seed."""
    wanted = os.environ.get("SITESEEK_FAULT_KINDS", "")
    kinds = {kind: weight for kind, weight in KINDS.items() if re.search(wanted, kind.__name__)}
    assert kinds, f"SITESEEK_FAULT_KINDS matches none of {[kind.__name__ for kind in KINDS]}"
    count = int(os.environ.get("SITESEEK_FAULTS", len(kinds)))
    drawn = random.Random(SEED).choices(list(kinds), list(kinds.values()), k=max(count - len(kinds), 0))
    return [
        pytest.param(kind, f"{SEED}/{number}", id=f"{number:03}-{kind.__name__}")
        for number, kind in enumerate([*kinds, *drawn][:count])
    ]


@pytest.fixture(scope="module")
def rig():
    with contextlib.ExitStack() as stack:
        yield Rig(stack)


@pytest.mark.parametrize(("kind", "seed"), plan())
def test_the_index_is_whole_and_nothing_is_left(rig, kind, seed):
    case = (refreshes.RefreshCase if kind.__module__ == refreshes.__name__ else Case)(rig, seed)
    try:
        case.play(kind)
    except Exception as error:
        print(error, *case.story, case.proxy.sprung_at, *case.reports, case.proxy.history(), sep="\n")
        rig.recover()
        raise
    states = "/".join(report["state"] or "ended" for report in case.reports)
    print(f"{', '.join(case.story)}: {states}, left the {case.left} edition, {case.searches} searches")
