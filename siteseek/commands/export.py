import tempfile
from pathlib import Path
from typing import Annotated

import msgspec
import typer

from sites.errors import ConfigError
from siteseek.terminal import ConfigOption, JsonOption, SiteArgument, say, show, show_json


def command(
    site: SiteArgument,
    file: Annotated[Path | None, typer.Argument(help="The file to write. With --to it may be left out.")] = None,
    to: Annotated[
        str | None, typer.Option(metavar="URL", help="Send it to this Siteseek, with SITESEEK_IMPORT_TOKEN.")
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="With --to: publish even if the guard there objects.")] = False,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Write a site's live pages as a portable catalog, or send them to another installation."""
    from rich.filesize import decimal

    from catalog.engine.connect import connect
    from pipelines.portable.exporting import Export
    from pipelines.portable.sending import Destination
    from sites.config import load_config

    if file is None and to is None:
        raise ConfigError(f"Say where the catalog goes: `siteseek export {site} {site}.catalog`, or --to URL.")
    destination = None if to is None else Destination(to)
    if destination and destination.is_exposed:
        say(f"The token and the pages go to {destination.url} unencrypted. Prefer an https:// address.")
    loaded = load_config(config)
    settings = loaded.site(site)
    export = Export(connect(loaded.engine), site, settings)
    with tempfile.TemporaryDirectory(prefix="siteseek-") as scratch:
        path = file or Path(scratch, "catalog")
        size = export.save(path)
        receipt = destination.send(path, force=force) if destination else None

    pages = export.manifest.pages
    if as_json:
        remote = msgspec.to_builtins(receipt)
        show_json({"site": site, "pages": pages, "bytes": size, "file": file and str(file), "remote": remote})
    else:
        show(f"{site}: {pages:,} pages, {decimal(size)}" + (f", in {file}" if file else ""))
        if receipt:
            show("\n".join(filter(None, [f"{to}: {receipt.state}", receipt.detail, *receipt.notes])))
    if file and (export.manifest.audiences or export.restricted):
        say("The file holds pages that only some roles may see, and is not encrypted. Keep it private.")
    if receipt and receipt.state not in ("published", "unchanged"):
        raise typer.Exit(1)
