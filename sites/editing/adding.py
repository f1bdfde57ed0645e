"""Add sites to the configuration, each under a name of its own."""

import os
import unicodedata
from collections.abc import Container
from itertools import count
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import regex
from pydantic import ValidationError

from sites.config import InvalidConfig, config_from
from sites.editing.saving import edit_config
from sites.editing.toml import Changes
from sites.settings.crawl import is_web
from sites.settings.shares import Location
from sites.site import Site
from sites.urls.scope import origin_of


def add_site(path: Path, starts: list[str], name: str | None = None) -> str:
    """Add a site and return its name. If a site has these starts already, return that one's name instead.

    Without a name a free one is made from the first start. A relative folder starts at the file's own folder.
    """
    return _add(path, [(starts, name)])[0]


def add_sites(path: Path, starts_of_each: list[list[str]]) -> list[str]:
    """Like `add_site` for many sites, in one edit: all of them are added, or none."""
    return _add(path, [(starts, None) for starts in starts_of_each])


def _add(path: Path, new: list[tuple[list[str], str | None]]) -> list[str]:
    new = [(_checked(starts, path), name) for starts, name in new]
    names: list[str] = []

    def add(file: dict[str, Any]) -> Changes:
        names.clear()
        sites, tables = config_from(file, path).sites, {}
        taken = set(sites)
        owners = {_spelling(start): name for name, site in reversed(sites.items()) for start in site.start}
        for starts, name in new:
            known = [owners.get(_spelling(start)) for start in starts]
            if known[0] and all(known):
                names.append(known[0])
                continue
            if name in taken:
                raise InvalidConfig(path, [(f"sites.{name}", "another site has this name")])
            names.append(name := name or _free_name(starts[0], taken))
            taken.add(name)
            owners.update((_spelling(start), name) for start in starts)
            tables[name] = {"start": starts}
        return {("sites", name): table for name, table in tables.items()}

    edit_config(path, add)
    return names


def _checked(starts: list[str], path: Path) -> list[str]:
    if not starts:
        raise InvalidConfig(path, [("start", "give at least one URL or folder")])
    try:
        return Site.model_validate({"start": starts}, context={"folder": path.parent}).start
    except ValidationError as error:
        causes = [detail["msg"].removeprefix("Value error, ") for detail in error.errors()]
        raise InvalidConfig(path, [("start", cause) for cause in causes]) from None


def typed_start(start: str, path: Path) -> str:
    """A mistyped URL would pass for a folder, so this one must exist. The file may name one that is not mounted."""
    (checked,) = _checked([start], path)
    if "://" not in checked and not os.path.isdir(checked):  # noqa: PTH112  # Path.is_dir raises for some names
        cause = f'"{start}" is neither a folder on the server nor a URL that starts with http:// or https://'
        raise InvalidConfig(path, [("start", cause)])
    return checked


def _spelling(start: str) -> tuple[object, ...]:
    """Equal for two ways to type one start."""
    if not is_web(start):
        return (Location.of(start) or os.path.realpath(start),)
    url = urlsplit(start)
    return origin_of(start), url.path.rstrip("/"), url.query


def _free_name(start: str, taken: Container[str]) -> str:
    """`example-org-docs` for https://www.example.org/docs/index.html, and a folder's own name for a folder."""
    words = Path(share.authority + share.path if (share := Location.of(start)) else start).name
    if is_web(start):
        url = urlsplit(start)
        words = f"{(url.hostname or '').removeprefix('www.')} {url.path.rpartition('/')[0]}"
    plain = regex.sub(r"\p{M}", "", unicodedata.normalize("NFKD", words)).lower()
    stem = "-".join(regex.findall(r"[a-z0-9]+", plain))[:40].rstrip("-") or "site"
    return next(name for number in count(1) if (name := stem if number == 1 else f"{stem}-{number}") not in taken)
