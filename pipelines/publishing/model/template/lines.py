"""Which lines of text repeat across the sampled pages. A line is known by its hash."""

import re
from collections import Counter, defaultdict

import msgspec

from pipelines.publishing.model.template.sample import Edition, Sketch, line_hash

# Nothing recurs on fewer pages than this.
RECURRING = 3
NEARLY_ALL = 0.8
# On fewer pages than this, a line that the front page lacks may be a paragraph which a few related pages share.
MANY_PAGES = 15

_TITLE_PARTS = re.compile(r" [-|–—·»:]+ ")


def title_parts(title: str) -> list[str]:
    return _TITLE_PARTS.split(title, 3)


def title_hashes(title: str) -> list[int]:
    """The ways in which other pages may name a page: by its title, or that without the site's name."""
    return [line_hash(name) for name in {title, *title_parts(title)}]


class Lines(msgspec.Struct):
    pages_with: dict[int, int]
    homes: dict[int, str]  # the key of the page on which a line stays findable: the first that has it
    fixed_in: dict[Edition, set[int]]
    fixed_everywhere: set[int]

    @classmethod
    def of(cls, pages: list[Sketch]) -> "Lines":
        pages_with: Counter[int] = Counter()
        homes: dict[int, str] = {}
        editions = defaultdict(list)
        for page in reversed(pages):
            its_lines = dict.fromkeys(page.hashes, page.key)
            homes.update(its_lines)
            pages_with.update(its_lines.keys())
            editions[page.edition].append(page)
        fixed = {edition: _fixed_lines(its_pages, pages_with) for edition, its_pages in editions.items()}
        return cls(pages_with, homes, fixed, _fixed_lines(pages[::-1], pages_with))

    def shared(self) -> "Lines":
        """Without the lines of a single page, which are most, and tell no more than lines that the sample lacks."""
        pages_with = {line: count for line, count in self.pages_with.items() if count > 1}
        return Lines(pages_with, {line: self.homes[line] for line in pages_with}, self.fixed_in, self.fixed_everywhere)

    def fixed(self, edition: Edition) -> set[int]:
        """The lines that nearly every page of a host and language has."""
        return self.fixed_in.get(edition) or self.fixed_everywhere


def _fixed_lines(pages: list[Sketch], pages_with: Counter[int]) -> set[int]:
    """The front page comes last in `pages`."""
    needed = max(RECURRING, NEARLY_ALL * len(pages))
    # Such a line is on at least one of any fifth of the pages.
    witnesses = pages[-1:] if len(pages) < MANY_PAGES else pages[-len(pages) // 5 - 1 :]
    candidates = {line for page in witnesses for line in page.hashes if pages_with[line] >= needed}
    counts = Counter(line for page in pages for line in candidates.intersection(page.hashes))
    return {line for line, count in counts.items() if count >= needed}
