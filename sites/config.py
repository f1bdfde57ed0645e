"""Find, read and validate siteseek.toml."""

import difflib
import os
import re
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Self

from pydantic import Field, PrivateAttr, ValidationError, field_validator, model_validator

from sites.errors import ConfigError
from sites.settings.admin import AdminSettings
from sites.settings.base import Name, Settings, expand_home
from sites.settings.engine import EngineSettings
from sites.settings.fields import check_types_agree
from sites.settings.insight import InsightSettings
from sites.settings.ranking import RankingSettings
from sites.settings.scrapyd import ScrapydSettings
from sites.settings.sso import SsoSettings
from sites.settings.valkey import ValkeySettings
from sites.settings.web import WebSettings
from sites.site import Site
from sites.urls.hosts import is_loopback

FORMAT = 1
MAX_BYTES = 8 * 1024 * 1024

_SLIPS = {
    r"^\s*```": "Delete that line: it is the fence around an example.",
    "[\u00a0\u2000-\u200b\u202f\u3000\ufeff]": "That line has a no-break or invisible space. Type it again.",
    "[“”‘’]": "That line has curly quotes. Use straight ones.",
    r"\\": "Write a pattern or a path with backslashes in 'single quotes'.",
    r"=\s*(?!true|false)(?i:true|false|yes|no|on|off)\b": "Write true or false, in small letters.",
    r"=\s*-?\d+,\d": "Write a number without a comma, such as 1500 or 0.5.",
    r"=[\s\[]*(?!true|false)[A-Za-z/~]": "Put text in quotes.",
    r"^\s*[\w-]+\s*:": "Put an equals sign, not a colon, between a key and its value.",
}
_ESCAPES = {"\b": r"\b", "\f": r"\f", "\t": r"\t", "\n": r"\n", "\r": r"\r"}
_WITH_LINES = {"include_between", "exclude_between", "login"}  # keys of a site, in which a line break may be meant


class Config(Settings):
    format: int = Field(FORMAT, ge=1, description="The version of this file's format.")
    engine: EngineSettings = Field(default_factory=dict, validate_default=True, description="Where the indices live.")
    scrapyd: ScrapydSettings = Field(default_factory=ScrapydSettings, description="What runs the crawls.")
    valkey: ValkeySettings = Field(default_factory=ValkeySettings, description="Only for crawls on many machines.")
    web: WebSettings = Field(default_factory=WebSettings, description="How the search pages are served.")
    ranking: RankingSettings = Field(default_factory=RankingSettings, description="How questions are ranked.")
    admin: AdminSettings = Field(default_factory=AdminSettings, description="The admin pages.")
    sso: SsoSettings = Field(default_factory=SsoSettings, description="Single sign-on for visitors and admins.")
    insight: InsightSettings = Field(default_factory=InsightSettings, description="The query log and the metrics.")
    sites: dict[Name, Site] = Field({}, description="The sites, by name.")
    _path: Path = PrivateAttr(default_factory=lambda: config_path())

    @field_validator("format")
    @classmethod
    def _known_format(cls, version: int) -> int:
        if version > FORMAT:
            raise ValueError(f"this release reads format {FORMAT}; upgrade Siteseek")
        return version

    @model_validator(mode="after")
    def _profiles_name_sites(self) -> Self:
        self.web.check_sites(self.sites)
        return self

    @model_validator(mode="after")
    def _fields_have_one_type(self) -> Self:
        check_types_agree(self.sites)
        return self

    @model_validator(mode="after")
    def _admins_have_a_way_in(self) -> Self:
        if not (self.admin.password or self.sso.has_admins):
            raise ValueError("admin.password: without it nobody could log in; set sso.issuer and sso.admin_roles first")
        return self

    @model_validator(mode="after")
    def _workers_can_meet(self) -> Self:
        if not (name := next((name for name, site in self.sites.items() if site.spread), None)):
            return self
        if not (self.valkey.url and self.scrapyd.workers):
            raise ValueError(f"sites.{name}.spread needs valkey.url and scrapyd.workers; see docs/workers.md")
        if not self.engine.url and not all(map(is_loopback, self.scrapyd.workers)):
            raise ValueError("workers on other machines cannot reach the local engine; set engine.url")
        return self

    @property
    def path(self) -> Path:
        return self._path

    def chosen_sites(self, names: list[str] | None) -> dict[str, Site]:
        """The sites that a command names, or else all."""
        if not self.sites:
            raise ConfigError(f"{self.path} has no site yet. `siteseek up URL` adds one.")
        return {name: self.site(name) for name in names or self.sites}

    def sites_to_crawl(self, names: list[str] | None) -> dict[str, Site]:
        chosen = self.chosen_sites(names)
        crawled = {name: site for name, site in chosen.items() if not site.imported}
        if not crawled or (names and len(crawled) < len(chosen)):
            name = min(chosen.keys() - crawled.keys())
            raise ConfigError(f"sites.{name}.imported is true, so its pages come from `siteseek import` alone.")
        return crawled

    def site(self, name: str) -> Site:
        if name in self.sites:
            return self.sites[name]
        meant = difflib.get_close_matches(name.lower(), self.sites, 1)
        hint = f'Did you mean "{meant[0]}"?' if meant else f"Its sites are: {', '.join(self.sites) or 'none'}."
        raise ConfigError(f'{self.path} has no site "{name}". {hint}')


