from typing import Annotated

import typer

from siteseek.terminal import ConfigOption, JsonOption, SiteArgument, counted, show, show_json


def command(
    site: SiteArgument,
    file: Annotated[
        typer.FileBinaryRead, typer.Argument(help="JSON lines or CSV, or - for standard input.", show_default=False)
    ],
    delete: Annotated[bool, typer.Option("--delete", help="Delete the records that have these URLs.")] = False,
    replace: Annotated[bool, typer.Option("--replace", help="Delete the site's records that the file lacks.")] = False,
    force: Annotated[bool, typer.Option("--force", help="Let --replace delete more than a fifth of them.")] = False,
    locale: Annotated[str, typer.Option(help="How the file writes dates and numbers, such as en-GB.")] = "",
    config: ConfigOption = None,
    json: JsonOption = False,
) -> None:
    """Put or delete records: things that have no page to crawl. A file with a bad record changes nothing."""
    from catalog.engine.connect import connect
    from catalog.fields.numbers import known_locale
    from pipelines.publishing.publish import publish_pushed
    from pipelines.publishing.revising import tidy
    from pipelines.records.files import records_in
    from pipelines.records.pushing import store_records
    from sites.config import load_config

    if delete and replace:
        raise typer.BadParameter("it cannot go with --replace.", param_hint="--delete")
    if locale and not known_locale(locale):
        raise typer.BadParameter(f'"{locale}" is no locale such as de or en-GB.', param_hint="--locale")
    settings = load_config(config)
    table, engine, given = settings.site(site), connect(settings.engine), records_in(file, delete=delete)
    receipt = store_records(engine, site, table, given, locale=locale, replace=replace, force=force)
    receipt.detail = publish_pushed(engine, site, table)
    receipt.searchable = not receipt.detail
    tidy(engine, site)
    if json:
        show_json(receipt)
    else:
        missing = f", {receipt.not_found:,} not found" if receipt.not_found else ""
        show(f"{site}: {counted(receipt.put, 'record')} put, {receipt.deleted:,} deleted{missing}.")
        if unused := ", ".join(receipt.unused_fields):
            show(f"Kept, but not searched until [sites.{site}.fields] declares them: {unused}")
        if receipt.detail:
            show(f"They are stored, and not searchable yet. {receipt.detail}")
    if not receipt.searchable:
        raise typer.Exit(1)
