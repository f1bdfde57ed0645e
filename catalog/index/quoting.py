"""What may be shown of a page that limits it with nosnippet, max-snippet or data-nosnippet. All of it is searched."""

from collections.abc import Mapping
from typing import Any

import msgspec

from catalog.index.page import Page

# The fields of a document that results quote. Of a page with limits, `quotable` holds what is shown in their place.
QUOTED = ("text", "description", "headings", "template_text", "places")


def quotable_part(page: Page, max_snippet: int | None) -> Page | None:
    """The page without the text that must not be shown, or None if it may be quoted freely."""
    content, masked = page.content, page.content.masked
    if max_snippet == 0:
        nothing = msgspec.structs.replace(content, blocks=[], description="")
        return msgspec.structs.replace(page, content=nothing, template_text=[])
    texts = (text for block in content.blocks for text in (block.text, block.heading))
    if max_snippet is None and (not masked or masked.keys().isdisjoint([*texts, *page.template_text])):
        return None
    blocks = [
        msgspec.structs.replace(block, text=text, heading=masked.get(block.heading, block.heading))
        for block in content.blocks
        if (text := masked.get(block.text, block.text))
    ]
    template_text = [text for line in page.template_text if (text := masked.get(line, line))]
    content = msgspec.structs.replace(content, blocks=blocks)
    return msgspec.structs.replace(page, content=content, template_text=template_text)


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
