"""All that a case needs: an engine that may be killed, a proxy before it, a site and the web app."""

import contextlib
import functools
import tempfile
from pathlib import Path

import psutil

from catalog.engine import reads
from catalog.engine.local import LocalEngine
from catalog.index.generations import live_generation
from catalog.index.swap import remove_site
from sites.settings.engine import EngineSettings
from tests.faults.proxy import EngineProxy
from tests.support.engines import engine_at
from tests.support.installation import Installation
from tests.support.supervised import Background, is_alive
from tests.support.web import WebSite

SITE = "main"


class Rig:
    """`crawler` reaches the engine through the proxy. The web app and the checks reach it directly."""

    def __init__(self, stack):
        self.stack = stack
        # Under root the engine runs as a user who cannot enter pytest's own folders.
        self.folder = Path(stack.enter_context(tempfile.TemporaryDirectory(dir="/tmp", prefix="siteseek-faults-")))
        self.folder.chmod(0o755)
        self.node = LocalEngine(EngineSettings(data=self.folder / "data"))
        stack.callback(self.node.stop)
        self.engine = self._connection(self.node.start(), "faults")
        self.proxy = stack.enter_context(contextlib.closing(EngineProxy(self.engine.url)))
        self.web = stack.enter_context(contextlib.closing(WebSite()))
        self.crawler = self.installation("runs/crawler", self._connection(self.proxy.url, "faults"))
        server = stack.enter_context(Background(self.installation("web", self.engine), "serve", "--port", "0"))
        self.search_url = server.wait_for(r"Search page: (\S+)/search")[1]
        self.edition = None  # the live one
        self.reference = functools.cache(self._crawl_undisturbed)
        stack.callback(self.end_strays)

    def _connection(self, url, prefix):
        return engine_at(self.node.login().within(url), prefix=prefix)

    def installation(self, name, engine):
        (folder := self.folder / name).mkdir(parents=True, exist_ok=True)
        (self.folder / "tmp").mkdir(exist_ok=True)
        installation = Installation(folder, engine)
        installation.tables["engine"]["data"] = "data"
        installation.env["TMPDIR"] = str(self.folder / "tmp")
        installation.site(self.web, schedule="never")
        return installation

    def _crawl_undisturbed(self, edition):
        """The documents that a first crawl of this edition gives."""
        engine = self._connection(self.engine.url, "reference")
        edition.serve(self.web)
        assert self.installation("reference", engine).crawl()["state"] == "published"
        documents = live_documents(engine)
        assert {(page["url"], page["title"]) for page in documents.values()} == edition.view(self.web)
        remove_site(engine, SITE)
        return documents

    def forget_site(self):
        remove_site(self.engine, SITE)
        self.edition = None

    def strays(self):
        """The processes of runs. They are known by their working folder, since an orphan has lost its parent."""
        found = []
        for process in psutil.process_iter():
            with contextlib.suppress(psutil.Error):
                if Path(process.cwd()).is_relative_to(self.folder / "runs") and is_alive(process):
                    found.append(process)
        return found

    def end_strays(self):
        for process in self.strays():
            with contextlib.suppress(psutil.NoSuchProcess):
                process.kill()

    def recover(self):
        """After a case has failed, so that the next does not fail for the same cause."""
        self.end_strays()
        self.proxy.reset()
        self.node.start()
        self.engine.request("PUT", "/faults-*/_settings", dict.fromkeys(BLOCKS))
        self.engine.request("DELETE", "/faults-pages-*,faults-store-*,faults-runs*,faults-leases*,faults-refreshes*")
        self.edition = None


BLOCKS = ("index.blocks.read_only", "index.blocks.read_only_allow_delete")


def live_documents(engine):
    live = live_generation(engine, SITE)
    return dict(reads.scan(engine, live.index, source={"excludes": ["revision"]})) if live else {}
