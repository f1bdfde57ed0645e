"""Markdown, read as it is rendered."""

import re

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock

from catalog.content import Content
from pipelines.extractors.base import Source
from pipelines.extractors.blocks import Outline
from pipelines.extractors.text.markup import add_html
from pipelines.extractors.text.plain import decode
from sites.site import Site

MAX_LEVEL = 40  # a quote is one level, and a list two

# In HTML, one of these that is never closed hides all that follows. In Markdown it is a word: "the <title> tag".
_SWALLOWING = ("title", "textarea", "style", "script", "template", "select", "noscript", "iframe", "object", "video")
_FRONT_MATTER = re.compile(r"\s*(---|\+\+\+) *\n([\w-]+ *[:=].*?)\n(?:\1|\.\.\.) *(?:\n|\Z)", re.S)
_FIELD = re.compile(r"^([\w-]+) *[:=] *[>|]?-?(.*(?:\n[ -].*)*)", re.M)


def _flat_line(state: StateBlock, line: int, _end: int, _silent: bool) -> bool:
    """What is nested deeper is read line by line. At its own limit, the parser would drop the rest of the file."""
    if state.level < MAX_LEVEL:
        return False
    token = state.push("inline", "", 0)
    token.content = state.src[state.bMarks[line] + state.tShift[line] : state.eMarks[line]].lstrip("> \t") + " "
    token.children, state.line = [], line + 1
    return True


_RENDERER = MarkdownIt("commonmark", {"maxNesting": MAX_LEVEL + 3}).enable(["table", "strikethrough"])
_RENDERER.block.ruler.before("table", "flat_line", _flat_line)


def _render(text: str) -> bytes:
    markup: str = _RENDERER.render(text)
    small = markup.lower()
    if unclosed := [tag for tag in _SWALLOWING if f"<{tag}" in small and f"</{tag}" not in small]:
        markup = re.sub(rf"<(?=(?:{'|'.join(unclosed)})[\s>])", "&lt;", markup, flags=re.I)
    return markup.encode()


def extract_md(source: Source, site: Site) -> Content:
    text = re.sub(r"\r\n?", "\n", decode(source))
    fields = {}
    if front_matter := _FRONT_MATTER.match(text):
        fields = {key.lower(): value.strip().strip("\"'") for key, value in _FIELD.findall(front_matter[2])}
        text = text[front_matter.end() :]
    outline = Outline()
    add_html(Source(source.url, _render(text), "text/html; charset=utf-8"), site, outline)
    content = outline.content("md")
    content.title = fields.get("title", "")
    content.description = fields.get("description", "")
    keywords = re.split(r"[][,\"']|(?:^|\n) *- ", fields.get("keywords") or fields.get("tags", ""))
    content.keywords = ", ".join(filter(None, map(str.strip, keywords)))
    content.language = fields.get("lang") or fields.get("language", "")
    content.date = fields.get("date", "")
    return content
