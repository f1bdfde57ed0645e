"""Who may see a page, among those who may see its site: a visitor needs one role of each of its lists.

An audience is the JSON of those lists in one fixed form, so that it can be compared, be a key and be indexed.
"""

import functools
import json
from collections.abc import Collection, Iterable

Audience = str

EVERYONE = "*"  # as a role
OPEN: Audience = ""
NOBODY: Audience = "[[]]"
MAX_LENGTH = 8000  # characters. The engine indexes no term of more than 32 kB


def audience_of(lists: Iterable[Iterable[str]]) -> Audience:
    """An empty list narrows nothing, nor does one with "*". An audience that is too long to be indexed is nobody."""
    return _written({roles for roles in map(frozenset, lists) if roles and EVERYONE not in roles})


def both(one: Audience, other: Audience) -> Audience:
    """Those who belong to both."""
    return _written({*lists_of(one), *lists_of(other)}) if one and other else one or other


@functools.lru_cache(maxsize=4096)
def lists_of(audience: Audience) -> tuple[frozenset[str], ...]:
    return tuple(map(frozenset, json.loads(audience or "[]")))


def includes(audience: Audience, roles: Collection[str]) -> bool:
    return not any(each.isdisjoint(roles) for each in lists_of(audience))


def is_within(narrow: Audience, wide: Audience) -> bool:
    """Whether all who belong to the first belong to the second."""
    return narrow == wide or all(any(each <= needed for each in lists_of(narrow)) for needed in lists_of(wide))


def described(audience: Audience) -> str:
    """Completes "It is shown to"."""
    if audience == NOBODY:
        return f"nobody, since its roles take more than {MAX_LENGTH:,} characters"
    needs = [" or ".join(sorted(each)) for each in lists_of(audience)]
    return f"visitors with the role {', and also '.join(needs)}" if needs else "everyone"


def roles_in(text: str) -> list[str]:
    """As a meta tag or a header lists them."""
    return sorted({role.strip() for role in text.split(",")} - {""})


def check_roles(roles: list[str]) -> list[str]:
    """For roles that the owner gives, who can be told of a slip."""
    if not all(roles := [role.strip() for role in roles]):
        raise ValueError("a role is empty")
    if audience_of([roles]) == NOBODY:
        raise ValueError(f"the roles take more than {MAX_LENGTH:,} characters; give a group's role, not its members'")
    return roles


def _written(lists: set[frozenset[str]]) -> Audience:
    needed = sorted(sorted(each) for each in lists if not any(other < each for other in lists))
    text = json.dumps(needed, ensure_ascii=False, separators=(",", ":")) if needed else OPEN
    return text if len(text) <= MAX_LENGTH else NOBODY
