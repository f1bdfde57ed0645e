"""Make the vectors that the live generations lack, a turn for each site, and say how far they are."""

import contextlib
import time
from collections.abc import Collection, Generator, Iterable, Mapping
from concurrent.futures import Executor, ThreadPoolExecutor
from typing import TYPE_CHECKING, Literal, NamedTuple

import msgspec

from catalog.engine import reads
from catalog.engine.client import Engine, EngineError
from catalog.index.generations import Generation, live_generations
from catalog.index.lease import Lease, SiteBusy
from catalog.meaning import storage
from catalog.meaning.models import files
from catalog.meaning.models.files import Choice
from catalog.meaning.models.releases import ENCODERS
from catalog.meaning.shelving import Shelving, is_read_whole
from catalog.meaning.storage import Shelf
from sites.config import Config
from sites.settings.ranking import RankingSettings

if TYPE_CHECKING:
    from catalog.meaning.models.model import Model

OTHER_LANGUAGES = 0.05  # of a site's pages. A few more than a wrong guess or a stray document explains
TURN_SECONDS = 10
POLL_SECONDS = 0.5


class Progress(msgspec.Struct, frozen=True):
    state: Literal["waiting", "embedding", "ready", "limited"]
    done: int  # pages
    pages: int
    passages: int = 0

    def __str__(self) -> str:
        share = f"{self.done:,} of {self.pages:,} pages"
        return {
            "waiting": "vectors are still to be made",
            "embedding": f"vectors for {share} so far",
            "ready": "searchable by meaning",
            "limited": f"past ranking.max_passages, so only {share} are searchable by meaning",
        }[self.state]


class Needs(NamedTuple):
    """Of an installation, as its pages are now."""

    model: Choice
    judge: str  # as on a shelf
    lacking: list[Generation]  # vectors from that model


def progress_of(engine: Engine, settings: RankingSettings, live: Generation | None) -> Progress | None:
    return progress_by_site(engine, settings, [live]).get(live.site) if live else None


def progress_by_site(engine: Engine, settings: RankingSettings, live: Collection[Generation]) -> dict[str, Progress]:
    if not settings.meaning:
        return {}
    shelves = storage.shelves(engine, [each.site for each in live])
    return {each.site: _progress(shelves.get(each.site), settings, each) for each in live}


def _progress(shelf: Shelf | None, settings: RankingSettings, live: Generation) -> Progress:
    if not shelf or not files.chosen_for(settings, shelf.label):
        return Progress("waiting", 0, live.pages)
    if not shelf.finished or shelf.follows != storage.state_of(live):
        return Progress("embedding", min(shelf.done, live.pages), live.pages, shelf.passages)
    is_limited = shelf.done < shelf.pages
    return Progress("limited" if is_limited else "ready", shelf.done, shelf.pages, shelf.passages)


def _close(jobs: Iterable[Generator[Shelf, None, None]]) -> None:
    for job in jobs:
        job.close()


class Embedder:
    """It is cheap until there is work: the model is loaded when a passage needs it."""

    def __init__(self, engine: Engine, config: Config, sites: Collection[str]) -> None:
        self._engine, self._config, self._sites = engine, config, sites
        self._foreign: dict[str, bool] = {}  # by the state of a generation
        self._model: Model | None = None

    def needs(self) -> Needs:
        if not (settings := self._config.ranking).meaning:
            return Needs(files.choose(settings), "english", [])
        live = {name: each for name, each in live_generations(self._engine).items() if name in self._config.sites}
        kind = settings.model
        if kind not in ENCODERS:
            kind = "multilingual" if self._has_foreign(live) else "english"
        choice = files.choose(settings, kind)
        made = choice.label, files.fingerprint(choice), kind, settings.max_passages
        done = {
            (shelf.follows, shelf.whole)
            for shelf in storage.shelves(self._engine, self._sites).values()
            if shelf.finished and (shelf.label, shelf.model, shelf.judge, shelf.limit) == made
        }
        asked = [live[name] for name in self._sites if name in live]
        lacking = [each for each in asked if (storage.state_of(each), is_read_whole(each, settings)) not in done]
        return Needs(choice, kind, lacking)

    def run(self, cores: int) -> Generator[tuple[str, Progress], None, None]:
        """Until all is done, here or by another process. Raises ModelError."""
        jobs: dict[tuple[str, str], Generator[Shelf, None, None]] = {}
        with ThreadPoolExecutor(cores) as threads, contextlib.ExitStack() as stack:
            stack.callback(threads.shutdown, cancel_futures=True)
            stack.callback(_close, jobs.values())
            choice, judge, due = self.needs()
            while due:
                files.download(choice)
                began = time.monotonic()
                wanted = {(storage.state_of(live), files.fingerprint(choice)): live for live in due}
                _close([jobs.pop(outdated) for outdated in jobs.keys() - wanted.keys()])
                for key, live in wanted.items():
                    ends = 0.0
                    for shelf in jobs.setdefault(key, self._job(live, choice, judge, threads)):
                        yield live.site, _progress(shelf, self._config.ranking, live)
                        ends = ends or time.monotonic() + TURN_SECONDS  # a large site's listing may take as long
                        if not shelf.finished and time.monotonic() > ends:
                            break
                    else:
                        del jobs[key]
                choice, judge, due = self.needs()
                time.sleep(max(0, began + POLL_SECONDS - time.monotonic()) if due else 0)

    def _loaded(self, choice: Choice) -> "Model":
        from catalog.meaning.models.model import Model

        if not self._model or (self._model.label, self._model.fingerprint) != (choice.label, files.fingerprint(choice)):
            self._model = Model(choice)
        return self._model

    def _job(self, live: Generation, choice: Choice, judge: str, threads: Executor) -> Generator[Shelf, None, None]:
        def embed(texts: list[str]) -> Iterable[bytes]:
            return threads.map(self._loaded(choice).packed, texts)

        settings = self._config.ranking
        empty = Shelf(
            site=live.site,
            label=choice.label,
            model=files.fingerprint(choice),
            judge=judge,
            limit=settings.max_passages,
            whole=is_read_whole(live, settings),
        )
        storage.ensure(self._engine)
        try:
            with Lease(self._engine, f"{live.site}.vectors", "embedding") as lease:
                for shelf in Shelving(self._engine, live, empty, embed).steps():
                    yield shelf
                    if lease.lost:
                        return
        except SiteBusy:
            yield from storage.shelves(self._engine, [live.site]).values()
        except EngineError as error:
            if error.kind != "index_not_found_exception":  # a publish has replaced the generation and deleted it
                raise

    def _has_foreign(self, live: Mapping[str, Generation]) -> bool:
        """One model serves all sites, since a question to one may have its answer in another's language."""
        states = {each.index: storage.state_of(each) for each in live.values()}
        found = {state: self._foreign.get(state, False) for state in states.values()}
        if unknown := [index for index, state in states.items() if state not in self._foreign]:
            foreign = {"bool": {"filter": {"exists": {"field": "language"}}, "must_not": {"term": {"language": "en"}}}}
            each = {"terms": {"field": "_index", "size": len(unknown)}, "aggs": {"foreign": {"filter": foreign}}}
            reply = reads.search(self._engine, unknown, {"size": 0, "aggs": {"each": each}}, ignore_unavailable=True)
            for site in reply.get("aggregations", {}).get("each", {}).get("buckets", []):
                found[states[site["key"]]] = site["foreign"]["doc_count"] >= OTHER_LANGUAGES * site["doc_count"]
        self._foreign = found
        return any(found.values())
