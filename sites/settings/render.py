"""The keys of a site that say when a browser runs its pages."""

from typing import Annotated, Literal

from pydantic import Field

from sites.settings.base import AnyCase, LocalPath, Settings


class RenderSettings(Settings):
    render: Annotated[Literal["auto", "always", "never"], AnyCase] = Field(
        "auto", description="When to run a page's JavaScript in Chromium. Auto: only where its text depends on it."
    )
    render_seconds: float = Field(10, gt=0, le=600, description="The longest wait for a page's scripts to finish.")
    chromium: LocalPath | None = Field(None, description="The browser's program, if it is not on the PATH.")
    chromium_sandbox: bool = Field(
        True, description="Run pages only in Chromium's sandbox. Turn it off only for a site whose scripts you trust."
    )
