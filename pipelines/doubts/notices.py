"""Find the notices among changes: pages that differed, and now say the same little thing."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

from pipelines.doubts.changes import Change

MIN_PAGES = 2
SAMPLE = 20  # pages of a group, from which its template is learned
CUES, GROUPS_PER_CUE = 4, 10  # they bound the comparisons for one change
MAX_ROTATING_LINES = 3


@dataclass(slots=True)
class _Group:
    """Pages that say the same."""

    sample: dict[str, Change] = field(default_factory=dict)
    is_known: bool = False  # for a notice, without comparing its pages
    is_missing: bool = True  # all say what the server always says for an unknown address
    is_notice: bool | None = None

    def own_text(self, key: str, change: Change) -> tuple[int, int]:
        """How much a page lost and how much it kept, apart from what it has in common with the others."""
        others = [each for other, each in self.sample.items() if other != key]
        lost = sum(size for line, size in change.lost.items() if not all(line in each.lost for each in others))
        kept = sum(size for line, size in change.kept.items() if not any(line in each.kept for each in others))
        return lost, kept


class Notices:
    """First `add` every change, and then ask of each whether it `shows_one`. Only a sample stays in memory."""

    def __init__(self) -> None:
        self._by_cue: defaultdict[str, list[_Group]] = defaultdict(list)
        self._groups: dict[str, _Group] = {}
        self._dropped: Counter[int] = Counter()

    def add(self, key: str, change: Change, *, shown_before: bool = False, is_missing: bool = False) -> None:
        self._groups[key] = group = self._group_for(change)
        group.is_missing &= is_missing
        group.is_known |= shown_before or change.is_plain_error
        if len(group.sample) < SAMPLE:
            group.sample[key] = change
        if len(change.lost) <= MAX_ROTATING_LINES:
            self._dropped.update(change.lost.keys())

    def shows_one(self, key: str, change: Change) -> bool:
        """A page that has kept text of its own shows none: what changed on it is a part of the template."""
        group = self._groups.get(key) or self._group_for(change)
        if group.is_notice is None:
            sizes = (group.own_text(*each) for each in group.sample.items() if not self._rotates(each[1]))
            emptied = sum(2 * kept < lost for lost, kept in sizes)
            group.is_notice = group.is_known or (emptied >= MIN_PAGES and not group.is_missing)
        if not group.is_notice or group.sample.keys() == {key}:
            return group.is_notice
        lost, kept = group.own_text(key, change)
        return 2 * kept <= lost

    def _rotates(self, change: Change) -> bool:
        """Such as a tip of the day, which other pages had before."""
        return bool(change.added) and all(self._dropped[line] >= MIN_PAGES for line in change.added)

    def _group_for(self, change: Change) -> _Group:
        cues = sorted(change.words - change.echoes or change.words, key=lambda word: (-len(word), word))[:CUES] or [""]
        for group in (group for cue in cues for group in self._by_cue[cue][-GROUPS_PER_CUE:]):
            if group.sample and change.says_the_same(next(iter(group.sample.values()))):
                return group
        group = _Group()
        for cue in cues:
            self._by_cue[cue].append(group)
        return group
