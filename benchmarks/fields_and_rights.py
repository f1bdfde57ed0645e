"""Search with rights and five fields, beside search without them: python -m benchmarks.fields_and_rights FOLDER

The folder's HTML files are given meta tags, and are crawled twice into SITESEEK_TEST_ENGINE. Queries are drawn from the
site's headings. Each is asked once of each installation, in an order that turns, so that no kept result answers.
"""

import os
import random
import shutil
import statistics
import sys
import tempfile
from pathlib import Path

from benchmarks import harness
from benchmarks.search_latency import drawn_queries, timed
from catalog.index.generations import live_generation
from tests.support.installation import Installation
from tests.support.serving import SECRET, bearer
from webui import create_app

TARGET = 1.2
QUERIES = 2000  # the first fifth warm up. With a few hundred, the ratio of the medians varies by a tenth
FIELDS = {
    "team": {"meta": "team"},
    "owner": {"meta": "owner"},
    "tags": {"meta": "tags", "split": ","},
    "cost": {"meta": "cost", "type": "number"},
    "review": {"meta": "review", "type": "date"},
}
ACCESS = {"/a": ["staff"], "/s": ["staff", "hr"], "/x": ["hr"], "/q": ["board"]}


def tagged(source: Path, copy: Path) -> None:
    """A tenth of the pages name roles of their own, and half of those are closed to the visitor."""
    shutil.copytree(source, copy, ignore_dangling_symlinks=True)
    chance = random.Random(1)
    for path in sorted(copy.rglob("*.html")):
        tags = {
            "team": f"Team {chance.randrange(12)}",
            "owner": f"Person {chance.randrange(300)}",
            "tags": ", ".join(f"topic{chance.randrange(50)}" for _ in range(3)),
            "cost": f"£{chance.lognormvariate(4, 1.5):,.2f}",
            "review": f"{chance.randint(2015, 2026)}-{chance.randint(1, 12):02}-15",
            "siteseek-roles": chance.choice(["staff", "legal"]) if chance.random() < 0.1 else "",
        }
        head = "".join(f'<meta name="{name}" content="{value}">' for name, value in tags.items() if value).encode()
        path.write_bytes(path.read_bytes().replace(b"</head>", head + b"</head>", 1))


def crawled(siteseek: Installation, folder: Path, **keys: object) -> None:
    siteseek.tables |= {"ranking": {"meaning": False}, "insight": {"query_log": False}}
    siteseek.site([str(folder)], base_url="https://example.org/", allow=r"\.html$", **keys)
    assert siteseek.crawl()["state"] == "published"


def main(site: Path) -> bool:
    os.environ["SITESEEK_TOKEN_SECRET"] = SECRET
    with tempfile.TemporaryDirectory() as scratch, harness.installation() as plain, harness.installation() as full:
        tagged(site, copy := Path(scratch, "site"))
        crawled(plain, site.resolve())
        crawled(full, copy, fields=FIELDS, access=ACCESS)
        generation = live_generation(plain.engine, "main")
        assert generation
        queries = drawn_queries(plain.engine, generation.index, QUERIES)
        member = bearer("staff", lifetime=3600)
        kinds = {"without": (create_app(plain.path), {}), "with": (create_app(full.path), member)}
        clients = {kind: (app.test_client(), headers) for kind, (app, headers) in kinds.items()}

        def ask(kind: str, query: str) -> float:
            client, headers = clients[kind]

            def get(text: str) -> None:
                reply = client.get("/api/search", query_string={"q": text}, headers=headers)
                assert reply.status_code == 200 and len(reply.json["fields"]) == len(FIELDS) * (kind == "with")

            return timed(get, query)

        rows = [{kind: ask(kind, query) for kind in list(kinds)[:: (-1) ** n]} for n, query in enumerate(queries)]
    times = {kind: [row[kind] for row in rows[len(rows) // 5 :]] for kind in kinds}
    for kind, each in times.items():
        print(f"{kind:8} median {statistics.median(each):6.1f} ms, mean {statistics.mean(each):6.1f} ms")
    ratio = statistics.median(times["with"]) / statistics.median(times["without"])
    print(f"with / without, of the medians: {ratio:.2f} (target {TARGET})")
    return ratio <= TARGET


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    sys.exit(0 if main(Path(sys.argv[1])) else 1)
