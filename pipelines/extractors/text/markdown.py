"""Markdown, read as it is rendered."""

import re

from markdown_it import MarkdownIt

from catalog.content import Content
from pipelines.extractors.base import Source
from pipelines.extractors.blocks import Outline
from pipelines.extractors.text.markup import add_html
from pipelines.extractors.text.plain import decode
from sites.site import Site

_RENDERER = MarkdownIt("commonmark", {"maxNesting": 40}).enable(["table", "strikethrough"])
_FRONT_MATTER = re.compile(r"\s*(---|\+\+\+) *\n([\w-]+ *[:=].*?)\n(?:\1|\.\.\.) *(?:\n|\Z)", re.S)
_FIELD = re.compile(r"^([\w-]+) *[:=] *[>|]?-?(.*(?:\n[ -].*)*)", re.M)


def extract_md(source: Source, site: Site) -> Content:
    text = re.sub(r"\r\n?", "\n", decode(source))
    fields = {}
    if front_matter := _FRONT_MATTER.match(text):
        fields = {key.lower(): value.strip().strip("\"'") for key, value in _FIELD.findall(front_matter[2])}
        text = text[front_matter.end() :]
    outline = Outline()
    add_html(Source(source.url, _RENDERER.render(text).encode(), "text/html; charset=utf-8"), site, outline)
    content = outline.content("md")
    content.title = fields.get("title", "")
    content.description = fields.get("description", "")
    keywords = re.split(r"[][,\"']|(?:^|\n) *- ", fields.get("keywords") or fields.get("tags", ""))
    content.keywords = ", ".join(filter(None, map(str.strip, keywords)))
    content.language = fields.get("lang") or fields.get("language", "")
    content.date = fields.get("date", "")
    return content
