"""What its kind means for one page: which of its text is its own, and what is left of its score."""

from collections.abc import Collection, Container
from typing import NamedTuple

import msgspec

from catalog.content import Block, Content
from catalog.index.page import Kind
from pipelines.publishing.model.kinds.comments import comments_in
from pipelines.publishing.model.template import Split, line_hash

STANDING: dict[Kind, float] = {"listing": 0.5, "talk page": 0.5}
# The version before the newest keeps the first share, and ever older ones come near the second.
PREVIOUS_VERSION, OLDEST_VERSION = 0.6, 0.3


class Parts(NamedTuple):
    own: list[Block]
    comments: list[Block]
    borrowed: list[str]


def part(content: Content, split: Split, borrowed: Collection[int]) -> Parts:
    """`borrowed` are hashes of lines."""
    comments, lines = comments_in(content, split.dropped), set(borrowed)
    if not comments and not lines:
        return Parts(split.kept, [], [])
    parts = Parts([], [], [])
    kept, findable = iter(split.kept), set(split.template_text)
    for n, whole in enumerate(content.blocks):
        if n in split.dropped:
            # Where few pages have comments, their place is mostly the form, and so passes for template.
            if n in comments and whole.text in findable and "/form" not in whole.container:
                parts.comments.append(whole)
            continue
        block = next(kept)
        if n in comments:
            parts.comments.append(block)
        elif lines and line_hash(whole.text) in lines:
            parts.borrowed.append(block.text)
        else:
            parts.own.append(block)
    return parts


def without(parts: Parts, lines: Container[int]) -> Parts:
    """Less the lines with these hashes, which head no others either."""

    def kept(blocks: list[Block]) -> list[Block]:
        return [
            msgspec.structs.replace(block, heading="", anchor="") if line_hash(block.heading) in lines else block
            for block in blocks
            if line_hash(block.text) not in lines
        ]

    return Parts(
        kept(parts.own), kept(parts.comments), [line for line in parts.borrowed if line_hash(line) not in lines]
    )


def standing_of(kind: Kind, newer_versions: int) -> float:
    by_age = OLDEST_VERSION + (PREVIOUS_VERSION - OLDEST_VERSION) / newer_versions**0.5 if newer_versions else 1
    return round(STANDING.get(kind, 1) * by_age, 4)
