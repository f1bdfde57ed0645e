"""A site: one crawl with one audience, which its pages may narrow."""

import hashlib
from typing import Self

from pydantic import model_validator

from sites.settings.access import AccessSettings
from sites.settings.base import Settings
from sites.settings.crawl import CrawlSettings
from sites.settings.documents import DocumentSettings
from sites.settings.fields import FieldSettings
from sites.settings.identity import IdentitySettings
from sites.settings.members import MemberSettings
from sites.settings.render import RenderSettings
from sites.settings.schedule import ScheduleSettings
from sites.settings.search import SearchSettings
from sites.settings.shares import ShareSettings
from sites.settings.text import TextSettings


# pydantic lists the fields of the last base first.
class Site(
    ShareSettings,
    SearchSettings,
    FieldSettings,
    DocumentSettings,
    TextSettings,
    IdentitySettings,
    AccessSettings,
    MemberSettings,
    RenderSettings,
    ScheduleSettings,
    CrawlSettings,
):
    """One [sites.NAME] table. It names secrets and never holds one, so it is safe to store."""

    @model_validator(mode="after")
    def _share_needs_roles(self) -> Self:
        if (self.share.user or self.share.aws_login) and not self.roles:
            raise ValueError('a share with a login needs roles: name who may see it, or write ["*"] for everyone')
        return self

    def fingerprint(self, *topics: type[Settings]) -> str:
        """Changes when a key of these topics does. A key at its default does not count."""
        keys = {key for topic in topics for key in topic.model_fields}
        return hashlib.sha256(self.model_dump_json(include=keys, exclude_defaults=True).encode()).hexdigest()[:16]
