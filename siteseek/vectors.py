"""Make the vectors in the foreground, or keep them up to date from a server."""

import contextlib
import logging
import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Collection

from catalog.engine.client import Engine
from catalog.meaning.embedding import Embedder
from catalog.meaning.models import files
from catalog.meaning.models.files import Choice
from crawlers.jobs.crawling.priority import yield_to_searches
from sites.config import Config
from sites.errors import SiteseekError
from siteseek.progress import LOG_SECONDS
from siteseek.terminal import say

POLL_SECONDS = 2
FIRST_PAUSE, LONGEST_PAUSE = 60, 3600  # seconds after a failure

logger = logging.getLogger(__name__)


def make_vectors(engine: Engine, config: Config, sites: Collection[str], *, background: bool = False) -> None:
    """In the background it leaves half of the cores alone, and says little."""
    embedder = Embedder(engine, config, sites)
    needs = embedder.needs()
    if needs.lacking:
        _embed(embedder, needs.model, background)
    if sites and config.ranking.meaning and (judge := files.choose_judge(config.ranking, needs.judge)):
        _download(judge, "answers")


def _download(choice: Choice, purpose: str) -> None:
    if not choice.is_here:
        say(f"Downloading the model for {purpose} to {choice.folder}.")
        files.download(choice)


def _embed(embedder: Embedder, model: Choice, background: bool) -> None:
    began = time.monotonic()
    yield_to_searches()
    if not background:
        say("Searchable by words. Making the vectors for search by meaning; after Ctrl-C they resume.")
    _download(model, "search by meaning")
    cores, shown = os.cpu_count() or 1, time.monotonic()
    with contextlib.closing(embedder.run(max(1, cores // 2) if background else cores)) as steps:
        for site, progress in steps:
            is_end = progress.state in ("ready", "limited")
            if progress.state == "limited" or (time.monotonic() - shown > LOG_SECONDS and not (background or is_end)):
                say(f"{site}: {progress}")
                shown = time.monotonic()
    if not background:
        say(f"Searchable by meaning, after {time.monotonic() - began:.1f} s more.")


def wait_for_vectors(engine: Engine, config: Config, sites: Collection[str]) -> None:
    """After a publish, which has succeeded whatever happens here."""
    try:
        make_vectors(engine, config, sites)
    except SiteseekError as error:
        say(f"{error} Search works without it.")


def keep_vectors(config: Callable[[], Config], engine: Callable[[Config], Engine], stop: threading.Event) -> None:
    """A process of its own does the work, so that it can yield to this one and then give its memory back."""
    watched, embedder, pause = None, None, FIRST_PAUSE
    while not stop.wait(POLL_SECONDS):
        settings = config()
        try:
            if not embedder or settings is not watched:
                watched, embedder = settings, Embedder(engine(settings), settings, settings.sites)
            if not embedder.needs().lacking:
                continue
        except SiteseekError as error:
            logger.debug("%s", error)  # searches and `check` report the same cause
            continue
        command = [sys.executable, "-P", "-m", "siteseek", "embed", "--config", str(settings.path), "--background"]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, process_group=0) as child:
            while child.poll() is None:
                if stop.wait(0.2) or config() != settings:
                    child.terminate()
        failed = child.returncode != 0 and config() == settings
        again = time.monotonic() + (pause if failed else 0)
        pause = min(2 * pause, LONGEST_PAUSE) if failed else FIRST_PAUSE
        while time.monotonic() < again and config() == settings and not stop.wait(POLL_SECONDS):
            pass


def end_with_server() -> None:
    """For the process that `keep_vectors` starts. Its input closes however the server ends."""

    def watch() -> None:
        os.read(sys.stdin.fileno(), 1)
        os._exit(0)

    threading.Thread(target=watch, daemon=True).start()
