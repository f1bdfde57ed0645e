"""Mean reciprocal rank in the top ten, on manuals' own index entries: python -m benchmarks.ranking FOLDER [MANUAL...]

Each MANUAL is a subfolder of FOLDER, and is crawled as one site with default settings, without its index pages.
"""

import argparse
from collections import defaultdict
from pathlib import Path
from statistics import mean

from flask.testing import FlaskClient

from benchmarks.harness import NOT_PAGES, installation, served
from benchmarks.index_queries import Query, index_of, queries
from webui import create_app

GIVEAWAYS = ["bookindex", "genindex", r"-Index\.html", NOT_PAGES]


def reciprocal_rank(client: FlaskClient, manual: str, base: str, query: Query) -> float:
    reply = client.get("/api/search", query_string={"q": query.text, "site": manual, "size": 10})
    for rank, hit in enumerate(reply.get_json()["hits"], 1):
        page = hit["url"].removeprefix(f"{base}/{manual}/")
        if {page, page + "index.html"} & query.pages:
            return 1 / rank
    return 0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("manuals", nargs="*", default=["postgres", "python"])
    parser.add_argument("--terms", type=int, default=300, help="for each manual; half as many get a typo")
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    asked = {manual: queries(args.folder / manual, args.terms, args.seed) for manual in args.manuals}
    means: dict[str, dict[str, float]] = defaultdict(dict)
    with served(args.folder) as base, installation() as siteseek:
        for manual in asked:
            deny = [*GIVEAWAYS, f"/{index_of(args.folder / manual).name}"]
            siteseek.site([f"{base}/{manual}/index.html"], manual, deny=deny)
        siteseek.spawn("crawl").wait()
        client = create_app(siteseek.path).test_client()
        for manual, its_queries in asked.items():
            ranks = defaultdict(list)
            for query in its_queries:
                ranks[query.kind].append(reciprocal_rank(client, manual, base, query))
            for kind, each in ranks.items():
                means[kind][manual] = mean(each)
    for kind, by_manual in means.items():
        each = ", ".join(f"{manual} {value:.3f}" for manual, value in by_manual.items())
        print(f"{kind}: {mean(by_manual.values()):.3f} ({each})")


if __name__ == "__main__":
    main()
