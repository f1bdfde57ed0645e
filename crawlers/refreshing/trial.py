"""Try fields on a few pages. Another process fetches them as a crawl would, and nothing is stored."""

import subprocess
import sys

import msgspec

from catalog.content import Content
from pipelines.fields.offers import Held
from sites.config import Config
from sites.errors import SiteseekError
from sites.settings.fields import FieldSettings

SECONDS = 30  # after which the pages that have come are all


class Question(msgspec.Struct):
    site: str
    urls: list[str]
    fields: str  # FieldSettings, as JSON


class Tried(msgspec.Struct):
    url: str  # at which the redirects end
    problem: str = ""  # why there is no content
    content: Content | None = None
    held: list[Held] = []


def try_pages(config: Config, name: str, urls: list[str], draft: FieldSettings) -> list[Tried]:
    """One for each URL, read with the draft's fields in place of the site's."""
    config.sites_to_crawl([name])
    question = Question(name, urls, draft.model_dump_json(include={"fields"}))
    command = [sys.executable, "-P", "-m", "crawlers.refreshing.trying", str(config.path)]
    try:
        done = subprocess.run(command, input=msgspec.json.encode(question), capture_output=True, timeout=3 * SECONDS)
    except subprocess.TimeoutExpired:
        raise SiteseekError(f"The site did not answer within {3 * SECONDS} seconds.") from None
    if done.returncode:
        cause = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise SiteseekError(f"The pages could not be fetched. {cause}")
    return msgspec.json.decode(done.stdout, type=list[Tried])
