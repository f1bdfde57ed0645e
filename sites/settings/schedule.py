"""The keys of a site that say when it is crawled, and who hears of trouble."""

import functools
import zoneinfo
from typing import Annotated

from pydantic import AfterValidator, Field

from sites.settings.base import Settings, Variable
from sites.timetable import timetable

DEFAULT_WEBHOOK_ENV = "SITESEEK_WEBHOOK"


def _check_schedule(text: str) -> str:
    timetable(text, "UTC")
    return " ".join(text.lower().split())


@functools.lru_cache(maxsize=64)
def _check_timezone(text: str) -> str:
    known = {name.lower(): name for name in zoneinfo.available_timezones()}
    if not (name := known.get(text.strip().lower())):
        raise ValueError(f'"{text}" is not a time zone such as "Europe/Paris"')
    return name


class ScheduleSettings(Settings):
    schedule: Annotated[str, Field(max_length=500), AfterValidator(_check_schedule)] = Field(
        "daily", description='When `siteseek up` crawls it: a cron line, an interval such as "6h", or "never".'
    )
    timezone: Annotated[str, AfterValidator(_check_timezone)] | None = Field(
        None, description='The time zone of a cron line, such as "Europe/Paris". Left out: the machine\'s.'
    )
    watch_minutes: float = Field(
        5, ge=0, le=10_080, description="How often `up` looks at its sitemaps and feeds between crawls; 0 for never."
    )
    webhook_env: Variable = Field(
        DEFAULT_WEBHOOK_ENV, description="The environment variable with a URL to call when a run is held or fails."
    )
