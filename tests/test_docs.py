import re
import runpy
from pathlib import Path

import pytest

from sites.config import parse_config

CHECKOUT = Path(__file__).parent.parent
PAGES = [CHECKOUT / "README.md", *sorted((CHECKOUT / "docs").glob("*.md"))]


def test_every_setting_and_command_is_in_the_reference():
    for path, text in runpy.run_path(CHECKOUT / "scripts/reference.py")["pages"]().items():
        assert path.read_text(encoding="utf-8") == text, "Run: python scripts/reference.py"


def test_every_environment_variable_is_documented():
    docs = "".join(page.read_text(encoding="utf-8") for page in PAGES)
    packages = ("siteseek", "webui", "crawlers", "pipelines", "catalog", "sites")
    code = "".join(path.read_text(encoding="utf-8") for name in packages for path in (CHECKOUT / name).rglob("*.py"))
    assert {name for name in re.findall(r'"(SITESEEK_\w+)"', code) if name not in docs} == set()


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text(encoding="utf-8")
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`]*`", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.parametrize("name", ["configuration.md", "crawling.md", "fields.md"])
def test_example_configurations_are_valid(name):
    examples = re.findall(r"```toml\n(.*?)```", (CHECKOUT / "docs" / name).read_text(encoding="utf-8"), re.DOTALL)
    assert examples and all(parse_config(example, CHECKOUT / "siteseek.toml").sites for example in examples)
