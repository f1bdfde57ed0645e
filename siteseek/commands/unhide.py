from typing import Annotated

import typer

from siteseek.terminal import ConfigOption, JsonOption, show, show_json


def command(
    urls: Annotated[list[str], typer.Argument(help="URLs, or paths of files in a start folder.", show_default=False)],
    config: ConfigOption = None,
    json: JsonOption = False,
) -> None:
    """Allow hidden pages in search again."""
    from catalog.engine.connect import connect
    from pipelines.takedown.hiding import unhide
    from sites.config import load_config

    settings = load_config(config)
    results = unhide(connect(settings.engine), settings, urls)
    if json:
        show_json(results)
    for result in () if json else results:
        show(f"{result.url}\n{result.summary}")
