"""Finds the comments that readers left below a page.

They follow the page's own text in a container of their own, and two things at least must show what that is: its name,
dated lines, a form, or articles inside the article.
"""

import functools
import re
from collections.abc import Container

from catalog.content import Block, Content
from pipelines.extractors.written_dates import YEAR, find_date
from pipelines.publishing.model.template.places import tag_of

_MAX_BYLINE = 120
# Comments that are not named so are the last thing on their page, but for this many characters.
_MAX_AFTER = 200
_MAX_CANDIDATES = 12

_NAMES = ("comment", "coment", "komment", "koment", "disqus", "replies", "reacties", "responses", "discussion")
_NAME = re.compile(f"(?:{'|'.join(_NAMES)})(?!ary)", re.IGNORECASE)
_AGO = re.compile(r"\b(?:\d+|an?) \w+ ago\b")
_CLOCK = re.compile(r"\d:\d\d")


def comments_in(content: Content, dropped: Container[int]) -> set[int]:
    """Their positions among the page's blocks, with those of the template that stand between them."""
    blocks = content.blocks
    containers = dict.fromkeys([block.container for block in blocks]) if content.type == "html" else {}
    if not _may_hold_comments(" ".join(containers).lower()):  # most pages are spared a look at each container
        return set()
    candidates = {region: is_named for container in containers for region, is_named in _regions(container)}
    found: set[int] = set()
    for region in sorted(candidates, key=len)[:_MAX_CANDIDATES]:
        inside = [n for n, block in enumerate(blocks) if f"{block.container}/".startswith(f"{region}/")]
        if inside[0] not in found and _are_comments(content, dropped, inside, region, candidates[region]):
            found.update(inside)
    return found


def _may_hold_comments(paths: str) -> bool:
    return any(sign in paths for sign in (*_NAMES, "/form", "/article"))


@functools.lru_cache(maxsize=8192)
def _regions(container: str) -> list[tuple[str, bool]]:
    """The containers on this path that could hold comments, and whether each is named so."""
    if not _may_hold_comments(container.lower()):
        return []
    steps = container.split("/")
    tags = list(map(tag_of, steps))
    depths = {n for n, step in enumerate(steps) if _NAME.search(step)}
    if "form" in tags:
        depths.update(range(max(0, tags.index("form") - 2), tags.index("form")))
    if tags.count("article") > 1:
        depths.add(tags.index("article") + 1)
    return [("/".join(steps[: n + 1]), _NAME.search(steps[n]) is not None) for n in sorted(depths)]


def _are_comments(content: Content, dropped: Container[int], inside: list[int], region: str, is_named: bool) -> bool:
    blocks = content.blocks

    def plain(positions: range) -> int:
        own = (blocks[n] for n in positions if n not in dropped and blocks[n].kind[0] != "h")
        return sum(len(block.text) - block.linked for block in own if not _is_dated(block, content.language))

    if any(blocks[n].kind == "h1" for n in inside):
        return False
    dated = [blocks[n] for n in inside if _is_dated(blocks[n], content.language)]
    if is_named:
        shows = bool(dated) or any("/form" in blocks[n].container[len(region) :] for n in inside)
    else:  # a list of events or of releases has dates too, but seldom the minute
        shows = any(_CLOCK.search(block.text) for block in dated)
        shows = shows and plain(range(inside[-1] + 1, len(blocks))) <= _MAX_AFTER
    return shows and plain(range(inside[0])) > (0 if is_named else _MAX_AFTER)


def _is_dated(block: Block, language: str) -> bool:
    text = block.text
    if len(text) > _MAX_BYLINE or block.kind == "code":
        return False
    return bool(_AGO.search(text) or (YEAR.search(text) and find_date(text, language)))
