"""The memory that a model's tables and ledgers share. It is the same for a site of any size."""

from operator import attrgetter
from typing import Protocol

BUFFER_BYTES = 48 * 2**20


class Holder(Protocol):
    @property
    def held(self) -> int:
        """Bytes that `spill` would free."""

    def spill(self) -> None: ...


class Memory:
    """When it is full, those that hold most go to disk. So the small ones, which are read most, stay."""

    def __init__(self) -> None:
        self.holders: list[Holder] = []
        self._used = 0  # at most

    def take(self, size: int) -> None:
        """A holder has grown by this much, or less."""
        self._used += size
        if self._used > BUFFER_BYTES:
            while (used := sum(holder.held for holder in self.holders)) > BUFFER_BYTES * 3 // 4:
                max(self.holders, key=attrgetter("held")).spill()
            self._used = used
