"""siteseek worker"""

import contextlib
import os
import time
from typing import Annotated

import typer

from sites.errors import ConfigError, SiteseekError
from siteseek.terminal import ConfigOption, say


def command(
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=1, max=65535, help="The port to listen on.")] = 6800,
    config: ConfigOption = None,
) -> None:
    """Run a scrapyd node that crawls for a Siteseek elsewhere, whose scrapyd.url names it.

    Its login is scrapyd.user and password_env, or else SCRAPYD_USERNAME and SCRAPYD_PASSWORD. It needs no
    configuration file: a job brings its site's settings and the engine's address.
    """
    from catalog.engine.pidfile import PidFile
    from crawlers.jobs.scrapyd.node import Address
    from sites.settings.base import secret
    from siteseek.optional_config import config_or_defaults
    from siteseek.supervisor.process import STOP_SECONDS, own_folder, until_signalled
    from siteseek.supervisor.services import free_port, run_scrapyd

    settings = config_or_defaults(config)
    user = settings.scrapyd.user or os.environ.get("SCRAPYD_USERNAME")
    if not user:
        raise ConfigError(
            "A worker needs a login, since whoever reaches scrapyd can run code in it. "
            "Set SCRAPYD_USERNAME and SCRAPYD_PASSWORD, or scrapyd.user and password_env."
        )
    address = Address(host, port, user, secret(settings.scrapyd.password_env or "SCRAPYD_PASSWORD"))
    folder = settings.engine.data / f"worker-{port}"
    with until_signalled(), contextlib.ExitStack() as stack:
        stack.enter_context(own_folder(folder, "worker"))
        PidFile(folder / "pid").stop(STOP_SECONDS)  # left by a worker that was killed
        free_port(host, port)
        scrapyd = run_scrapyd(folder, address, settings.scrapyd.jobs, stack, say)
        say(f"The worker takes jobs at {address.url}, and keeps their logs in {folder}. Ctrl-C stops it.")
        while not (failure := scrapyd.failure()):
            time.sleep(0.5)
        raise SiteseekError(failure)
