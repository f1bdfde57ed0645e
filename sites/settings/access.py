"""The key of a site that gives parts of it to some of its visitors alone."""

from typing import Annotated, NewType

from pydantic import AfterValidator, Field

from sites.audience import EVERYONE, check_roles
from sites.settings.base import OneOrMany, Settings
from sites.settings.search import UrlPart

MAX_RULES = 1000

Role = NewType("Role", str)  # it may hold spaces, so a form parts several with commas


def _check_narrowing(roles: list[str]) -> list[str]:
    if not roles:
        raise ValueError("name at least one role; to show these pages to nobody, deny them")
    if EVERYONE in (roles := check_roles(roles)):
        raise ValueError('a rule can only narrow, so "*" makes no exception to another; name roles, or remove it')
    return roles


class AccessSettings(Settings):
    access: dict[UrlPart, Annotated[list[Role], OneOrMany, AfterValidator(_check_narrowing)]] = Field(
        {},
        max_length=MAX_RULES,
        description="Parts of URLs (* is any text), each with the roles that may see those pages. "
        "A visitor needs one role of each rule that matches.",
    )
