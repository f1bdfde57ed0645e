"""Loss from one generation to the next."""

from collections.abc import Collection, Mapping

from catalog.index.building import Entry
from catalog.index.generations import Size
from pipelines.publishing.spool import Spool

MAX_LOST_SHARE = 0.2
ALWAYS_ALLOWED_LOSS = 5
MIN_TEXT_SHARE = 0.5
NO_REST = Size(0, 0)


def is_too_many(lost: int, of: int) -> bool:
    return lost > max(ALWAYS_ALLOWED_LOSS, MAX_LOST_SHARE * of)


def sudden_loss(
    live: Mapping[str, Entry], new: Mapping[str, Entry], spared: Collection[str], rest: Size = NO_REST
) -> str:
    """Why `new` should not replace `live`, or "". The owner's rules leave out the live pages in `spared`."""
    if not new and not rest.pages:
        return "The new index would have no pages."
    lost, example = _lost(live, new, spared)
    expected = rest.pages + len(live) - len(spared)
    if lost and lost == expected:
        return f"All {lost:,} pages of the live index would be lost, such as {example}."
    if is_too_many(lost, expected):
        return f"{lost:,} of {expected:,} pages would be lost, such as {example}."
    before = rest.characters + sum(entry.characters for key, entry in live.items() if key not in spared)
    after = rest.characters + sum(entry.characters for entry in new.values())
    if after < MIN_TEXT_SHARE * before:
        return f"The text would shrink from {before:,} to {after:,} characters."
    return ""


def _lost(live: Mapping[str, Entry], new: Mapping[str, Entry], spared: Collection[str]) -> tuple[int, str]:
    """How many pages are gone, with no new page that has their text, and the first of their URLs."""
    count, example = 0, ""
    if all(key in new for key in live):
        return count, example
    with Spool(bool, ((new[key].text_hash, True) for key in new if key not in live and new[key].characters)) as arrived:
        for key in live:
            if key not in new and key not in spared and (entry := live[key]).text_hash not in arrived:
                count, example = count + 1, min(example or entry.url, entry.url)
    return count, example
