from typing import Annotated

import typer

from siteseek.terminal import ConfigOption, ForceOption, JsonOption, show, show_json


def command(
    urls: Annotated[list[str], typer.Argument(help="URLs, or paths of files in a start folder.", show_default=False)],
    force: ForceOption = False,
    config: ConfigOption = None,
    json: JsonOption = False,
) -> None:
    """Fetch these pages now, and add, change or remove them in the live search. It works during a crawl."""
    from catalog.engine.connect import connect
    from crawlers.refreshing.asking import ask, outcomes
    from crawlers.refreshing.working import refresh_now
    from sites.config import load_config

    settings = load_config(config)
    engine = connect(settings.engine)
    asked = ask(engine, settings, urls, force=force)
    refresh_now(engine, settings, asked)
    results = outcomes(engine, settings, asked)
    if json:
        show_json(results)
    for each in () if json else results:
        told = f"Not refreshed. {each.problem}" if each.problem else each.detail
        show(f"{each.url}\n{each.outcome} in {each.site}: {told}")
    if any(each.problem for each in results):
        raise typer.Exit(1)
