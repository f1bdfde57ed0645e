from typing import Annotated

import typer

from siteseek.terminal import ConfigOption, JsonOption, say, show, show_json, show_table

UrlsArgument = Annotated[
    list[str] | None, typer.Argument(help="URLs, or paths of files in a start folder.", show_default=False)
]


def command(urls: UrlsArgument = None, config: ConfigOption = None, json: JsonOption = False) -> None:
    """Take pages out of search at once, until `unhide`. With no URL, list the hidden ones."""
    from catalog.engine.connect import connect
    from catalog.index import hidden
    from crawlers.jobs.reindex_and_import import reindex
    from pipelines.takedown.hiding import hide
    from pipelines.takedown.link_text import sites_to_publish_again
    from sites.config import load_config

    settings = load_config(config)
    engine = connect(settings.engine)
    if not urls:
        entries = hidden.read(engine).entries
        if json:
            show_json([{"url": each.url, "since": each.since, "also": each.also} for each in entries])
        elif entries:
            show_table(("hidden since (UTC)", "url"), ((f"{each.since:%Y-%m-%d %H:%M}", each.url) for each in entries))
        else:
            show("No page is hidden.")
        return

    results = hide(engine, settings, urls)
    if json:
        show_json(results)
    for result in () if json else results:
        show(f"{result.url}\n{result.summary}")
        _show_list(
            "Hidden with it, as the same page", [url for url in result.pages + result.copies if url != result.url]
        )
        _show_list("These pages repeat some of its text, and are still shown", result.repeated_in)
        _show_list("These pages have link text from it, and are left out until their site is published", result.lent_to)
    for name in sites_to_publish_again(engine, settings.sites):
        say(f"Publishing {name} again, without the link text of hidden pages.")
        run = reindex(engine, name, settings.sites[name])
        say(f"{name}: {run.state}. {run.detail}".strip())


def _show_list(heading: str, urls: list[str]) -> None:
    if urls:
        show("\n  ".join([f"{heading}:", *urls]))
