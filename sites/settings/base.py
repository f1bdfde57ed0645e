"""What every table of the configuration shares."""

import difflib
import functools
import os
from pathlib import Path
from typing import Annotated, Any
from urllib.parse import urlsplit

import regex
from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, ValidationInfo, model_validator
from pydantic_core import InitErrorDetails, PydanticCustomError, ValidationError

from sites.errors import ConfigError

PATTERN_SECONDS = 1.0
NAME_RULE = 'a name has up to 100 small letters, digits, "-" and "_", and starts with a letter or digit'


class Settings(BaseModel):
    """A table of siteseek.toml. The description of each field is its entry in the manual and its help text."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _name_unknown_keys(cls, table: Any) -> Any:
        if not isinstance(table, dict):
            return table
        errors = []
        for key in sorted(table.keys() - cls.model_fields.keys()):
            meant = difflib.get_close_matches(key.lower().replace("-", "_"), cls.model_fields, 1)
            hint = f'did you mean "{meant[0]}"?' if meant else "docs/configuration.md lists the keys"
            cause = PydanticCustomError("unknown_key", "unknown key; {hint}", {"hint": hint})
            errors.append(InitErrorDetails(type=cause, loc=(key,), input=None))
        if errors:
            raise ValidationError.from_exception_data(cls.__name__, errors)
        return table


@functools.lru_cache(maxsize=4096)
def compiled(pattern: str, flags: int = 0) -> "regex.Pattern[str]":
    return regex.compile(pattern, flags)


def search(pattern: str, text: str, flags: int = 0) -> "regex.Match[str] | None":
    """Apply one of the owner's patterns to crawled text, within a time limit."""
    try:
        return compiled(pattern, flags).search(text, timeout=PATTERN_SECONDS)
    except TimeoutError:
        raise ConfigError(f"The pattern '{pattern}' is too slow on {text[:200]}. Simplify it.") from None


def secret(variable: str) -> str:
    """The value of the environment variable that a setting names."""
    if not (value := os.environ.get(variable)):
        raise ConfigError(f"The environment variable {variable} is not set. Set it to the secret and start again.")
    return value


def expand_home(path: str | Path) -> Path:
    return Path(os.path.expanduser(path))  # noqa: PTH111  # Path.expanduser raises for "~name" with no such user


def resolve_path(path: str | Path, info: ValidationInfo) -> Path:
    """A relative path starts at the folder of the configuration file."""
    folder: Path = (info.context or {}).get("folder", Path.cwd())
    return Path(os.path.normpath(folder / expand_home(path)))


def check_web_url(url: str) -> str:
    parts = urlsplit(url := url.strip())
    if parts.username or parts.password:
        raise ValueError("a URL may not hold a user or a password; name an environment variable for the secret")
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
        raise ValueError(f'"{url}" is not a URL that starts with http:// or https://')
    return url


def _check_pattern(pattern: str) -> str:
    try:
        compiled(pattern)
    except regex.error as error:
        raise ValueError(f'"{pattern}" is not a regular expression: {error}') from None
    return pattern


def _check_variable(name: str) -> str:
    if not regex.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", name):
        raise ValueError("give the name of an environment variable here, not the secret itself")
    return name


def is_name(name: str) -> bool:
    """Whether it is safe in the name of an index."""
    return bool(regex.fullmatch(r"[a-z0-9][a-z0-9_-]{0,99}", name))


def _check_name(name: str) -> str:
    if not is_name(name):
        raise ValueError(NAME_RULE)
    return name


Pattern = Annotated[str, AfterValidator(_check_pattern)]
WebUrl = Annotated[str, AfterValidator(check_web_url)]
Variable = Annotated[str, AfterValidator(_check_variable)]
Name = Annotated[str, AfterValidator(_check_name)]
LocalPath = Annotated[Path, AfterValidator(resolve_path)]

# For a list, as in `Annotated[list[Pattern], OneOrMany]`: one value may be written without brackets.
OneOrMany = BeforeValidator(lambda value: [value] if isinstance(value, str) else value)
# For a choice among words, which may be written in any letter case.
AnyCase = BeforeValidator(lambda value: value.strip().lower() if isinstance(value, str) else value)
