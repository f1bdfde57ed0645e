from typing import Annotated

import typer

from siteseek.terminal import ConfigOption, JsonOption, show, show_json

SOURCES_SHOWN = 10
LINES_SHOWN = 5


def command(
    url: Annotated[str, typer.Argument(help="A URL, or the path of a file in a start folder.", show_default=False)],
    site: Annotated[str | None, typer.Option(help="Ask this site alone.")] = None,
    text: Annotated[bool, typer.Option("--text", help="Print all of the kept and the dropped text.")] = False,
    config: ConfigOption = None,
    json: JsonOption = False,
) -> None:
    """Say why a URL is in the index, or is not."""
    from catalog.engine.connect import connect
    from catalog.fields.layout import as_text
    from pipelines.explain.why import why
    from sites.config import load_config

    settings = load_config(config)
    answer = why(connect(settings.engine), settings, url, site)
    if json:
        show_json(answer)
        return
    show(f"{answer.url}\n{answer.outcome}{f' in {answer.site}' if answer.site else ''}: {answer.detail}")
    if answer.title:
        show(f"Title: {answer.title}")
    if answer.fetched:
        show(f"Last fetched: {answer.fetched:%Y-%m-%d %H:%M} UTC, status {answer.status}")
    for name, value in answer.fields.items():
        show(f"Field {name}: {as_text(value)}")
    for name, cause in answer.unread_fields.items():
        show(f"Field {name} has no value. {cause}")
    _show_list("Linked from", answer.linked_from, SOURCES_SHOWN, "--json")
    for heading, lines in (
        ("Text kept", answer.kept),
        ("Text dropped as the site's template or as borrowed", answer.dropped),
    ):
        _show_list(heading, lines if text else [line[:100] for line in lines], None if text else LINES_SHOWN, "--text")


def _show_list(heading: str, lines: list[str], most: int | None, flag: str) -> None:
    if lines:
        show(f"\n{heading}:")
        for line in lines[:most]:
            show(f"  {line}")
        if most and len(lines) > most:
            show(f"  and {len(lines) - most:,} more ({flag})")
