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
from pipelines.publishing.model.template.sample import Sample, Sketch, line_hash
from pipelines.publishing.model.template.split import Layout, Split, Template

__all__ = ["Layout", "Sample", "Split", "Template", "learn_layout", "line_hash", "titles_of"]


def titles_of(content: Content) -> list[int]:
    """The hashes of the lines by which other pages may name this one. A file or an empty page has none."""
    return sorted(title_hashes(content.title)) if content.type == "html" and content.blocks else []


def learn_layout(pages: list[Sketch], titles: Container[int]) -> Layout:
    """`pages` are a sample of those that have `titles_of`, and `titles` are those of them all."""
    lines, marks = Lines.of(pages), recurring_marks(pages)
    places = Places(marks)
    tallies = [tally_page(page, lines, titles, places) for page in pages]
    framing = template_places(tallies)
    return Layout(lines.shared(), marks, framing, Controls.of(pages, lines.pages_with, places, framing))
