"""What a crawl has fetched so far, for the live view and for judging whether the site answered at all."""

import logging
from collections.abc import Iterable
from itertools import chain

import msgspec

from catalog.history.runs import Fetch, Run, Skipped
from crawlers.frontier.visits import CUT_OFF, Finding
from pipelines.doubts.settling import Verdicts
from sites.urls.scope import Scope

logger = logging.getLogger(__name__)

RECENT = 30
SHAPES_KEPT = 50
NEARLY_ALL = 0.8
MIN_KEPT, MIN_FAILING = 2, 5


class Tally(msgspec.Struct):
    fetched: int = 0
    errors: int = 0
    recent: list[Fetch] = []
    recent_errors: list[Fetch] = []
    notes: list[str] = []
    software: set[str] = set()
    skipped: dict[str, Skipped] = {}
    answered: bool = False  # some page was fetched, or found unchanged
    start_problem: str = ""
    start_failed: bool = False
    # Of the pages other than starts
    sound: int = 0
    failing: int = 0
    kept: int = 0  # those of the failing that have a last good copy
    failure: str = ""  # an example

    def count(self, finding: Finding, scope: Scope, *, resumed: bool) -> None:
        record = finding.kept if finding.kept and not finding.kept.doubt else finding.record
        if record.software and scope.site.fruitless_after and record.software not in scope.site.presets:
            self.software.add(record.software)
        if shape := finding.visit.revived_from:
            self.count_skipped(Skipped(shape, -1, record.url[:500]))
        if shape := finding.visit.skipped_as:
            self.count_skipped(Skipped(shape, 1, record.url[:500]))
        if shape or finding.record.kind != "page":
            return
        fetch = Fetch(record.url[:500], record.status, record.outcome, record.failure or record.detail)
        self.recent = [*self.recent[1 - RECENT :], fetch]
        self.fetched += bool(record.status) and not resumed
        failed = bool(record.failure) or record.outcome == "error"
        if failed or record.outcome in ("gone", "unreadable"):
            self.errors += 1
            self.recent_errors = [*self.recent_errors[1 - RECENT :], fetch]
            logger.info("%r: %s", fetch.url, fetch.detail)
        self.answered |= bool(record.type) and (not failed or record.status == 200)  # then the browser failed
        if finding.visit.is_start and (failed or record.outcome != "indexed"):
            cause = fetch.detail or f"It redirects to {record.target}. {scope.refusal(record.target) or ''}"
            self.start_problem = f"{record.url}: {cause.strip()}"
            self.start_failed |= failed
        if record.failure and CUT_OFF not in record.failure and not finding.visit.is_start:
            self.failing, self.kept = self.failing + 1, self.kept + bool(record.type)
            self.failure = self.failure or f"{fetch.url}: {fetch.detail}"
        self.sound += record.outcome == "indexed" and not (failed or finding.kept or finding.visit.is_start)

    def count_skipped(self, more: Skipped) -> None:
        self.skipped.setdefault(more.shape, Skipped(more.shape, 0, more.example)).urls += more.urls

    def add(self, verdicts: Verdicts) -> None:
        """The replies that were in doubt when they were counted."""
        self.sound += verdicts.believed
        self.errors += verdicts.failed
        self.failing, self.kept = self.failing + verdicts.failed, self.kept + verdicts.failed
        fetches = [Fetch(each.url[:500], each.status, each.outcome, each.failure) for each in verdicts.examples]
        self.recent_errors = [*self.recent_errors, *fetches][-RECENT:]
        if fetches:
            self.failure = f"{fetches[0].url}: {fetches[0].detail}"

    @property
    def nearly_all_failed(self) -> bool:
        """Links that never worked do not outweigh the pages that do."""
        if self.kept >= MIN_KEPT and self.kept >= NEARLY_ALL * (self.kept + self.sound):
            return True
        return self.failing >= MIN_FAILING and not self.sound

    @property
    def failures(self) -> str:
        return f"{self.failing:,} of {self.failing + self.sound:,} pages failed, such as {self.failure}"

    def show_in(self, run: Run) -> None:
        run.fetched, run.errors, run.recent, run.recent_errors = (
            self.fetched,
            self.errors,
            self.recent,
            self.recent_errors,
        )
        run.kept, run.failure = self.kept, self.failure
        run.presets = sorted(self.software)
        skipped = (msgspec.structs.replace(each) for each in self.skipped.values() if each.urls > 0)
        run.skipped = sorted(skipped, key=lambda each: (-each.urls, each.shape))[:SHAPES_KEPT]
        for note in self.notes:
            run.note(note)


def total(tallies: list[Tally]) -> Tally:
    """Of several workers."""
    whole = Tally(
        fetched=sum(tally.fetched for tally in tallies),
        errors=sum(tally.errors for tally in tallies),
        recent=_latest(tally.recent for tally in tallies),
        recent_errors=_latest(tally.recent_errors for tally in tallies),
        notes=[note for tally in tallies for note in tally.notes],
        software={name for tally in tallies for name in tally.software},
        answered=any(tally.answered for tally in tallies),
        start_problem=next((tally.start_problem for tally in tallies if tally.start_problem), ""),
        start_failed=any(tally.start_failed for tally in tallies),
        sound=sum(tally.sound for tally in tallies),
        failing=sum(tally.failing for tally in tallies),
        kept=sum(tally.kept for tally in tallies),
        failure=next((tally.failure for tally in tallies if tally.failure), ""),
    )
    for skipped in chain.from_iterable(tally.skipped.values() for tally in tallies):
        whole.count_skipped(skipped)
    return whole


def _latest(lists: Iterable[list[Fetch]]) -> list[Fetch]:
    by_age = chain.from_iterable(enumerate(reversed(fetches)) for fetches in lists)
    return [fetch for _, fetch in sorted(by_age, key=lambda aged: -aged[0])][-RECENT:]
