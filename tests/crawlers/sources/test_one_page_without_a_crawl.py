"""A source fetches one thing, and its reply becomes a record, with no spider and no engine."""

import asyncio
import subprocess
import sys

import pytest

from catalog.content import unpack
from crawlers.fetching.download import Client
from crawlers.sources.folder import FolderSource
from crawlers.sources.web import WebSource
from pipelines.doubts.waiting import doubt
from pipelines.reading.fetched import Refusal, Wanted
from pipelines.reading.recording import Recorder
from pipelines.reading.reply import read
from pipelines.scoping import scope_of
from sites.site import Site
from tests.support.web import anchors, page


async def record_of(site, source, url, prior=None, listed_by=""):
    async def here(task):
        return read(task, site)

    recorder = Recorder(scope_of(site), here)
    reply = await source.fetch(url, recorder.reusable(prior))
    return await recorder.record(Wanted(url, "key", prior=prior, listed_by=listed_by), reply, sweep=1)


def test_from_the_web(web):
    site = Site(start=[web.url + "/"])

    async def story():
        client = Client(site)
        source = WebSource(site, client.send)
        ((url, _),) = source.entries()
        web["/"] = page("<p>The alder likes wet ground.</p>" + anchors("/birch"))
        first = await record_of(site, source, url)
        assert (first.outcome, first.links, len(first.link_keys)) == ("indexed", [web.url + "/birch"], 1)
        again = await record_of(site, source, url, first)
        assert (again.status, again.content) == (304, first.content)
        web["/"] = page("Terug om negen uur", headers={"X-Robots-Tag": "noindex"})
        changed = await record_of(site, source, url, first)
        assert changed.outcome == "noindex" and doubt(first, changed, site).content == first.content
        await client.close()

    asyncio.run(story())


def test_from_a_folder(tmp_path):
    (tmp_path / "share").mkdir()
    (tmp_path / "share/a b.txt").write_text("alder")
    (tmp_path / "outside.txt").write_text("birch")
    scope = scope_of(site := Site(start=[str(tmp_path / "share")]))
    source = FolderSource(folder := scope.folders[0], scope, list, print)
    ((url, validator),) = source.entries()
    first = asyncio.run(record_of(site, source, url, listed_by="share"))
    assert (unpack(first.content).blocks[0].text, first.etag) == ("alder", validator)
    assert asyncio.run(record_of(site, source, url, first, "share")).status == 304
    for name, outcome in {"../outside.txt": "excluded", "missing.txt": "gone"}.items():
        with pytest.raises(Refusal) as refused:
            asyncio.run(source.fetch(folder.url(name)))
        assert refused.value.outcome == outcome


def test_recording_and_judging_load_no_scrapy():
    modules = "pipelines.reading.recording, pipelines.doubts.settling, crawlers.sources.folder"
    program = f"import sys, {modules}; print({{'scrapy', 'twisted'}} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout == "set()\n"
