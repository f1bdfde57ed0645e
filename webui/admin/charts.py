"""The geometry of a bar chart. parts.html draws it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from catalog.history.insight import Counts
from catalog.history.runs import Run
from webui.admin import formats

FEWEST_SLOTS = 12  # so that two bars do not fill the width


@dataclass(frozen=True)
class Bar:
    label: str
    title: str
    parts: list[tuple[str, int]]  # the tone and the value of each, from the bottom


@dataclass(frozen=True)
class Chart:
    bars: list[Bar]
    fewest_slots: int = 1

    @property
    def is_empty(self) -> bool:
        return not any(value for bar in self.bars for _, value in bar.parts)

    @property
    def slot(self) -> float:
        """The width for one bar, in percent."""
        return 100 / max(len(self.bars), self.fewest_slots)

    @property
    def top(self) -> int:
        """A round number, whose half is whole, that no bar passes."""
        highest = max([2, *(sum(value for _, value in bar.parts) for bar in self.bars)])
        unit: int = 10 ** int(math.log10(highest))
        tops = (round(unit * step) for step in (1, 1.2, 1.6, 2, 3, 4, 5, 6, 8, 10))
        return next(top for top in tops if top >= highest and top % 2 == 0)


def of_runs(runs: Sequence[Run]) -> Chart:
    """`runs` are newest first."""
    bars = [
        Bar(
            f"{run.created:%-d %b}",
            f"{formats.moment(run.created)}: {run.state}, {run.fetched:,} fetched, {run.errors:,} errors",
            [("accent" if run.succeeded else "warn", max(run.fetched - run.errors, 0)), ("bad", run.errors)],
        )
        for run in reversed(runs)
        if run.done and run.kind == "crawl"
    ]
    return Chart(bars, FEWEST_SLOTS)


def of_searches(periods: Sequence[tuple[datetime, Counts]], hourly: bool) -> Chart:
    bars = []
    for start, counts in periods:
        label = f"{start:%H:%M}" if hourly else f"{start:%-d %b}"
        title = f"{label}: {counts.searches:,} searches, {counts.failed:,} with no result, {counts.clicks:,} clicks"
        bars.append(Bar(label, title, [("accent", counts.found), ("warn", counts.failed)]))
    return Chart(bars)
