"""The entry point. A subcommand's module is loaded only when it is used, and it imports its heavy parts late."""

import atexit
import gc
import importlib
import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from siteseek.terminal import say

# Each module of siteseek.commands has `command`: a function, or a Typer of further subcommands.
COMMANDS = (
    "up", "crawl", "refresh", "push", "search", "serve", "why", "status", "report", "check",
    "hide", "unhide", "rollback", "reindex", "embed", "remove", "export", "import", "discover", "password",
    "dashboards", "mcp", "worker", "engine",
)  # fmt: skip
GC_THRESHOLD = 50_000


def build(names: tuple[str, ...] = COMMANDS) -> typer.Typer:
    app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
    app.callback()(_options)
    for name in names:
        command = importlib.import_module(f"siteseek.commands.{'import_' if name == 'import' else name}").command
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name)
        else:
            app.command(name)(command)
    return app


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"siteseek {version('siteseek')}")
        raise typer.Exit


def _options(
    config: Annotated[Path | None, typer.Option(help="The configuration file.")] = None,
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Print the version.")] = False,
) -> None:
    """Search for an organisation's web sites, intranet and documents."""
    if config:
        os.environ["SITESEEK_CONFIG"] = str(config.absolute())


def main() -> None:
    # Looking for garbage among the modules would take a fifth of a short command, as they load and as they end.
    gc.set_threshold(GC_THRESHOLD)
    atexit.register(gc.freeze)
    try:
        _run()
    except Exception:
        from siteseek.shadows import shadows

        if found := shadows():
            sys.exit(found)
        raise


def _run() -> None:
    from sites.errors import ConfigError, SiteseekError  # here, since another project's `sites` may be found first

    named = tuple(name for name in sys.argv[1:2] if name in COMMANDS)
    try:
        build(named or COMMANDS)(prog_name="siteseek")
    except SiteseekError as error:
        say(str(error))
        sys.exit(2 if isinstance(error, ConfigError) else 1)
