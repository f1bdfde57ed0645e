"""Siteseek as its owner uses it: a configuration file and the command."""

import json
import os
import subprocess
import sys

import tomlkit

from catalog.engine import indices, reads
from catalog.index.door import visible_generations
from catalog.search import search
from catalog.search.model import SearchRequest
from pipelines.explain.why import why
from sites.config import load_config


class Installation:
    def __init__(self, folder, engine):
        self.folder, self.engine = folder, engine
        self.path = folder / "siteseek.toml"
        self.env = {**os.environ, "SITESEEK_CONFIG": str(self.path)}
        login = engine.settings.model_dump(include={"user", "password_env"}, exclude_none=True)
        self.tables = {"engine": {"url": engine.url, "prefix": engine.prefix, **login}, "sites": {}}
        self.tables["ranking"] = {"meaning": False}  # a test of meaning turns it on
        self.save()

    def save(self):
        self.path.write_text(tomlkit.dumps(self.tables), encoding="utf-8")

    @property
    def config(self):
        return load_config(self.path)

    def site(self, start, name="main", **keys):
        """Set a site's whole table. `start` is a WebSite, or the value of the key. A key of None is left out."""
        table = {"start": [start.url + "/"] if hasattr(start, "url") else start, "delay": 0, **keys}
        self.tables["sites"][name] = {key: value for key, value in table.items() if value is not None}
        self.save()

    def spawn(self, *args, **options):
        return subprocess.Popen([sys.executable, "-m", "siteseek", *args], cwd=self.folder, env=self.env, **options)

    def run(self, *args):
        command = [sys.executable, "-m", "siteseek", *args]
        return subprocess.run(command, cwd=self.folder, env=self.env, capture_output=True, text=True, timeout=300)

    def json(self, *args):
        done = self.run(*args, "--json")
        assert done.returncode in (0, 1) and done.stdout, done.stderr
        assert "Traceback" not in done.stderr, done.stderr
        return json.loads(done.stdout)

    def crawl(self, *flags, name="main"):
        """Crawl one site and return its report."""
        (report,) = self.json("crawl", name, *flags)
        return report

    def urls(self, name="main"):
        """Every URL in the live index."""
        return {
            page["url"] for _, page in reads.scan(self.engine, indices.site_alias(self.engine, name), None, ["url"])
        }

    def paths(self, web, name="main"):
        return {url.removeprefix(web.url) for url in self.urls(name)}

    def find(self, query, web=None):
        """The URLs (with `web`, the paths) that match the query as typed, best first."""
        sites = self.config.sites
        request = SearchRequest(query=query, size=50, as_typed=True)
        hits = search(self.engine, sites, visible_generations(self.engine, sites, None), request).hits
        return [hit.url.removeprefix(web.url if web is not None else "") for hit in hits]

    def why(self, url):
        return why(self.engine, self.config, url)

    def outcomes(self, web, *paths):
        return {path: self.why(web.url + path).outcome for path in paths}
