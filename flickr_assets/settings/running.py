"""The [schedule] and [compute] sections of the settings: when and where work runs."""

from datetime import time
from typing import Literal
from zoneinfo import ZoneInfo

from pydantic import Field, field_validator

from flickr_assets.settings.section import Section

Weekday = Literal["sunday", "monday", "tuesday", "wednesday", "thursday", "friday", "saturday"]


class ScheduleSettings(Section):
    """When scheduled crawls start, once they are turned on in the Dagster UI."""

    daily_at: time = time(3, 0)
    """Time of the daily incremental crawl."""
    weekly_on: Weekday = "sunday"
    """Day of the weekly full pass."""
    weekly_at: time = time(4, 0)
    """Time of the weekly full pass."""
    timezone: ZoneInfo = ZoneInfo("UTC")
    """Time zone of these times, such as Europe/Zurich."""

    @field_validator("daily_at", "weekly_at")
    @classmethod
    def _is_plain(cls, at: time) -> time:
        # A number would count as seconds after midnight, UTC.
        if at.tzinfo:
            raise ValueError('write it as "03:00"; its zone is schedule.timezone')
        return at


class ComputeSettings(Section):
    """Where per-group work and image features run. Results do not depend on it."""

    workers: int = Field(0, ge=0)
    """Local worker processes; 0 means one for each core."""
    scheduler: str = ""
    """Address of a Dask scheduler, such as tcp://127.0.0.1:8786, to use instead of those."""
