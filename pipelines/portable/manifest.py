"""The first line of a catalog."""

from datetime import datetime
from typing import Annotated, Any

import msgspec

MAX_PAGES = 10_000_000
# The only settings that travel. None holds or names a secret, a file or an address to fetch.
CARRIED_SETTINGS = frozenset(("synonyms", "stop_words", "go_words", "pins", "boosts", "fields"))


class Manifest(msgspec.Struct, frozen=True, kw_only=True):
    site: str
    created: datetime  # when its pages were published
    pages: Annotated[int, msgspec.Meta(ge=1, le=MAX_PAGES)]
    audiences: list[Annotated[list[str], msgspec.Meta(min_length=1)]]  # a visitor needs one role of each list
    settings: dict[str, Any] = {}


def joined(audiences: list[list[str]], further: list[str]) -> list[list[str]]:
    """Sorted and without repeats, as a generation has them."""
    return [list(roles) for roles in sorted({tuple(sorted(set(roles))) for roles in [*audiences, further] if roles})]
