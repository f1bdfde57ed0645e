"""The process that `Searchers` starts. It reads searches from its input, and writes their outcomes."""

import logging
import os
import pickle
import sys

from catalog.engine.connect import VisitorsEngine
from catalog.meaning.memory import KeptElsewhere, kept_elsewhere
from catalog.search.searching import search
from catalog.search.throughput.searchers import Outcome, collect_seldom
from sites.config import Config
from sites.errors import SiteseekError


def main() -> None:
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s", level=logging.WARNING)
    replies = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # what a library prints must not pass for a reply
    config: Config
    config, views, request = pickle.load(sys.stdin.buffer)
    engine = VisitorsEngine()
    kept_elsewhere.set()
    collect_seldom()
    while True:
        outcome: Outcome
        try:
            outcome = search(engine.of(config), config.sites, views, request, config.ranking)
        except SiteseekError as error:
            outcome = error
        except KeptElsewhere:
            outcome = None
        replies.write(pickle.dumps(outcome))
        replies.flush()
        changed, views, request = pickle.load(sys.stdin.buffer)
        config = changed or config


if __name__ == "__main__":
    try:
        main()
    except (EOFError, BrokenPipeError):
        os._exit(0)  # the server has ended
