"""The models and vectors that a process keeps for searching, and the cores that searching may spend on them."""

import contextlib
import logging
import os
import threading
import time
from collections.abc import Callable, Collection, Hashable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextvars import ContextVar
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar, TypeVarTuple
from weakref import WeakKeyDictionary

from cachetools import LRUCache, TTLCache

from catalog.engine.client import Engine
from catalog.meaning import storage
from catalog.meaning.models import files
from catalog.meaning.models.files import Choice, ModelError
from catalog.meaning.storage import Shelf
from sites.config import Config
from sites.errors import SiteseekError
from sites.settings.ranking import RankingSettings

if TYPE_CHECKING:
    from catalog.meaning.models.judge import Judge
    from catalog.meaning.models.model import Model
    from catalog.meaning.table import Table

CORE_SECONDS = 0.02  # that a search waits for a core before it goes by words
CALM_SECONDS = 0.5  # since a search found none, before answers are picked again
FIRST_SECONDS, UPDATE_SECONDS = 20, 1  # that it waits for a site's vectors, and for a newer version of them
WARM_SECONDS = 10
RETRY_SECONDS = 600  # after a model has failed

Made = TypeVar("Made")
Arguments = TypeVarTuple("Arguments")
Keeper = Callable[[Callable[..., Any], tuple[Any, ...]], Any]

logger = logging.getLogger(__name__)


class Loaded(NamedTuple):
    model: "Model"
    table: "Table"
    judge: "Judge | None"
    follows: str = ""  # as of its shelf. Empty while a newer version is being loaded


class _Site:
    def __init__(self) -> None:
        self.loaded: Loaded | None = None
        self.wanted: tuple[Choice, Choice | None, str] | None = None
        self.loading: Future[None] = Future()


_cores = threading.BoundedSemaphore(os.cpu_count() or 1)
_load_seen = SimpleNamespace(at=-CALM_SECONDS)
_loader = ThreadPoolExecutor(1, "vectors")  # the only thread that touches the next two
_models: LRUCache[Hashable, Any] = LRUCache(4)  # of both kinds, while sites move from one to the other
_failed: TTLCache[Hashable, bool] = TTLCache(8, RETRY_SECONDS)
_lock = threading.Lock()
_sites: WeakKeyDictionary[Engine, dict[str, _Site]] = WeakKeyDictionary()
keeper: ContextVar[Keeper] = ContextVar("keeper")  # set in a process that helps a server


def where_kept(engine: Engine, function: Callable[[Engine, *Arguments], Made], *arguments: *Arguments) -> Made:
    """Call a top-level function in the process that has the models and vectors, so that they are loaded once."""
    made: Made = ask(function, arguments) if (ask := keeper.get(None)) else function(engine, *arguments)
    return made


@contextlib.contextmanager
def spare_core(*, waiting: bool = True) -> Iterator[bool]:
    """Whether there is one. Under load meaning gives way, and work that is not `waiting` does so first."""
    if waiting:
        if not (taken := _cores.acquire(timeout=CORE_SECONDS)):
            _load_seen.at = time.monotonic()
    else:
        taken = time.monotonic() - _load_seen.at > CALM_SECONDS and _cores.acquire(blocking=False)
    try:
        yield taken
    finally:
        if taken:
            _cores.release()


def loaded(engine: Engine, settings: RankingSettings, sites: Collection[str]) -> dict[str, Loaded]:
    """For those of these sites that have vectors, and whose model is here. Nothing waits for a download."""
    began, found = time.monotonic(), {}
    for shelf, site in _requested(engine, settings, sites):
        patience = UPDATE_SECONDS if site.loaded else FIRST_SECONDS
        wait([site.loading], max(0, began + patience - time.monotonic()))
        if (now := site.loaded) and now.model.label == shelf.label and now.table.keys:
            found[shelf.site] = now._replace(follows=shelf.follows if now.table.version == shelf.version else "")
    return found


def judge_of(engine: Engine, site: str) -> "Judge | None":
    """Of a site that was just `loaded`."""
    with _lock:
        kept = _sites.get(engine, {}).get(site)
    return now.judge if kept and (now := kept.loaded) else None


def keep_warm(config: Callable[[], Config], connect: Callable[[Config], Engine], stop: threading.Event) -> None:
    """For a server: fetch the model if another machine made the vectors, and load them before a visitor asks."""
    pause = 0
    while not stop.wait(pause):
        settings, pause = config(), WARM_SECONDS
        names = settings.sites if settings.ranking.meaning else {}
        try:
            engine = connect(settings)
            shelves = storage.shelves(engine, names).values()
            for choice in filter(None, {files.chosen_for(settings.ranking, shelf.label) for shelf in shelves}):
                files.download(choice)
            kept = {shelf.site for shelf, _ in _requested(engine, settings.ranking, names)}
            with _lock:
                _sites[engine] = {name: site for name, site in _sites[engine].items() if name in kept}
            for choice in filter(None, {files.choose_judge(settings.ranking, shelf.judge) for shelf in shelves}):
                files.download(choice)
        except ModelError as error:
            logger.warning("%s Search works without it.", error)
            pause = RETRY_SECONDS
        except SiteseekError as error:
            logger.debug("%s", error)  # searches report the same cause


def _requested(engine: Engine, settings: RankingSettings, sites: Collection[str]) -> list[tuple[Shelf, _Site]]:
    shelves, found = storage.shelves(engine, sites), []
    with _lock:
        known = _sites.setdefault(engine, {})
        for name, shelf in shelves.items():
            if (choice := files.chosen_for(settings, shelf.label)) and choice.is_here:
                site = known.setdefault(name, _Site())
                judge = files.choose_judge(settings, shelf.judge)
                judge = judge if judge and judge.is_here else None
                if site.wanted != (choice, judge, shelf.version):
                    site.wanted = choice, judge, shelf.version
                    site.loading.cancel()
                    site.loading = _loader.submit(_load, engine, name, site, choice, judge)
                found.append((shelf, site))
    return found


def _load(engine: Engine, name: str, site: _Site, choice: Choice, judge: Choice | None) -> None:
    from catalog.meaning.models.judge import Judge
    from catalog.meaning.table import Part, Table

    try:
        shelf = storage.shelves(engine, [name], with_pieces=True).get(name)
        if not shelf or not (model := _once((choice, shelf.model), lambda: _model(choice, shelf.model))):
            site.loaded = site.wanted = None
            return
        before = site.loaded.table.parts if site.loaded else {}
        parts = {each: before[each] for each in shelf.pieces if each in before}
        missing = [each for each in shelf.pieces if each not in before]
        parts |= {each: Part(piece) for each, piece in storage.pieces(engine, missing)}
        picker = _once(judge, lambda: Judge(judge, choice)) if judge else None
        site.loaded = Loaded(model, Table(shelf.version, parts), picker)
    except Exception as error:  # nobody reads the future
        logger.error(
            "The vectors of %s were not loaded: %s", name, error, exc_info=not isinstance(error, SiteseekError)
        )
        site.wanted = None


def _model(choice: Choice, fingerprint: str) -> "Model":
    from catalog.meaning.models.model import Model

    if files.fingerprint(choice) != fingerprint:
        raise ModelError(f"The vectors were made by another model than that in {choice.folder}.")
    return Model(choice)


def _once(key: Hashable, make: Callable[[], Made]) -> Made | None:
    if key not in _models and key not in _failed:
        try:
            _models[key] = make()
        except ModelError as error:
            logger.warning("%s Search works without it.", error)
            _failed[key] = True
    return _models.get(key)
