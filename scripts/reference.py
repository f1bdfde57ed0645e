"""Write docs/configuration.md and docs/commands.md from the code: python scripts/reference.py"""

import typing
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import tomlkit
import typer.main
from pydantic import BaseModel
from pydantic.fields import FieldInfo

from sites.config import Config
from sites.site import Site
from siteseek.cli import build

DOCS = Path(__file__).resolve().parent.parent / "docs"
MADE = "<!-- Made by scripts/reference.py. Edit that, or the descriptions in the code. -->"

CONFIGURATION = """# Configuration

The file is `--config`, else `SITESEEK_CONFIG`, else `./siteseek.toml`. Only a site's `start` is required:

```toml
[sites.docs]
start = ["https://example.org/docs/"]
deny = ['/archive/', '\\?print=']
```

- Write regular expressions and Windows paths in 'single quotes', so that backslashes stay. In double quotes,
  `\\b`, `\\f`, `\\t`, `\\n` and `\\r` are control characters, and are refused. `login`, `include_between` and
  `exclude_between` may hold the last three.
- A relative path starts at the file's folder.
- The file holds no secret. A key names the environment variable that does.
- `siteseek check` validates the file and tries each site.
"""

ENVIRONMENT = """
## Environment

| variable | meaning |
|---|---|
| `SITESEEK_CONFIG` | The configuration file. |
| `SITESEEK_CACHE` | Where the local engine's software and the ranking model are installed. |
| `HF_ENDPOINT` | A mirror of huggingface.co, for the download of that model. |
| `SITESEEK_CHROMIUM` | The browser for pages that need JavaScript. |
| `SITESEEK_TOKEN_SECRET` | The secret with which a host site signs its members' tokens. |
| `SITESEEK_IMPORT_TOKEN` | The token that `export --to` sends and the receiving server expects. |
| `SITESEEK_WEBHOOK` | The URL to call when a run is held or fails, unless `webhook_env` names another variable. |
| `SITESEEK_LOG_LEVEL` | How much `siteseek crawl` logs: `WARNING`, `INFO` or `DEBUG`. |
| `http_proxy`, `https_proxy`, `no_proxy` | A proxy for the crawler. |
"""

COMMANDS = """# Commands

Every command takes `--config FILE`. Those that report take `--json`, which prints one JSON value on standard output.
Progress and logs go to standard error. In a checkout the command is `.venv/bin/siteseek`.

| exit status | meaning |
|---|---|
| 0 | Done. |
| 1 | The work failed, or the guard held it back. |
| 2 | Wrong usage or configuration. |
"""


def table_in(annotation: Any, suffix: str = "") -> tuple[type[BaseModel], str] | None:
    """The table that a field holds, and what follows the field's name in that table's header."""
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return annotation, suffix
    suffix += ".NAME" if typing.get_origin(annotation) is dict else ""
    return next(filter(None, (table_in(inner, suffix) for inner in typing.get_args(annotation))), None)


def default_of(field: FieldInfo) -> str:
    if field.is_required():
        return "required"
    if field.default_factory or field.default in (None, [], {}, ""):
        return ""
    return f"`{tomlkit.item(field.default).as_string()}`"


def cell(text: str) -> str:
    return " ".join(text.split()).replace("|", "\\|").replace("*", "\\*").replace("<", "&lt;")


def settings(model: type[BaseModel], header: str) -> Iterator[str]:
    yield f"\n## `[{header}]`" if header else "\n## Top level"
    topics = reversed(model.__bases__) if model is Site else [model]
    for topic in topics:
        if model is Site:
            yield f"\n### {topic.__name__.removesuffix('Settings')}"
        yield "\n| key | default | meaning |\n|---|---|---|"
        for name, field in topic.model_fields.items():
            assert field.description, f"{header}.{name} has no description"
            yield f"| `{name}` | {default_of(field)} | {cell(field.description)} |"
    for name, field in model.model_fields.items():
        if inner := table_in(field.annotation):
            yield from settings(inner[0], f"{header}.{name}{inner[1]}".lstrip("."))


def commands(group: Any, prefix: str) -> Iterator[str]:
    for name, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from commands(command, f"{prefix} {name}")
            continue
        assert command.help, f"{name} has no help"
        usage, rows = [prefix, name], []
        for parameter in (each for each in command.params if not getattr(each, "hidden", False)):
            assert parameter.help, f"{name}: {parameter.name} has no help"
            if parameter.param_type_name == "argument":
                label = parameter.name.upper().rstrip("_") + ("..." if parameter.nargs == -1 else "")
                usage.append(label if parameter.required else f"[{label}]")
            else:
                label = parameter.opts[0]
            if label == "--json":
                usage.append("[--json]")
            elif label != "--config":
                rows.append(f"| `{label}` | {cell(parameter.help)} |")
        yield f"\n## `{' '.join(usage)}`\n\n{' '.join(command.help.split())}"
        if rows:
            yield "\n".join(["\n| argument | meaning |\n|---|---|", *rows])


def pages() -> dict[Path, str]:
    configuration = [MADE, CONFIGURATION.rstrip(), *settings(Config, ""), ENVIRONMENT]
    command_line = [MADE, COMMANDS.rstrip(), *commands(typer.main.get_command(build()), "siteseek"), ""]
    return {DOCS / "configuration.md": "\n".join(configuration), DOCS / "commands.md": "\n".join(command_line)}


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8")
