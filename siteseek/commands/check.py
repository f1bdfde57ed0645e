import typer

from siteseek.terminal import ConfigOption, JsonOption, SitesArgument, show, show_json


def command(sites: SitesArgument = None, config: ConfigOption = None, json: JsonOption = False) -> None:
    """Check the configuration, the engine, logos, news feeds, and each site's starts, login and programs."""
    from sites.config import load_config
    from siteseek.checks import run_checks

    settings = load_config(config)
    checks = []
    for check in run_checks(settings, settings.chosen_sites(sites) if sites else settings.sites):
        checks.append(check)
        if not json:
            show(f"{check.level:8}{check.name}: {check.detail}")
    if json:
        show_json(checks)
    if any(check.level == "failed" for check in checks):
        raise typer.Exit(1)
