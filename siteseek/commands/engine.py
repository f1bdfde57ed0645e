"""siteseek engine start, stop and status."""

from pathlib import Path
from typing import TYPE_CHECKING

import typer

from siteseek.terminal import ConfigOption, JsonOption, say, show, show_json

if TYPE_CHECKING:
    from catalog.engine.local import LocalEngine

command = typer.Typer(help="Start, stop or inspect the local engine.", no_args_is_help=True)


@command.command()
def start(config: ConfigOption = None) -> None:
    """Install and start the local engine unless it runs, and print its URL with the login. It runs until stopped."""
    engine = _local_engine(config)
    if engine.settings.url:
        say(f"This configuration does not use the local engine: its engine.url is {engine.settings.url}.")
    url, login = engine.start(say), engine.login()
    assert login
    show(login.within(url))


@command.command()
def stop(config: ConfigOption = None) -> None:
    """Stop the local engine. Its indices stay."""
    engine = _local_engine(config)
    say("Stopped the local engine." if engine.stop() else f"No local engine runs on {engine.settings.data}.")


@command.command()
def status(config: ConfigOption = None, json: JsonOption = False) -> None:
    """Say whether the local engine runs, and where its files are. The exit status is 1 unless it is ready."""
    engine = _local_engine(config)
    url, pid = engine.url(), engine.pid()
    state = "running" if url else "needs a restart" if engine.lacks_login() else "starting" if pid else "stopped"
    facts = {"state": state, "url": url, "pid": pid, "data": str(engine.settings.data), "log": str(engine.log)}
    facts["password_file"] = str(engine.password_file)
    if json:
        show_json(facts)
    else:
        show("\n".join(f"{key:13} {value}" for key, value in facts.items() if value))
    raise typer.Exit(0 if url else 1)


def _local_engine(given: Path | None) -> "LocalEngine":
    from catalog.engine.local import LocalEngine
    from siteseek.optional_config import config_or_defaults

    return LocalEngine(config_or_defaults(given).engine)
