"""A portable catalog's size against its site's HTML: python -m benchmarks.export_size FOLDER...

Each folder's HTML files are crawled into SITESEEK_TEST_ENGINE, exported, removed and imported again.
"""

import sys
from pathlib import Path

from benchmarks import harness
from catalog.index import building
from catalog.index.generations import live_generations

TARGET = 0.2


def measure(site: Path) -> bool:
    with harness.installation() as installation:
        engine = installation.engine
        installation.site([str(site.resolve())], base_url="https://example.org/", allow=r"\.html$")
        installation.crawl()
        exported = installation.json("export", "main", "main.catalog")
        crawled = dict(building.entries_of(engine, live_generations(engine)["main"]))
        installation.json("remove", "main")
        installation.json("import", "main.catalog")
        same = dict(building.entries_of(engine, live_generations(engine)["main"])) == crawled
    html = sum(path.stat().st_size for path in site.rglob("*.html") if path.is_file())
    share = exported["bytes"] / html
    print(f"{site.name}: {exported['pages']:,} pages, {html / 1e6:.1f} MB of HTML, catalog {share:.1%}, same: {same}")
    return same and share <= TARGET


if __name__ == "__main__":
    results = [measure(Path(folder)) for folder in sys.argv[1:] or sys.exit(__doc__)]
    sys.exit(0 if all(results) else 1)
