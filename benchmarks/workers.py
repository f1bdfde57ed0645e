"""Three workers beside one, on a site whose server is slow to answer: python -m benchmarks.workers

Each worker keeps `concurrency` requests in flight. The whole command is timed, with the workers' start and publishing.
"""

import argparse
import time

from benchmarks import generated_site
from benchmarks.harness import installation
from tests.support.crew import Crew
from tests.support.web import WebSite, anchors, file, page


def slow_site(pages: int, latency: float) -> WebSite:
    def slowly(markup: str) -> object:
        return lambda seen: time.sleep(latency) or file(markup, "text/html")

    web, paths = WebSite(), [generated_site.path(number) for number in range(pages)]
    web["/"] = page(anchors(*paths[:: generated_site.SECTION]))
    web.update({path: slowly(generated_site.article(number, pages)) for number, path in enumerate(paths)})
    return web


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, default=2000)
    parser.add_argument("--latency", type=float, default=0.25, help="seconds")
    parser.add_argument("--concurrency", type=int, default=4)
    args = parser.parse_args()
    web, times = slow_site(args.pages, args.latency), {}
    with installation() as siteseek, Crew(siteseek, workers=2):
        for name, spread in (("one", False), ("three", True)):
            siteseek.site(web, name, concurrency=args.concurrency, spread=spread)
            began = time.perf_counter()
            report = siteseek.crawl("--no-wait", name=name)
            times[name] = time.perf_counter() - began
            assert report["state"] == "published" and not report["notes"], report
            print(f"{name:6} {report['pages']:7,} pages {times[name]:7.1f} s {times['one'] / times[name]:6.2f}x")


if __name__ == "__main__":
    main()
