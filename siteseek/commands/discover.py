import sys
from typing import TYPE_CHECKING, Annotated

import msgspec
import typer

from crawlers.discovery.plan import DEFAULT_PORTS, DEFAULT_TIMEOUT, LOOPBACK_RATE, NETWORK_RATE, Plan, plan_discovery
from sites.errors import ConfigError
from siteseek.terminal import ConfigOption, JsonOption, counted, say, show_json, show_table

if TYPE_CHECKING:
    from crawlers.discovery.library import Addition
    from crawlers.discovery.probe import Server


def command(
    addresses: Annotated[str, typer.Argument(metavar="RANGE", help="Such as 10.1.0.0/20 or 10.1.0.1-10.1.0.50.")],
    ports: Annotated[str, typer.Option(help="443 and 8443 use HTTPS; write 9443/https for another.")] = DEFAULT_PORTS,
    add: Annotated[bool, typer.Option("--add", help="Add each server to the configuration as a site.")] = False,
    one_site: Annotated[str | None, typer.Option(metavar="NAME", help="Add them all as one site.")] = None,
    rate: Annotated[
        float | None, typer.Option(help=f"Requests a second. Default: {NETWORK_RATE}, on loopback {LOOPBACK_RATE}.")
    ] = None,
    timeout: Annotated[float, typer.Option(help="Seconds to wait for each server.")] = DEFAULT_TIMEOUT,
    yes: Annotated[bool, typer.Option("--yes", help="Confirm that the range is yours to scan.")] = False,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Find the web servers in your organisation's own address range."""
    from crawlers.discovery.library import Addition, add_servers, check_addable
    from sites.config import config_path

    plan = plan_discovery(addresses, ports, rate, timeout)
    if adding := add or one_site is not None:
        check_addable(config_path(config), one_site)
    if plan.needs_confirmation and not yes:
        _confirm(plan)
    servers = _discover_with_progress(plan)
    say(f"Found {counted(len(servers), 'web server')} with {plan.requests:,} requests.")
    additions = [Addition()] * len(servers)
    try:
        if adding:
            additions = add_servers(config_path(config), servers, one_site)
    finally:  # a long scan is not lost to a configuration that cannot be written
        _show(servers, additions, as_json)
    if any(addition.site for addition in additions):
        say(f"The sites are in {config_path(config)}. `siteseek crawl` indexes them.")


def _confirm(plan: Plan) -> None:
    if not sys.stdin.isatty():
        raise ConfigError(f"{plan.question} If so, add --yes.")
    if not typer.confirm(plan.question, err=True):
        raise ConfigError("Nothing was sent.")


def _discover_with_progress(plan: Plan) -> "list[Server]":
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    from crawlers.discovery.scanning import discover

    console = Console(stderr=True)
    found = 0
    with Progress(
        *Progress.get_default_columns(), MofNCompleteColumn(), console=console, disable=not console.is_terminal
    ) as bar:
        task = bar.add_task("0 found", total=plan.requests)

        def advance(done: int, server: "Server | None") -> None:
            nonlocal found
            found += server is not None
            bar.update(task, completed=done, description=f"{found} found")
            if not console.is_terminal and done % max(500, plan.requests // 10) == 0:
                say(f"{done:,} of {plan.requests:,} asked, {found:,} found")

        return discover(plan, confirmed=True, progress=advance)


def _show(servers: "list[Server]", additions: "list[Addition]", as_json: bool) -> None:
    pairs = list(zip(servers, additions, strict=True))
    if as_json:
        show_json([msgspec.structs.asdict(server) | msgspec.structs.asdict(added) for server, added in pairs])
    elif servers:
        columns = {
            "URL": [server.url for server in servers],
            "Address": [server.address if server.name else "" for server in servers],
            "Status": [str(server.status) for server in servers],
            "Title": [f"-> {server.location}" if server.location else server.title for server in servers],
            "Software": [server.software for server in servers],
            "Site": [f"not added: {added.skipped}" if added.skipped else added.site or "" for added in additions],
        }
        columns = {heading: cells for heading, cells in columns.items() if any(cells)}
        show_table(list(columns), zip(*columns.values(), strict=True))
