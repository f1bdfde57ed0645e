"""From the arguments of `up` to a configuration that lists them."""

import os
from pathlib import Path

import tomlkit
from pydantic import TypeAdapter, ValidationError

from catalog.engine.client import Engine
from catalog.index.swap import remove_site
from sites.config import Config, config_path, load_config
from sites.editing import add_sites, edit_config
from sites.errors import ConfigError
from sites.settings.crawl import Start, is_web
from siteseek import example
from siteseek.terminal import say


def add_starts(given: Path | None, starts: list[str]) -> tuple[Config, bool]:
    """The configuration, and whether the example site has just made way for the owner's own."""
    path = config_path(given)
    before = load_config(path) if path.exists() else None
    if starts:
        names = add_sites(path, [[_from_here(start)] for start in starts])
        for name in dict.fromkeys(names):
            if not before or name not in before.sites:
                say(f"Added the site {name} to {path}.")
        if before and example.example_port(before) and example.NAME not in names:
            return edit_config(path, _drop_example), True
    elif not before:
        example.add_example(path)
        say(f"Wrote {path} with an example site. `siteseek up URL` replaces it with your own.")
    return load_config(path), False


def forget_example(engine: Engine) -> None:
    remove_site(engine, example.NAME)


def _drop_example(document: tomlkit.TOMLDocument) -> None:
    document.get("sites", {}).pop(example.NAME, None)


def _from_here(argument: str) -> str:
    """On the command line a folder is relative to the working folder, and must exist."""
    try:
        start: str = TypeAdapter(Start).validate_python(argument)
    except ValidationError as error:
        raise ConfigError(error.errors()[0]["msg"].removeprefix("Value error, ")) from None
    if not is_web(start) and not os.path.isdir(start):  # noqa: PTH112  # Path.is_dir raises for some names
        raise ConfigError(f'"{argument}" is neither a folder nor a URL that starts with http:// or https://.')
    return start
