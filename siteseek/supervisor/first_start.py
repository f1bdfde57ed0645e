"""From the arguments of `up` to a configuration that lists them."""

from pathlib import Path

from catalog.engine.client import Engine
from catalog.index.swap import remove_site
from sites.config import Config, InvalidConfig, config_path, load_config
from sites.editing import add_sites, edit_config
from sites.editing.adding import typed_start
from sites.errors import ConfigError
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
            return edit_config(path, {("sites", example.NAME): None}), True
    elif not before:
        example.add_example(path)
        say(f"Wrote {path} with an example site. `siteseek up URL` replaces it with your own.")
    return load_config(path), False


def forget_example(engine: Engine) -> None:
    remove_site(engine, example.NAME)


def _from_here(argument: str) -> str:
    """On the command line a folder is relative to the working folder, and must exist."""
    try:
        return typed_start(argument, Path.cwd() / "siteseek.toml")
    except InvalidConfig as error:
        raise ConfigError(error.problems[0][1]) from None