class InvalidConfig(ConfigError):
    """Mistakes in a configuration, as pairs of a key such as `sites.docs.deny[0]` and the cause."""

    def __init__(self, path: Path, problems: list[tuple[str, str]]) -> None:
        super().__init__("\n".join(": ".join(filter(None, (str(path), *problem))) for problem in problems))
        self.problems = problems


def config_path(given: Path | str | None = None) -> Path:
    return expand_home(given or os.environ.get("SITESEEK_CONFIG") or "siteseek.toml").absolute()


def load_config(given: Path | str | None = None) -> Config:
    path = config_path(given)
    return parse_config(read_config_text(path), path)


def read_config_text(path: Path) -> str:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise ConfigError(f"{path} is larger than {MAX_BYTES >> 20} MB, the limit for a configuration.")
        return path.read_text(encoding="utf-8-sig")
    except FileNotFoundError:
        raise ConfigError(f"{path} does not exist. `siteseek up URL` writes it; --config names another.") from None
    except UnicodeDecodeError:
        raise ConfigError(f"{path} is not UTF-8 text. Save it with the encoding UTF-8.") from None
    except OSError as error:
        raise ConfigError(f"{path} cannot be read: {error.strerror}.") from None


def parse_config(text: str, path: Path) -> Config:
    return config_from(parse_toml(text, path), path)


def parse_toml(text: str, path: Path) -> dict[str, Any]:
    try:
        tables = tomllib.loads(text)
        problems = list(_swallowed_backslashes(tables, (), {char for char, typed in _ESCAPES.items() if typed in text}))
    except tomllib.TOMLDecodeError as error:
        raise InvalidConfig(
            path, [("", f"not valid TOML: {error}. {_likely_cause(text, str(error))}".strip())]
        ) from None
    except RecursionError:
        raise InvalidConfig(path, [("", "its lists or tables are nested too deeply")]) from None
    if problems:
        raise InvalidConfig(path, problems)
    return tables


def config_from(tables: dict[str, Any], path: Path) -> Config:
    try:
        config = Config.model_validate(tables, context={"folder": path.parent, "path": path})
    except ValidationError as error:
        raise InvalidConfig(path, [_problem(detail) for detail in error.errors()]) from None
    config._path = path
    return config


def _likely_cause(text: str, message: str) -> str:
    """Slips that the parser's own words do not name. The line is not quoted, since it might hold a secret."""
    number = re.search(r"at line (\d+)", message)
    line = text.split("\n")[int(number[1]) - 1] if number else ""
    return next((cause for sign, cause in _SLIPS.items() if re.search(sign, line)), "")


def _swallowed_backslashes(value: Any, place: tuple[str | int, ...], controls: set[str]) -> Iterator[tuple[str, str]]:
    """Escapes that TOML accepts, and that turn a pattern or a Windows path into one that matches nothing."""
    if isinstance(value, str):
        meant = "\t\n\r" if _WITH_LINES.intersection(place[2:3]) else ""
        if typed := next((_ESCAPES[char] for char in value if char in controls and char not in meant), None):
            cause = f'in "double quotes" {typed} is a control character, not a backslash and a letter'
            yield _key(place), f"{cause}. Write a pattern or a path with backslashes in 'single quotes'."
    elif controls and isinstance(value, dict | list):
        for step, each in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _swallowed_backslashes(step, place, controls)
            yield from _swallowed_backslashes(each, (*place, step), controls)


def _key(place: tuple[str | int, ...]) -> str:
    return "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in place if part != "[key]")[1:]


def _problem(detail: Any) -> tuple[str, str]:
    cause = {"missing": "this key is required", "model_type": "this should be a table"}.get(detail["type"])
    return _key(detail["loc"]), cause or detail["msg"].removeprefix("Value error, ").replace("Input should", "should")
