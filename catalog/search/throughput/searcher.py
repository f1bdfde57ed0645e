"""The process that `Searcher` starts. A thread for each line reads searches from it, and writes their outcomes."""

import logging
import os
import sys
import threading
from collections.abc import Callable
from multiprocessing.connection import Connection
from typing import Any

from catalog.engine.connect import VisitorsEngine
from catalog.meaning.memory import keeper
from catalog.search.searching import search
from catalog.search.throughput.lines import Call
from catalog.search.throughput.searchers import tune_interpreter
from sites.errors import SiteseekError


def main() -> None:
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s", level=logging.WARNING)
    tune_interpreter()
    engine = VisitorsEngine()
    for number in sys.argv[1:]:
        threading.Thread(target=_serve, args=(Connection(int(number)), engine)).start()
    threading.Event().wait()  # once this thread has ended, no pool of threads takes work


def _serve(line: Connection, engine: VisitorsEngine) -> None:
    def ask_server(function: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
        line.send(Call(function, arguments))
        if isinstance(made := line.recv(), SiteseekError):
            raise made
        return made

    keeper.set(ask_server)
    try:
        config, views, request = line.recv()
        while True:
            try:
                line.send(search(engine.of(config), config.sites, views, request, config.ranking))
            except SiteseekError as error:
                line.send(error)
            changed, views, request = line.recv()
            config = changed or config
    except (EOFError, ConnectionError):
        os._exit(0)  # the server has ended
    except BaseException:
        logging.exception("A process for searches failed.")
        os._exit(1)  # the server makes its searches again


if __name__ == "__main__":
    main()
