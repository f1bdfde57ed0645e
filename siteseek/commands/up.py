"""siteseek up"""

import logging
from typing import TYPE_CHECKING, Annotated

import typer

from siteseek.terminal import ConfigOption, say

if TYPE_CHECKING:
    from catalog.engine.client import Engine
    from sites.config import Config


def command(
    starts: Annotated[
        list[str] | None, typer.Argument(metavar="[URL or FOLDER]...", help="Sites to add, one for each.")
    ] = None,
    port: Annotated[int | None, typer.Option(min=0, max=65535, help="Default: web.port, or 8080.")] = None,
    host: Annotated[str | None, typer.Option(help="The address to listen on. Default: web.host, or loopback.")] = None,
    config: ConfigOption = None,
) -> None:
    """Add these sites, start the engine, scrapyd, the schedule and the web pages, and crawl. Ctrl-C stops it all.

    With no site and no configuration, it serves a small example site.
    """
    from siteseek.supervisor.process import own_folder, until_signalled

    with until_signalled():
        from siteseek.first_password import announce_admin
        from siteseek.supervisor.first_start import add_starts, forget_example
        from siteseek.supervisor.loop import Supervisor
        from siteseek.supervisor.services import WebService

        logging.basicConfig(format="%(message)s", level=logging.WARNING, handlers=[_Say()])
        settings, replaced_example = add_starts(config, starts or [])

        def on_ready(engine: "Engine", settings: "Config", url: str) -> None:
            """Called once, when the engine and the web pages answer."""
            if replaced_example:
                forget_example(engine)
            announce_admin(settings, url)

        with own_folder(settings.engine.data, "up"):
            Supervisor(settings, WebService(host, port)).run(on_ready)


class _Say(logging.Handler):
    """Unlike a StreamHandler it looks standard error up each time, and so writes above the live progress."""

    def emit(self, record: logging.LogRecord) -> None:
        say(self.format(record))
