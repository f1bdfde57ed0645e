"""Learns a site's template (menus, footers, notices, sidebars) and parts it from each page's own text.

A sample of the pages shows which lines repeat (lines.py). The containers of those pages are named so that the same
place has the same name on every page (places.py), and each place is judged by what it holds (judge.py).
What is left amid the text is known by its shape (controls.py).
"""

from collections.abc import Container

from catalog.content import Content
from pipelines.publishing.model.template.controls import Controls
from pipelines.publishing.model.template.judge import template_places
from pipelines.publishing.model.template.lines import Lines, title_hashes
from pipelines.publishing.model.template.measures import tally_page
from pipelines.publishing.model.template.places import Places, recurring_marks
from pipelines.publishing.model.template.sample import Sample, line_hash
from pipelines.publishing.model.template.split import Layout, Split, Template

__all__ = ["Layout", "Split", "Template", "TemplateLearner", "line_hash", "titles_of"]


def titles_of(content: Content) -> list[int]:
    """The hashes of the lines by which other pages may name this one."""
    return sorted(title_hashes(content.title)) if content.type == "html" and content.blocks else []


class TemplateLearner:
    """What it learns depends on the set of pages that it observes, never on their order."""

    def __init__(self) -> None:
        self._sample = Sample()

    def observe(self, key: str, url: str, content: Content) -> None:
        if content.type == "html" and content.blocks:
            self._sample.offer(key, url, content)

    def layout(self, titles: Container[int]) -> Layout:
        """`titles` are those of all pages, from `titles_of`."""
        pages = self._sample.pages()
        lines, marks = Lines.of(pages), recurring_marks(pages)
        places = Places(marks)
        tallies = [tally_page(page, lines, titles, places) for page in pages]
        framing = template_places(tallies)
        return Layout(lines.shared(), marks, framing, Controls.of(pages, lines.pages_with, places, framing))
