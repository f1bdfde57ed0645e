"""Loss from one generation to the next."""

from collections.abc import Collection, Mapping

from catalog.index.building import Entry

MAX_LOST_SHARE = 0.2
ALWAYS_ALLOWED_LOSS = 5
MIN_TEXT_SHARE = 0.5


def is_too_many(lost: int, of: int) -> bool:
    return lost > max(ALWAYS_ALLOWED_LOSS, MAX_LOST_SHARE * of)


def sudden_loss(live: Mapping[str, Entry], new: Mapping[str, Entry], spared: Collection[str]) -> str:
    """Why `new` should not replace `live`, or "". The owner's rules leave out the live pages in `spared`."""
    if not new:
        return "The new index would have no pages."
    missing = {key: live[key] for key in live if key not in new}
    arrived = {entry.text_hash for key in new if missing and key not in live and (entry := new[key]).characters}
    lost = [entry.url for key, entry in missing.items() if key not in spared and entry.text_hash not in arrived]
    expected = len(live) - len(spared)
    if lost and len(lost) == expected:
        return f"All {len(lost):,} pages of the live index would be lost, such as {min(lost)}."
    if is_too_many(len(lost), expected):
        return f"{len(lost):,} of {expected:,} pages would be lost, such as {min(lost)}."
    before = sum(entry.characters for key, entry in live.items() if key not in spared)
    after = sum(entry.characters for entry in new.values())
    if after < MIN_TEXT_SHARE * before:
        return f"The text would shrink from {before:,} to {after:,} characters."
    return ""
