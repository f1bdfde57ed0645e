"""[admin]: the admin pages."""

from pydantic import Field

from sites.settings.base import Settings


class AdminSettings(Settings):
    enabled: bool = Field(True, description="Serve the admin pages, and the route that `export --to` calls.")
    password: bool = Field(True, description="Accept the password. Without it, single sign-on is the only way in.")
    session_hours: float = Field(12, gt=0, le=24 * 365, description="How long a login lasts.")
