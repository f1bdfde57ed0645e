"""Store what a release writes: `python -m tests.upgrades.make_sample TREE FOLDER`, with SITESEEK_TEST_ENGINE set.

TREE is a checkout of the release. FOLDER, beside this file and named after the release, holds two files to begin with:
siteseek.toml, for the sites of library.py, and every-key.toml, which is only loaded. Copy those of the release before,
and add the new keys. The rest is written by running the release's own commands.
"""

import contextlib
import gzip
import json
import os
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
from pathlib import Path
from urllib.parse import urlencode

from tests.conftest import scratch_engine
from tests.support.serving import SECRET, bearer, serving
from tests.support.web import WebSite
from tests.upgrades import library
from tests.upgrades.sample import PREFIX, dump, install

QUERIES = ["books", "sunrise", '"picture books"', "trumpets", "salaries", "buch", "charges", "atlsa", "flood", "zzzz"]
PATHS = [
    "hours.html",
    "story-copy.html",
    "rules.pdf",
    "draft.html",
    "old-fees.html",
    "gone.html",
    "private/",
    "archive/",
]
LOAD = """from sites.config import load_config
print(load_config("every-key.toml").model_dump_json(exclude_unset=True))"""


def make(tree, sample, owner, web):
    owner.env |= {"PYTHONPATH": str(tree), "PYTHONSAFEPATH": "1", "SITESEEK_TOKEN_SECRET": SECRET}
    for edition in (1, 2):
        owner.env |= library.serve(web, edition)
        runs = owner.json("crawl")
        assert all(run["state"] in ("published", "unchanged") for run in runs), runs
    owner.json("export", "staff", str(sample / "staff.catalog"))
    owner.json("export", "library", str(sample / "library.catalog"))
    loaded = subprocess.check_output([sys.executable, "-c", LOAD], cwd=sample, env=owner.env, text=True)
    answers = {
        "settings": json.loads(loaded.replace(str(sample), "{folder}")),
        "searches": _searches(owner),
        "status": owner.json("status"),
        "why": {url: owner.json("why", url) for url in (f"{library.PUBLIC}/{path}" for path in PATHS)},
    }
    (sample / "answers.json").write_text(_portable(answers, owner, indent=1), "utf-8")
    (sample / "indices.json.gz").write_bytes(gzip.compress(_portable(dump(owner.engine), owner).encode()))


def _portable(value, owner, **layout):
    text = json.dumps(value, ensure_ascii=False, **layout).replace(owner.engine.prefix, PREFIX)
    return text.replace(f'"host": "{socket.gethostname()}"', '"host": "sample"') + "\n"


def _searches(owner):
    """Each query as the public and as a member, and one click. They fill the query log."""
    searches = []
    with serving(owner) as server:
        for query in QUERIES:
            for roles in ([], ["staff"]):
                url = f"{server.url}/api/search?{urlencode({'q': query})}"
                with urllib.request.urlopen(
                    urllib.request.Request(url, None, bearer(*roles) if roles else {})
                ) as reply:
                    searches.append({"query": query, "roles": roles, "reply": json.load(reply)})
        click = urlencode({"q": "books", "url": f"{library.PUBLIC}/fees.html", "rank": 1})
        urllib.request.urlopen(f"{server.url}/api/click?{click}", b"").close()
        time.sleep(5)  # the log is written in the background
    return searches


if __name__ == "__main__":
    tree, sample = (Path(argument).absolute() for argument in sys.argv[1:])
    with (
        scratch_engine(os.environ["SITESEEK_TEST_ENGINE"]) as engine,
        contextlib.closing(WebSite()) as web,
        tempfile.TemporaryDirectory() as folder,
    ):
        make(tree, sample, install(sample, Path(folder), engine), web)
