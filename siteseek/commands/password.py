import sys
from typing import Annotated

import typer

from siteseek.terminal import ConfigOption, say, show


def command(
    choose: Annotated[
        bool, typer.Option("--choose", help="Ask for a password of your own, or read it from standard input.")
    ] = False,
    config: ConfigOption = None,
) -> None:
    """Make a new admin password and print it. Every login ends."""
    from sites.config import load_config
    from webui.admin.login.credentials import Vault, new_password

    vault = Vault(load_config(config))
    password = _chosen() if choose else new_password()
    vault.set_password(password)
    say("The admin password is set, and every login has ended.")
    if not choose:
        show(password)


def _chosen() -> str:
    if sys.stdin.isatty():
        return str(typer.prompt("New password", hide_input=True, confirmation_prompt=True, err=True))
    return sys.stdin.buffer.readline().decode("utf-8-sig", "replace")
