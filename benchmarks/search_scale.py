"""Search times as a generated site grows: python -m benchmarks.search_scale [SMALL LARGE]

The articles are published without a crawl. The sites are then asked in turn, through /api/search, for words of their
titles, which follow Zipf's law: the commonest are on every page. No query is asked twice.
"""

import argparse
import random
import statistics
import time
from collections.abc import Mapping

from benchmarks import generated_site
from benchmarks.generated_site import path, title, words
from benchmarks.harness import installation
from catalog.content import Block, Content
from catalog.history.runs import create_run
from catalog.index.building import document_of
from catalog.index.compacting import NEW_SLACK, compact
from catalog.index.generations import live_generations
from catalog.index.lease import Lease
from catalog.index.page import Page
from pipelines.publishing.release import release
from tests.support.installation import Installation
from webui import create_app

BASE = "https://example.org"
SEARCHES, WARM_UP = 800, 400


def article(site: str, number: int, pages: int) -> Page:
    """What a crawl makes of `generated_site.article`."""
    chance, url = random.Random(number), BASE + path(number)
    blocks = [Block(title(number), "h1", heading=title(number))]
    for part in range(4):
        heading, anchor = words(chance, 3).capitalize(), f"part-{part}"
        texts = [f"{words(chance, 45).capitalize()}. {title(chance.randrange(pages))}." for _ in range(2)]
        blocks += [Block(heading, "h2", anchor=anchor, heading=heading, ids=anchor)]
        blocks += [Block(text, anchor=anchor, heading=heading) for text in texts]
    content = Content("html", blocks=blocks, language="en")
    links = {"link_texts": [title(number)], "inbound": chance.randint(4, 16)}
    return Page(key=url, site=site, url=url, title=title(number), content=content, **links)


def publish(siteseek: Installation, site: str, pages: int) -> None:
    siteseek.site([BASE], site)
    documents = (document_of(article(site, number, pages)) for number in range(pages))
    with Lease(siteseek.engine, site, "benchmark") as lease:
        release(lease, create_run(siteseek.engine, site, None), documents, [], expected=pages)


def search_times(siteseek: Installation, sizes: Mapping[str, int]) -> dict[str, list[float]]:
    client = create_app(siteseek.path).test_client()

    def timed(site: str, query: str) -> float:
        began = time.perf_counter()
        assert client.get("/api/search", query_string={"q": query, "site": site}).json["hits"]
        return 1000 * (time.perf_counter() - began)

    queries = list(dict.fromkeys(generated_site.queries(min(sizes.values()), 3 * SEARCHES)))[:SEARCHES]
    rows = [{site: timed(site, query) for site in sizes} for query in queries]
    return {site: [row[site] for row in rows[WARM_UP:]] for site in sizes}


def report(times: Mapping[str, list[float]]) -> None:
    tails = [statistics.quantiles(each, n=20)[-1] for each in times.values()]
    for (site, each), tail in zip(times.items(), tails, strict=True):
        print(f"{site}: median {statistics.median(each):5.1f} ms, 95th percentile {tail:5.1f} ms")
    print(f"95th percentile, large / small: {tails[1] / tails[0]:.2f} (target 2)")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", nargs="*", type=int, default=[10_000, 100_000])
    sizes = dict(zip(("small", "large"), parser.parse_args().sizes, strict=True))
    with installation() as siteseek:
        siteseek.tables["insight"] = {"query_log": False}
        for site, pages in sizes.items():
            publish(siteseek, site, pages)
        for generation in live_generations(siteseek.engine).values():
            compact(siteseek.engine, generation, NEW_SLACK)  # as a server does
        report(search_times(siteseek, sizes))


if __name__ == "__main__":
    main()
