"""Loss that is spread over several publishes.

Each generation notes how large the site was on the days before it. Sizes are compared, not pages, so pages that come
and go or move are no decline.
"""

from datetime import date, timedelta

from catalog.index.generations import Generation, Peak, Size
from pipelines.publishing.guard.loss import MIN_TEXT_SHARE, is_too_many

WEEK = timedelta(days=7)
# Everyday edits change the amount of text by less than this, and are not worth keeping a generation for.
TEXT_NOISE = 0.1


def past_week(live: Generation, expected: Size, today: date) -> dict[date, Size]:
    """The site's greatest size on each day. `expected` is what the owner's rules leave of the live generation.

    Earlier days shrink by the same share, so what those rules take is no loss.
    """
    pages, characters = expected.pages / (live.pages or 1), expected.characters / (live.characters or 1)
    week = {
        day: Size(round(size.pages * pages), round(size.characters * characters))
        for day, size in live.week.items()
        if today - day <= WEEK
    }
    return week | {today: _greatest(expected, week.get(today, expected))}


def slow_loss(week: dict[date, Size], expected: Size, new: Size) -> str:
    """Why a site that had these sizes should not get the new one, or ""."""
    most = _greatest(*week.values())
    if new.pages < expected.pages and is_too_many(most.pages - new.pages, most.pages):
        return f"The site would have shrunk from {most.pages:,} to {new.pages:,} pages within a week."
    if new.characters < min(expected.characters, MIN_TEXT_SHARE * most.characters):
        return f"The text would have shrunk from {most.characters:,} to {new.characters:,} characters within a week."
    return ""


def peak_to_keep(live: Generation, week: dict[date, Size], expected: Size, new: Size, today: date) -> Peak | None:
    """The generation from before the decline. It stays until the site has recovered, or a week after the last loss."""
    most, peak = _greatest(*week.values()), live.peak
    if peak and today > peak.until:
        peak = None
    is_a_loss = new.pages < expected.pages or (new.characters < expected.characters and _is_smaller(new, most))
    if not is_a_loss:
        return peak if peak and _is_smaller(new, peak.size) else None
    if peak and _is_smaller(expected, most):
        return Peak(peak.index, peak.size, today + WEEK)
    return Peak(live.index, expected, today + WEEK)


def _greatest(*sizes: Size) -> Size:
    return Size(max(size.pages for size in sizes), max(size.characters for size in sizes))


def _is_smaller(size: Size, other: Size) -> bool:
    return size.pages < other.pages or size.characters < (1 - TEXT_NOISE) * other.characters
