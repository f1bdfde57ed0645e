"""Merge the pieces of live generations. A search looks each of its many terms up in every piece.

A server does it, after the publish, so that no crawl waits for it.
"""

import logging
import threading
import time
from collections.abc import Callable

from catalog.engine import indices
from catalog.engine.client import Engine
from catalog.index.generations import Generation, live_generations
from sites.config import Config
from sites.errors import SiteseekError

PAGES_IN_A_SEGMENT = 60_000
NEW_SLACK, REVISED_SLACK = 1, 6  # segments more than that needs. Each revision adds a small one
LOOK_SECONDS = 10
REST = 10  # times as long as the last merges took

logger = logging.getLogger(__name__)


def compact(engine: Engine, generation: Generation, slack: int) -> None:
    """Searches, revisions and clones go on meanwhile, and no page changes."""
    index = generation.index
    shards = engine.request("GET", f"/{index}/_stats/segments", params={"level": "shards"})["indices"][index]["shards"]
    wanted = 1 + generation.pages // max(1, len(shards)) // PAGES_IN_A_SEGMENT
    if any(copy["segments"]["count"] > wanted + slack for copies in shards.values() for copy in copies):
        engine.request("POST", f"/{index}/_forcemerge", params={"max_num_segments": wanted}, timeout=3600)
        indices.refresh(engine, index)


def keep_compact(config: Callable[[], Config], connect: Callable[[Config], Engine], stop: threading.Event) -> None:
    seen: dict[str, int] = {}  # the revision of each index
    pause: float = LOOK_SECONDS
    while not stop.wait(pause):
        settings, began = config(), time.monotonic()
        try:
            engine = connect(settings)
            live = [each for name, each in live_generations(engine).items() if name in settings.sites]
            before, seen = seen, {each.index: each.revision for each in live}
            for each in live:
                if before.get(each.index) != each.revision:
                    compact(engine, each, REVISED_SLACK if each.index in before else NEW_SLACK)
        except SiteseekError as error:
            logger.debug("%s", error)  # a generation was replaced, or searches report the same cause
            seen = {}
        pause = max(LOOK_SECONDS, REST * (time.monotonic() - began))
