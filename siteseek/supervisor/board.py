"""The crawls in `up`'s terminal: a line when one begins, live progress, and its result."""

import contextlib

from catalog.engine.client import Engine
from catalog.history.runs import Run, get_runs
from siteseek.progress import result_lines, showing_progress
from siteseek.terminal import say


class Board:
    def __init__(self) -> None:
        self._shown: set[str] = set()
        self._display = contextlib.ExitStack()

    @property
    def is_empty(self) -> bool:
        return not self._shown

    def update(self, engine: Engine, unfinished: list[Run]) -> list[Run]:
        """Returns the runs that have ended since the last call."""
        if (now := {run.id for run in unfinished}) == self._shown:
            return []
        ended = [run for run in get_runs(engine, self._shown - now) if run.done]
        self.close()
        for run in ended:
            say("\n".join(result_lines(run)))
        for run in unfinished:
            if run.id not in self._shown:
                say(f"{run.site}: starting its {run.kind}")
        self._shown = now
        if unfinished:
            self._display.enter_context(showing_progress(engine, unfinished))
        return ended

    def close(self) -> None:
        self._display.close()
