from pathlib import Path
from typing import Annotated

import typer

from sites.errors import SiteseekError
from siteseek.terminal import ConfigOption, ForceOption, JsonOption


def command(
    file: Annotated[Path, typer.Argument(exists=True, dir_okay=False, help="A file that `siteseek export` wrote.")],
    site: Annotated[str | None, typer.Option(help="Publish it under this name instead of its own.")] = None,
    force: ForceOption = False,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Publish a portable catalog. A site that the configuration lacks is added, and is not crawled."""
    from catalog.engine.connect import connect
    from crawlers.jobs.reindex_and_import import import_catalog
    from pipelines.portable.importing import verified
    from sites.config import config_path, load_config, parse_config
    from siteseek.progress import finish

    path = config_path(config)
    settings = (load_config(path) if path.exists() else parse_config("", path)).engine
    try:
        with file.open("rb") as stream, verified(stream) as catalog:
            run = import_catalog(connect(settings), path, catalog, name=site, force=force)
    except OSError as error:
        raise SiteseekError(f"{file}: {error.strerror}. Check it, and the folder for temporary files.") from None
    finish([run], run.summary() if as_json else None)
