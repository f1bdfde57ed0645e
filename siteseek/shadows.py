"""Other projects use some of our packages' names. This imports none of ours, so it works when they do not."""

import importlib.util
import re
from importlib.metadata import distributions
from pathlib import Path

PACKAGES = ("webui", "crawlers", "pipelines", "catalog", "es_mappings", "sites")
HOME = Path(__file__).parents[1]


def shadows() -> str:
    """What stands in the place of our packages, and the next step. Nothing if all are our own."""
    found = [*_found_first(), *_written_over()]
    step = "Give Siteseek an environment of its own, with pipx or uv, and take other folders out of PYTHONPATH."
    return " ".join([*found, step]) if found else ""


def _found_first() -> list[str]:
    specs = filter(None, map(importlib.util.find_spec, PACKAGES))
    return [
        f'{spec.origin} is imported in place of Siteseek\'s package "{spec.name}".'
        for spec in specs
        if spec.origin and Path(spec.origin).parent.resolve() != (HOME / spec.name).resolve()
    ]


def _written_over() -> list[str]:
    """pip lets two projects write into one folder, and says nothing."""
    ours = re.compile(rf"^({'|'.join(PACKAGES)})/", re.MULTILINE)
    return [
        f'The installed project "{other.name}" has put its files into {HOME / name}, which is Siteseek\'s.'
        for other in distributions(path=[str(HOME)])
        if other.name != "siteseek"
        for name in sorted(set(ours.findall(other.read_text("RECORD") or "")))
    ]
