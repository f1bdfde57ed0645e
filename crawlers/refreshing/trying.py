"""The process behind `trial`: a Question on standard input, and what was tried on standard output."""

import asyncio
import contextlib
import sys

import msgspec

from catalog.content import unpack
from catalog.engine.client import Engine
from catalog.engine.connect import connect
from catalog.index.store import MAX_REDIRECTS
from crawlers.fetching.readers import extraction_pool
from crawlers.frontier.visits import Visit
from crawlers.frontier.waiting import Frontier
from crawlers.refreshing.trial import SECONDS, Question, Tried
from crawlers.refreshing.visiting import FewPages, FewPagesSpider
from crawlers.refreshing.working import Worker, in_a_reactor
from pipelines.extractors.base import ExtractionError
from pipelines.fields.offers import Held, held_by
from pipelines.reading.recording import Recorder
from pipelines.reading.reply import Reading, Task
from sites.config import Config, load_config
from sites.errors import SiteseekError
from sites.settings.fields import FieldSettings


class _NoLinks(Frontier):
    def offer(self, visit: Visit, *, first: bool = False) -> None:
        if visit.hops or not visit.parent:
            super().offer(visit, first=first)


class _Trial(FewPages):
    def __init__(self, engine: Engine, config: Config, name: str, urls: list[str]) -> None:
        super().__init__(engine, config, name, urls, force=True)
        self.recorder = Recorder(self.scope, self.read, full=True, force=True)
        self.frontier, self.hidden = _NoLinks(self.site), set()
        self._held: dict[str, list[Held]] = {}
        for key, url in self.asked.items():
            if not self.scope.refusal(url) and (visit := self._visit(url, key)):
                visit.parent = ""
                self.frontier.offer(visit)

    async def read(self, task: Task) -> Reading:
        """A page that is rendered is read twice, and the second counts."""
        reading = await super().read(task)
        if reading.type == "html":
            with contextlib.suppress(ExtractionError):
                self._held[task.source.url] = await extraction_pool().run(held_by, task.source, site=self.site)
        return reading

    def tried(self, url: str) -> Tried:
        for _ in range(MAX_REDIRECTS):
            if not (finding := self.findings.get(self.identity.key(url))):
                return Tried(url, self.scope.refusal(url) or "It was not fetched in time, or lies too deep.")
            if (record := finding.record).outcome != "redirect":
                break
            url = record.target
        if record.failure or record.outcome != "indexed" or not isinstance(record.content, bytes):
            return Tried(url, record.failure or record.detail or "Its redirects never end.")
        return Tried(record.url, content=unpack(record.content, links=False), held=self._held.get(record.url, []))


async def _answer(worker: Worker) -> None:
    question, config = msgspec.json.decode(sys.stdin.buffer.read(), type=Question), load_config(sys.argv[1])
    draft = config.site(question.site).model_copy(update=dict(FieldSettings.model_validate_json(question.fields)))
    config = config.model_copy(update={"sites": config.sites | {question.site: draft}})
    trial = await asyncio.to_thread(_Trial, connect(config.engine, start=False), config, question.site, question.urls)
    asyncio.get_running_loop().call_later(SECONDS, trial.stop)
    await worker.crawl(FewPagesSpider, trial)
    sys.stdout.buffer.write(msgspec.json.encode(list(map(trial.tried, question.urls))))


if __name__ == "__main__":
    try:
        in_a_reactor(_answer)
    except SiteseekError as error:
        sys.exit(str(error))
