"""For tests of the web side: generations written without a crawl, tokens, and a running `siteseek serve`."""

import contextlib
import socket
import subprocess
import time
from datetime import UTC, datetime

import jwt
import msgspec

from catalog.content import Block, Content
from catalog.index import building
from catalog.index.generations import Generation, live_generation, new_index_name
from catalog.index.lease import Lease
from catalog.index.page import Page
from catalog.index.swap import swap

SECRET = "a-secret-for-the-tests-0123456789abcdef"


def token(*roles, secret=SECRET, lifetime=600):
    return jwt.encode({"roles": list(roles), "exp": int(time.time()) + lifetime}, secret, "HS256")


def bearer(*roles, **options):
    return {"Authorization": f"Bearer {token(*roles, **options)}"}


def entry(url, title, *blocks, type="html", language="en", **fields):
    """A page for `publish`. A block may be given as its text."""
    blocks = [Block(block) if isinstance(block, str) else block for block in blocks]
    content = Content(type, title, language=language, blocks=blocks)
    return Page(key=building.digest(url.encode()), site="", url=url, title=title, content=content, **fields)


def publish(engine, site, pages, roles=None):
    """Make these pages the site's live generation, as crawled for these roles."""
    live = live_generation(engine, site)
    generation = Generation(
        replaces=live.index if live else "",
        index=new_index_name(engine, site),
        site=site,
        created=datetime.now(UTC),
        complete=True,
        audiences=[roles] if roles else [],
        pages=len(pages),
    )
    building.create(engine, generation)
    documents = (building.document_of(msgspec.structs.replace(page, site=site)) for page in pages)
    building.write(engine, generation, documents)
    building.close(engine, generation)
    with Lease(engine, site, "crawl") as lease:
        swap(lease, live, generation)
    return generation


@contextlib.contextmanager
def refusing_url():
    """An address that is ours for the while, and refuses every connection."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"


@contextlib.contextmanager
def serving(installation, command="serve"):
    """Yields the process, with `url` set to the scheme, host and port that it printed."""
    if "engine" in installation.tables and "data" not in installation.tables["engine"]:
        installation.tables["engine"]["data"] = "data"  # the admin password stays inside the test's own folder
        installation.save()
    with installation.spawn(command, "--port", "0", stderr=subprocess.PIPE, text=True) as process:
        try:
            line = process.stderr.readline()
            assert "http://127.0.0.1:" in line, line + process.stderr.read()
            process.url = line.split()[-1].rpartition("/")[0]
            yield process
        finally:
            process.terminate()
