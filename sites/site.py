"""A site: one crawl with one audience."""

import hashlib

from sites.settings.base import Settings
from sites.settings.crawl import CrawlSettings
from sites.settings.documents import DocumentSettings
from sites.settings.fields import FieldSettings
from sites.settings.identity import IdentitySettings
from sites.settings.members import MemberSettings
from sites.settings.render import RenderSettings
from sites.settings.schedule import ScheduleSettings
from sites.settings.search import SearchSettings
from sites.settings.text import TextSettings


# pydantic lists the fields of the last base first.
class Site(
    SearchSettings,
    FieldSettings,
    DocumentSettings,
    TextSettings,
    IdentitySettings,
    MemberSettings,
    RenderSettings,
    ScheduleSettings,
    CrawlSettings,
):
    """One [sites.NAME] table. It names secrets and never holds one, so it is safe to store."""

    def fingerprint(self, *topics: type[Settings]) -> str:
        """Changes when a key of these topics does. A key at its default does not count."""
        keys = {key for topic in topics for key in topic.model_fields}
        return hashlib.sha256(self.model_dump_json(include=keys, exclude_defaults=True).encode()).hexdigest()[:16]
