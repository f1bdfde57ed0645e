"""Using the widget in a tab."""

import re
from pathlib import Path

MANUAL = Path(__file__).parents[2] / "docs" / "widget.md"


def documented_policy(server_url):
    """The manual's directives, in a policy that allows nothing else but the host's own styles."""
    (directives,) = re.findall(r"^script-src .*", MANUAL.read_text(), re.MULTILINE)
    directives = directives.replace("https://search.example.org", server_url)
    return f"default-src 'none'; style-src 'self'; require-trusted-types-for 'script'; {directives}"


def search(tab, query):
    tab.get_by_role("combobox").fill(query)
    tab.keyboard.press("Enter")


def titles(tab):
    return tab.locator(".hit-title a")
