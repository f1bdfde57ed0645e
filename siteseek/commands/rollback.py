from typing import Annotated

import typer

from siteseek.terminal import ConfigOption, JsonOption, SiteArgument, counted, show, show_json


def command(
    site: SiteArgument,
    to: Annotated[str | None, typer.Option(help="Another generation that `status` lists, such as a held one.")] = None,
    config: ConfigOption = None,
    json: JsonOption = False,
) -> None:
    """Make the previous generation live again."""
    from catalog.engine.connect import connect
    from pipelines.publishing.pushed import rollback
    from sites.config import load_config

    settings = load_config(config)
    table = settings.site(site)
    live = rollback(connect(settings.engine), site, to, table)
    if json:
        show_json({"site": site, "generation": live.index, "pages": live.pages})
    else:
        show(f"{site} now shows its {counted(live.pages, 'page')} of {live.created:%Y-%m-%d %H:%M} UTC ({live.index}).")
