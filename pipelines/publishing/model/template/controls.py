"""Template that stands amid a page's own text: "Jump to navigation", a form for comments, "[edit]" after a heading."""

import functools
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Container

import msgspec

from catalog.content import Block, Content
from pipelines.publishing.model.template.lines import NEARLY_ALL, RECURRING
from pipelines.publishing.model.template.places import Place, Places
from pipelines.publishing.model.template.sample import Sketch, line_hash, link_at_the_end

MAX_CONTROL = 60  # characters
# A link is a control if it stands in the same place on this many of the sampled pages, and on this share of them.
_MIN_PAGES, _MIN_SHARE = 8, 0.25
# A form's heading and notes stand beside it, in this many lines at most.
_BESIDE_A_FORM = 3

_FORM = re.compile(r"(?:^|.*?/)form(?![\w-])[^/]*")


class Controls(msgspec.Struct):
    links: dict[int, list[Place]]  # by the hash of a line, the places where it is one
    endings: list[str]  # of headings

    @classmethod
    def of(
        cls, pages: list[Sketch], pages_with: dict[int, int], places: Places, template: Container[Place]
    ) -> "Controls":
        """`template` are the places that are dropped anyway."""
        needed = max(_MIN_PAGES, _MIN_SHARE * len(pages))
        sightings: Counter[tuple[int, Place]] = Counter()
        pages_with_ending: Counter[str] = Counter()
        headings = defaultdict(set)
        for page in pages:
            common = (n for n, line in enumerate(page.hashes) if pages_with[line] >= needed)
            links = (n for n in common if is_short_link(page.lengths[n], page.linked[n]))
            sightings.update({(page.hashes[n], places.of(page.containers[n])) for n in links})
            pages_with_ending.update(set(page.endings.values()))
            for n, ending in page.endings.items():
                headings[ending].add(page.hashes[n])
        controls = defaultdict(list)
        for line, place in sorted(sighting for sighting, count in sightings.items() if count >= needed):
            if not any(place[: depth + 1] in template for depth in range(len(place))):
                controls[line].append(place)
        endings = [
            ending
            for ending, count in pages_with_ending.items()
            if count >= RECURRING and (ending.endswith("]") or min(count, len(headings[ending])) >= needed)
        ]
        return cls(dict(controls), sorted(endings))

    def without_endings(self, blocks: list[Block], content: Content) -> list[Block]:
        """A heading with a masked part is known by its text, and so stays as it is."""
        shorter = {
            block.text: block.text.removesuffix(ending).rstrip()
            for block in (blocks if self.endings else ())
            if block.linked and (ending := link_at_the_end(block)) in self.endings and block.text not in content.masked
        }
        return [_renamed(block, shorter) for block in blocks] if shorter else blocks

    def links_in(self, blocks: list[Block], dropped: Container[int], places: Places) -> set[int]:
        return {
            n
            for n, block in enumerate(blocks if self.links else ())
            if block.linked
            and n not in dropped
            and is_short_link(len(block.text), block.linked)
            and (where := self.links.get(line_hash(block.text)))
            and places.of(block.container) in where
        }


def is_short_link(length: int, linked: int) -> bool:
    return length <= min(MAX_CONTROL, 2 * linked)


def forms_in(blocks: list[Block], dropped: Container[int], repeats: Callable[[Block], bool]) -> set[int]:
    """The lines of each form that other pages have too. Some sites put their whole pages in a form."""
    forms = defaultdict(list)
    for n, block in enumerate(blocks):
        if "form" in block.container and n not in dropped and (form := _form_of(block.container)):
            forms[form].append(n)
    found: set[int] = set()
    for form, inside in forms.items():
        repeated = [n for n in inside if repeats(blocks[n])]
        if any(blocks[n].kind == "h1" for n in inside) or _length(blocks, repeated) < NEARLY_ALL * _length(
            blocks, inside
        ):
            continue
        found.update(repeated)
        around, first = form.rpartition("/")[0], inside[0]
        before = range(max(0, first - _BESIDE_A_FORM - 1), first)
        beside = [n for n in before if blocks[n].container.startswith(around)]
        if len(beside) < len(before) and all(repeats(blocks[n]) for n in beside):
            found.update(beside)
    return found


@functools.lru_cache(maxsize=4096)
def _form_of(container: str) -> str:
    return found[0] if (found := _FORM.match(container)) else ""


def _length(blocks: list[Block], positions: list[int]) -> int:
    return sum(len(blocks[n].text) for n in positions)


def _renamed(block: Block, shorter: dict[str, str]) -> Block:
    if block.text in shorter:
        return msgspec.structs.replace(block, text=shorter[block.text], heading=shorter[block.text], linked=0)
    return msgspec.structs.replace(block, heading=shorter[block.heading]) if block.heading in shorter else block
