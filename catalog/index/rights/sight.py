"""What one visitor sees of a generation. Visitors who see the same pages have equal sights, whatever their roles."""

from collections.abc import Hashable, Iterator
from typing import Self

import msgspec

from catalog.index.rights.lending import Borrowers
from catalog.index.withheld import Query, terms
from sites.audience import Audience

RESTRICTED: Query = {"exists": {"field": "audience"}}
MAX_PARTS, LARGE_PART = 8, 50  # audiences that are read on their own, and the pages that make that worth it


class Sight(msgspec.Struct, frozen=True, kw_only=True):
    audiences: dict[Audience, int] | None = None  # the visitor's, each with its pages. None for the owner
    with_open_pages: bool = True
    shut: dict[Audience, list[str]] = {}  # keys of the pages that newer rules have taken from the visitor
    borrowers: Borrowers | None = None
    typed: str = ""  # the words of a query, by which such a page may be found all the same
    unseen: int = 0  # pages

    @property
    def is_whole(self) -> bool:
        return self.with_open_pages and not self.unseen and not self.borrowers

    @property
    def stamp(self) -> Hashable:
        """Within one revision, under one set of rules."""
        audiences = None if self.audiences is None else tuple(self.audiences)
        return audiences, self.with_open_pages, tuple(self.shut), self.borrowers and self.typed

    def queries(self) -> list[Query]:
        """Each page that is not seen matches one. So does a page of an audience that a revision is just adding."""
        if self.audiences is None:
            return []
        others = RESTRICTED if self.with_open_pages else {"match_all": {}}
        if self.audiences:
            others = {"bool": {"filter": others, "must_not": terms("audience", self.audiences)}}
        shut = terms("_id", (key for keys in self.shut.values() for key in keys))
        return [others, *shut, *(self.borrowers.barred(self.typed) if self.borrowers else ())]

    def parts(self) -> Iterator[Self]:
        """Sights that add up to this one, and that other visitors are likelier to share: a large audience is one."""
        if not (pages := self.audiences):
            yield self
            return
        by_size = sorted(pages, key=lambda audience: (-pages[audience], audience))
        large = [audience for audience in by_size[:MAX_PARTS] if pages[audience] >= LARGE_PART]
        yield msgspec.structs.replace(self, audiences={})
        for part in filter(None, [*([audience] for audience in large), sorted(by_size[len(large) :])]):
            yield msgspec.structs.replace(self, audiences={each: pages[each] for each in part}, with_open_pages=False)
