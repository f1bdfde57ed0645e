"""Which lines of text repeat across the sampled pages. A line is known by its hash, within one process."""

import re
from collections import Counter, defaultdict

from pipelines.publishing.model.template.sample import Edition, Sketch

# Nothing recurs on fewer pages than this.
RECURRING = 3
NEARLY_ALL = 0.8
# On fewer pages than this, a line that the front page lacks may be a paragraph which a few related pages share.
MANY_PAGES = 15

_TITLE_PARTS = re.compile(r" [-|–—·»:]+ ")


def title_hashes(title: str) -> list[int]:
    """The ways in which other pages may name a page: by its title, or that without the site's name."""
    return [hash(name) for name in (title, *_TITLE_PARTS.split(title, 3))]


class Lines:
    def __init__(self, pages: list[Sketch], titles: set[int]) -> None:
        self.titles = titles
        self.pages_with: Counter[int] = Counter()
        # The key of the page on which a line stays findable: the first that has it.
        self.homes: dict[int, str] = {}
        editions = defaultdict(list)
        for page in reversed(pages):
            homes = dict.fromkeys(page.hashes, page.key)
            self.homes.update(homes)
            self.pages_with.update(homes.keys())
            editions[page.edition].append(page)
        self._fixed = {edition: self._fixed_lines(its_pages) for edition, its_pages in editions.items()}
        self._fixed_everywhere = self._fixed_lines(pages[::-1])

    def fixed(self, edition: Edition) -> set[int]:
        """The lines that nearly every page of a host and language has."""
        return self._fixed.get(edition) or self._fixed_everywhere

    def _fixed_lines(self, pages: list[Sketch]) -> set[int]:
        """The front page comes last in `pages`."""
        needed = max(RECURRING, NEARLY_ALL * len(pages))
        # Such a line is on at least one of any fifth of the pages.
        witnesses = pages[-1:] if len(pages) < MANY_PAGES else pages[-len(pages) // 5 - 1 :]
        candidates = {line for page in witnesses for line in page.hashes if self.pages_with[line] >= needed}
        counts = Counter(line for page in pages for line in candidates.intersection(page.hashes))
        return {line for line, count in counts.items() if count >= needed}
