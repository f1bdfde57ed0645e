"""Follow runs in the terminal."""

import contextlib
import sys
import threading
from collections.abc import Iterator, Sequence

import typer

from catalog.engine.client import Engine, EngineError
from catalog.history.runs import Run, get_runs
from siteseek.terminal import counted, printable, say, show, show_json

POLL_SECONDS = 0.5
LOG_SECONDS = 10  # between lines, when standard error is not a terminal
MAX_LINES = 12


def progress_line(run: Run) -> str:
    if run.state == "queued":
        return f"{run.site}: waiting"
    if run.phase == "publishing":
        return f"{run.site}: {run.fetched:,} fetched, publishing"
    rate = run.fetched / max(run.seconds, 1)
    errors = counted(run.errors, "error")
    return f"{run.site}: {run.fetched:,} fetched ({rate:.0f} a second), {run.waiting:,} waiting, {errors}"


def result_lines(run: Run) -> list[str]:
    counts = f"{counted(run.pages, 'page')} live, {run.fetched:,} fetched, {run.written:,} written, {run.seconds:.1f} s"
    lines = [run.detail, *run.notes]
    if run.errors:
        lines.append(f"`siteseek report {run.site}` lists {counted(run.errors, 'broken or unreadable URL')}.")
    return [f"{run.site}: {run.state} ({counts})", *(f"  {line}" for line in lines if line)]


@contextlib.contextmanager
def showing_progress(engine: Engine, runs: Sequence[Run]) -> Iterator[None]:
    """Shows these runs on standard error, wherever they are carried out, until the block ends."""
    over = threading.Event()
    thread = threading.Thread(target=_follow, args=(engine, [run.id for run in runs], over), daemon=True)
    thread.start()
    try:
        yield
    finally:
        over.set()
        thread.join(5)


def _polls(engine: Engine, ids: list[str], over: threading.Event, seconds: float) -> Iterator[list[str]]:
    while not over.wait(seconds):
        with contextlib.suppress(EngineError):
            active = sorted((run for run in get_runs(engine, ids) if not run.done), key=lambda run: not run.started)
            more = [f"and {len(active) - MAX_LINES} more"] if len(active) > MAX_LINES else []
            yield [*map(progress_line, active[:MAX_LINES]), *more]


def _follow(engine: Engine, ids: list[str], over: threading.Event) -> None:
    if not sys.stderr.isatty():
        for lines in _polls(engine, ids, over, LOG_SECONDS):
            for line in lines:
                say(line)
        return
    from rich.console import Console
    from rich.live import Live
    from rich.text import Text

    with Live(console=Console(stderr=True), transient=True, auto_refresh=False, redirect_stdout=False) as live:
        for lines in _polls(engine, ids, over, POLL_SECONDS):
            live.update(Text(printable("\n".join(lines))), refresh=True)


def finish(runs: Sequence[Run], as_json: object = None) -> None:
    report(runs, as_json)
    exit_unless_succeeded(runs)


def report(runs: Sequence[Run], as_json: object = None) -> None:
    """Print how the runs ended, or else `as_json`."""
    for run in runs:
        for line in result_lines(run):
            (show if as_json is None else say)(line)
    if as_json is not None:
        show_json(as_json)


def exit_unless_succeeded(runs: Sequence[Run]) -> None:
    if not all(run.succeeded for run in runs):
        raise typer.Exit(1)
