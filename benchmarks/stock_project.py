"""The baseline of crawl.py: Scrapy as its tutorial teaches it, with every page's text sent to a default mapping.

stock_project.py INDEX DENY START..., with SITESEEK_TEST_ENGINE naming the engine
"""

import json
import os
import sys

from scrapy.crawler import CrawlerProcess
from scrapy.linkextractors import LinkExtractor
from scrapy.spiders import CrawlSpider, Rule

from catalog.engine import bulk, indices
from tests.support.engines import engine_at

index, deny, *starts = sys.argv[1:]
engine = engine_at(os.environ["SITESEEK_TEST_ENGINE"])
folders = tuple(start.removesuffix("index.html") for start in starts)
waiting: list[bytes] = []


def within_folders(links):
    return [link for link in links if link.url.startswith(folders)]


class Everything(CrawlSpider):
    name = "everything"
    start_urls = starts
    rules = [Rule(LinkExtractor(deny=deny), "keep", follow=True, process_links=within_folders)]

    def keep(self, response):
        if hasattr(response, "text"):
            words = response.xpath("//body//*[not(self::script or self::style)]/text()").getall()
            page = {"url": response.url, "title": response.xpath("//title/text()").get(), "text": " ".join(words)}
            waiting.append(bulk.put(response.url[-500:], page))
        if len(waiting) >= 500:
            bulk.send(engine, index, waiting)
            waiting.clear()


engine.request("PUT", f"/{index}")
quiet = {"LOG_LEVEL": "ERROR", "TELNETCONSOLE_ENABLED": False, "REMOTE_CONTROL_ENABLED": False}
process = CrawlerProcess(quiet | {"CONCURRENT_REQUESTS_PER_DOMAIN": 16})
process.crawl(Everything)
process.start()
bulk.send_all(engine, index, waiting)
indices.refresh(engine, index)
print(json.dumps([{"pages": engine.request("GET", f"/{index}/_count")["count"]}]))
