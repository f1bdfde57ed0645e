"""Parts one page into its own text and the site's template."""

import functools
from collections import defaultdict
from collections.abc import Collection, Container
from dataclasses import dataclass
from typing import NamedTuple

import msgspec

from catalog.content import Block, Content
from pipelines.publishing.model.keeping.tables import Table
from pipelines.publishing.model.template.controls import Controls, forms_in
from pipelines.publishing.model.template.lines import NEARLY_ALL, RECURRING, Lines
from pipelines.publishing.model.template.places import Place, Places
from pipelines.publishing.model.template.sample import edition_of, line_hash

# A line of this many plain characters that other pages lack is the page's own, wherever it stands.
_SENTENCE = 80
# A list of this many lines that other pages lack can be what a page is about.
_LIST = 5
_NO_PATH = "/"  # none starts so

# Mostly lines of the template are hashed here, and they come again on every page.
_hash = functools.lru_cache(4096)(line_hash)


class Dropped(NamedTuple):
    positions: set[int]
    findable: list[str]


@dataclass(frozen=True, slots=True)
class Split:
    kept: list[Block]
    dropped: Collection[int]  # positions in Content.blocks
    template_text: list[str]  # dropped lines that stay findable on this page


class Layout(msgspec.Struct):
    """What the sample taught. It does not grow with the site."""

    lines: Lines
    marks: dict[str, int]
    template_places: dict[Place, bool]
    controls: Controls


class Template:
    def __init__(self, layout: Layout, titles: Container[int], known: Table[Dropped] | None = None) -> None:
        """`known` is room for what it has found, by key, for a caller whose pages do not change."""
        self.layout, self.titles, self._known = layout, titles, known
        self._lines = layout.lines
        self._places = Places(layout.marks)
        self._template_places = layout.template_places
        self._ways_in = {place[:depth] for place in layout.template_places for depth in range(len(place))}
        self._template_place = functools.lru_cache(maxsize=1 << 14)(self._find_template_place)

    def split(self, key: str, url: str, content: Content) -> Split:
        blocks = content.blocks
        if content.type != "html":
            return Split(blocks, frozenset(), [])
        if not (found := self._known and self._known.get(key)):
            found = self._dropped(key, url, content)
            if self._known:
                self._known[key] = found
        dropped, findable = found
        kept = [block for n, block in enumerate(blocks) if n not in dropped]
        return Split(self.layout.controls.without_endings(kept, content), dropped, findable)

    def _dropped(self, key: str, url: str, content: Content) -> Dropped:
        dropped = self._in_template_places(blocks := content.blocks)
        dropped |= self.layout.controls.links_in(blocks, dropped, self._places)
        dropped |= forms_in(blocks, dropped, self._repeats)
        fixed = self._lines.fixed(edition_of(url, content))
        dropped |= self._fixed_ends(blocks, dropped, fixed)
        if len(dropped) == len(blocks):
            # A page never loses everything: it keeps the lines that the fewest other pages have.
            repeated = {n for n in dropped if self._repeats(blocks[n])}
            common = {n for n in dropped if _hash(blocks[n].text) in fixed}
            dropped = next(lines for lines in (repeated, common, set()) if len(lines) < len(blocks) or not lines)
        findable = dict.fromkeys(blocks[n].text for n in sorted(dropped) if self._is_at_home(blocks[n], key))
        return Dropped(dropped, list(findable))

    def _find_template_place(self, container: str) -> tuple[Place, str]:
        """The template place that holds a container, or (), and the start of its path that settled this."""
        place: Place = ()
        for depth, step in enumerate(steps := container.split("/"), 1):
            place += (self._places.name_step(step),)
            is_template = place in self._template_places
            if is_template or place not in self._ways_in:
                return (place if is_template else ()), "/".join(steps[:depth]) + "/"
        return (), _NO_PATH

    def _in_template_places(self, blocks: list[Block]) -> set[int]:
        by_place: dict[Place, list[int]] = defaultdict(list)
        container, deciding, positions = "", _NO_PATH, by_place[()]
        for n, block in enumerate(blocks):
            if block.container != container and not (container := block.container).startswith(deciding):
                place, deciding = self._template_place(container)
                positions = by_place[place]
            positions.append(n)
        kept_chars = sum([len(blocks[n].text) for n in by_place.pop(())])
        return {
            n
            for place, positions in by_place.items()
            if not self._holds_content([blocks[n] for n in positions], self._template_places[place], kept_chars)
            for n in positions
            if not self._is_own(blocks[n])
        }

    def _holds_content(self, blocks: list[Block], is_steady: bool, kept_chars: int) -> bool:
        """Whether this page has something of its own, such as its index, where other pages have their template."""
        chars = sum([len(block.text) for block in blocks])
        outweighs_the_page = len(blocks) >= _LIST and chars > 2 * kept_chars
        if not is_steady and not outweighs_the_page:
            return False
        return sum([len(block.text) for block in blocks if not self._repeats(block)]) >= NEARLY_ALL * chars

    def _is_own(self, block: Block) -> bool:
        plain = len(block.text) - block.linked
        return (plain >= _SENTENCE or (block.kind == "h1" and plain > 0)) and not self._repeats(block)

    def _repeats(self, block: Block) -> bool:
        return self._lines.pages_with.get(_hash(block.text), 0) >= RECURRING

    @staticmethod
    def _fixed_ends(blocks: list[Block], dropped: set[int], fixed: set[int]) -> set[int]:
        """A template without containers shows as lines that nearly all pages have, before and after their text."""
        ends = set()
        for positions in (range(len(blocks)), reversed(range(len(blocks)))):
            for n in positions:
                if n not in dropped:
                    if _hash(blocks[n].text) not in fixed:
                        break
                    ends.add(n)
        return ends

    def _is_at_home(self, block: Block, key: str) -> bool:
        """A line that the sample lacks is findable wherever it stands, unless it only names another page."""
        line = _hash(block.text)
        pages = self._lines.pages_with.get(line, 0)
        if pages < RECURRING and 2 * block.linked >= len(block.text):
            return False
        return (pages < 2 or self._lines.homes[line] == key) and line not in self.titles
