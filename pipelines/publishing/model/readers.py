"""Which pages have to be read again when another changes."""

from collections.abc import Iterable, Iterator

from pipelines.publishing.model.keeping.ledgers import Groups
from pipelines.publishing.model.keeping.tables import Tables

# When more pages than this depend on one that changes, they stay as they are until the site is learned again.
MAX_READERS = 64
_READ = "text of "


class Readers:
    def __init__(self, tables: Tables) -> None:
        self._groups = Groups(tables, "readers", MAX_READERS, forgets=True)

    def note(self, key: str, named: Iterable[str], read: Iterable[str]) -> None:
        """A page depends on where the `named` keys lead and what is there called, and on all of the `read` pages."""
        self._groups.give(key, sorted(_groups(named, read)))

    def of(self, named: Iterable[str], read: Iterable[str]) -> Iterator[str]:
        return (key for group in _groups(named, read) for key in self._groups.members(group))


def _groups(named: Iterable[str], read: Iterable[str]) -> set[str]:
    return {*named, *(_READ + key for key in read)}
