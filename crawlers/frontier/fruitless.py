"""Shapes of URL that yield nothing: no page, and no link to a page that is not found otherwise.

A few URLs of a shape are sampled while the others wait. If none yields anything, the others are skipped, all but a
spot check now and then. The verdict is never final: one page, however late, brings back every URL that was skipped.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from crawlers.frontier.facts import Facts
from crawlers.frontier.visits import Visit
from sites.urls.shapes import mentions

MAX_SHAPES = 50_000  # later ones are not learned
MAX_PROVEN = 500_000
MAX_LEADS = 20  # links that all samples share are the site's template, and a template has few new pages
MAX_SKIPPED = 200_000  # that can be brought back in this crawl. The next one fetches the rest
SPOT_CHECK = 25  # one URL in so many, and another at each crawl
LIST = 3  # links that no other sample has


@dataclass(slots=True)
class _Shape:
    needed: int = 0  # witnesses: the pages whose links were sampled
    witnesses: set[str] = field(default_factory=set)
    under_way: dict[str, str] = field(default_factory=dict)  # from a key to its witness
    waiting: list[Visit] = field(default_factory=list)
    skipped: list[Visit] = field(default_factory=list)
    common: set[str] | None = None  # the links of every sample
    leads: set[str] = field(default_factory=set)  # the samples' links through which pages were found; "" for itself
    numbers: dict[tuple[str, ...], set[str]] = field(default_factory=dict)  # and the links of a sample with them
    is_announced: bool = False  # some worker of the crew skips it

    @property
    def is_fruitful(self) -> bool:
        return len(self.leads) > MAX_LEADS or not self.leads <= (self.common or set())

    @property
    def is_sampled(self) -> bool:
        return len(self.witnesses) >= self.needed > 0


@dataclass(slots=True)
class Sample:
    shape: str
    needed: int
    witness: str
    numbers: tuple[str, ...] = ()


class FruitlessShapes:
    """`revive` is given each skipped visit that must be made after all."""

    def __init__(self, facts: Facts, sweep: Callable[[], int], revive: Callable[[Visit], None]) -> None:
        self._facts, self._sweep, self._revive = facts, sweep, revive
        self._shapes: dict[str, _Shape] = {}
        self._proven: set[int] = set()  # the hashes of shapes that pages have, which need no more than that
        self._samples: dict[str, Sample] = {}  # by the key of a visit that waits or is under way
        self._skipped = 0
        facts.listen("fruitless", self._answer)
        facts.listen("lead", self._add_lead)

    def admit(self, visit: Visit, sample: Sample) -> bool:
        """Whether the visit's turn is now, if only to be skipped. Otherwise `observe` gives it back later."""
        if not (shape := self._shape(sample.shape)) or shape.is_fruitful:
            return True
        shape.needed = max(shape.needed, sample.needed)
        if shape.is_sampled and (int(visit.key[-8:], 16) + self._sweep()) % SPOT_CHECK:
            self._skip(visit, sample.shape, shape)
            return True
        self._samples[visit.key] = sample
        asked = {*shape.witnesses, *shape.under_way.values()}
        if not shape.is_sampled and len(asked) >= shape.needed and sample.witness not in asked:
            shape.waiting.append(visit)
            return False
        shape.under_way[visit.key] = sample.witness
        return True

    def _skip(self, visit: Visit, name: str, shape: _Shape) -> None:
        visit.skipped_as = visit.shape = name
        if self._skipped < MAX_SKIPPED:
            self._skipped += 1
            shape.skipped.append(visit)
        if not shape.is_announced:
            shape.is_announced = True
            self._facts.share("fruitless", name)

    def observe(self, visit: Visit, followed: Iterable[str], *, is_evidence: bool) -> list[Visit]:
        """The visits whose turn has come. A reply that `is_evidence` says something of its shape, as a 404 does not."""
        if not (sample := self._samples.pop(visit.key, None)):
            return []
        shape = self._shapes[sample.shape]
        del shape.under_way[visit.key]
        if is_evidence:
            links = set(followed)
            shape.common = links if shape.common is None else shape.common & links
            if not shape.is_sampled:
                shape.witnesses.add(sample.witness)
                if self._is_pager(shape, sample, visit, links):
                    self.credit(sample.shape, "")
            self._review(shape)
        if "" in shape.leads and not shape.under_way and len(self._proven) < MAX_PROVEN:
            self._proven.add(hash(sample.shape))
            del self._shapes[sample.shape]
        if shape.is_sampled and shape.under_way and not shape.is_fruitful:
            return []  # the last samples may yet be pages
        waiting, shape.waiting = shape.waiting, []
        return [each for each in waiting if self.admit(each, self._samples.pop(each.key))]

    @staticmethod
    def _is_pager(shape: _Shape, sample: Sample, visit: Visit, links: set[str]) -> bool:
        """Page 2 of two lists has the same number and other links. The next list's may be the only way to a page."""
        if not sample.numbers:
            return False
        earlier = shape.numbers.setdefault(sample.numbers, links)
        return sum(not (mentions(url, visit.via) or mentions(url, visit.url)) for url in links - earlier) >= LIST

    def credit(self, name: str, link: str) -> bool:
        """A page was found through this link of a URL of that shape. True if other workers have URLs to bring back."""
        if not link and name not in self._shapes and len(self._proven) < MAX_PROVEN:
            self._proven.add(hash(name))
        if not (shape := self._shape(name)) or link in shape.leads or "" in shape.leads or len(shape.leads) > MAX_LEADS:
            return False
        self._add_lead(name, link)
        if shape.is_announced:
            self._facts.share("lead", name, link)
        return shape.is_announced

    def vouch(self, urls: list[str]) -> None:
        """A sitemap lists these, and may have been read after some were skipped."""
        listed = set(urls) if self._skipped else ()
        for name, shape in list(self._shapes.items()) if listed else ():
            if any(visit.url in listed and not visit.is_like_file for visit in shape.skipped):
                self.credit(name, "")

    def _add_lead(self, name: str, link: str) -> None:
        if shape := self._shape(name):
            shape.leads.add(link)
            self._review(shape)

    def _review(self, shape: _Shape) -> None:
        if shape.skipped and shape.is_fruitful:
            skipped, shape.skipped = shape.skipped, []
            self._skipped -= len(skipped)
            for visit in skipped:
                self._revive(visit)

    def _answer(self, name: str) -> None:
        """Another worker skips the shape, and must hear what it has led to here."""
        if hash(name) in self._proven:
            self._facts.share("lead", name, "")
        elif shape := self._shape(name):
            shape.is_announced = True
            for link in shape.leads:
                self._facts.share("lead", name, link)

    def _shape(self, name: str) -> _Shape | None:
        if name not in self._shapes and len(self._shapes) < MAX_SHAPES and hash(name) not in self._proven:
            self._shapes[name] = _Shape()
        return self._shapes.get(name)
