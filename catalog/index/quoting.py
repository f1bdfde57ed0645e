"""What may be shown of a page that limits it with nosnippet, max-snippet or data-nosnippet. All of it is searched."""

from collections.abc import Mapping
from typing import Any

import msgspec

from catalog.content import Block
from catalog.index.page import Page

# The fields of a document that results quote. Of a page with limits, `quotable` holds what is shown in their place.
QUOTED = ("text", "comments", "borrowed", "description", "headings", "template_text", "places")


def quotable_part(page: Page, max_snippet: int | None) -> Page | None:
    """The page without the text that must not be shown, or None if it may be quoted freely."""
    content, masked = page.content, page.content.masked
    if max_snippet == 0:
        nothing = msgspec.structs.replace(content, blocks=[], description="")
        return msgspec.structs.replace(page, content=nothing, template_text=[], comments=[], borrowed=[])
    texts = (text for block in (*content.blocks, *page.comments) for text in (block.text, block.heading))
    if max_snippet is None and (not masked or masked.keys().isdisjoint([*texts, *page.template_text, *page.borrowed])):
        return None
    return msgspec.structs.replace(
        page,
        content=msgspec.structs.replace(content, blocks=_shown_blocks(content.blocks, masked)),
        comments=_shown_blocks(page.comments, masked),
        borrowed=_shown_lines(page.borrowed, masked),
        template_text=_shown_lines(page.template_text, masked),
    )


def _shown_blocks(blocks: list[Block], masked: Mapping[str, str]) -> list[Block]:
    return [
        msgspec.structs.replace(block, text=text, heading=masked.get(block.heading, block.heading))
        for block in blocks
        if (text := masked.get(block.text, block.text))
    ]


def _shown_lines(lines: list[str], masked: Mapping[str, str]) -> list[str]:
    return [text for line in lines if (text := masked.get(line, line))]


def as_shown(document: Mapping[str, Any]) -> dict[str, Any]:
    """A document as visitors may read it. Whoever shows one of QUOTED asks for `quotable` too, and calls this."""
    if "quotable" not in document:
        return dict(document)
    shown = {name: value for name, value in document.items() if name not in QUOTED}
    return shown | {"text": ""} | dict(document["quotable"])


def shortened(text: str, most: int | None) -> str:
    """No longer than max-snippet allows, and ending with a whole word where the script has spaces."""
    if most is None or len(text) <= most:
        return text
    space = max(text.rfind(gap, most // 2, most + 1) for gap in " \n")
    return text[: space if space > 0 else most]
