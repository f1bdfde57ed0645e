"""Scrapy's settings. Those that depend on the site are set by the spider."""

BOT_NAME = "siteseek"
SPIDER_MODULES = ["crawlers.spiders"]
COMMANDS_MODULE = "crawlers.commands"
ASYNCIO_EVENT_LOOP = "uvloop.Loop"
LOG_LEVEL = "INFO"
LOG_VERSIONS: list[str] = []
LOG_FORMATTER = "crawlers.spiders.log_format.QuietAboutKnownCauses"

# Nothing listens, and only the web can be fetched: a page cannot lead to file:, ftp:, s3: or data:.
TELNETCONSOLE_ENABLED = False
REMOTE_CONTROL_ENABLED = False
DOWNLOAD_HANDLERS_BASE = {
    "http": "crawlers.fetching.download.HttpHandler",
    "https": "crawlers.fetching.download.HttpHandler",
}
DOWNLOAD_VERIFY_CERTIFICATES = True

# The frontier decides what is visited, and in which order. Scrapy's scheduler holds only the next few requests.
DUPEFILTER_CLASS = "scrapy.dupefilters.BaseDupeFilter"
SCHEDULER_PRIORITY_QUEUE = "scrapy.pqueues.ScrapyPriorityQueue"
SCHEDULER_MEMORY_QUEUE = "scrapy.squeues.FifoMemoryQueue"
SCRAPER_SLOT_MAX_ACTIVE_SIZE = 16 * 1024 * 1024
WARN_ON_GENERATOR_RETURN_VALUE = False
CONCURRENT_ITEMS = 1  # a response gives one item, and Scrapy starts this many tasks for each response
RETRY_EXCEPTIONS = ["scrapy.exceptions.DownloadFailedError"]
RETRY_PRIORITY_ADJUST = 0
RETRY_GIVE_UP_LOG_LEVEL = "INFO"

# These replace Scrapy's own lists. A request passes down this one, and its response comes back up.
# Redirects are not here: the target of one is a link, so it meets the scope and robots.txt like any other.
DOWNLOADER_MIDDLEWARES_BASE = {
    "crawlers.middlewares.failures.FailuresMiddleware": 10,
    "crawlers.middlewares.sources.SourcesMiddleware": 20,
    "crawlers.middlewares.logout.LogoutMiddleware": 50,
    "crawlers.middlewares.routes.RoutesMiddleware": 75,
    "crawlers.middlewares.robots.RobotsMiddleware": 100,
    "crawlers.middlewares.resuming.ResumingMiddleware": 200,
    "scrapy.downloadermiddlewares.retry.RetryMiddleware": 550,
    "crawlers.middlewares.throttle.ThrottleMiddleware": 600,
    "crawlers.middlewares.login.LoginMiddleware": 650,
    "crawlers.middlewares.cookies.CookiesMiddleware": 700,
    "scrapy.downloadermiddlewares.httpproxy.HttpProxyMiddleware": 750,
}
# What the spider found passes up this one, from the highest number.
SPIDER_MIDDLEWARES_BASE = {
    "crawlers.middlewares.identity.IdentityMiddleware": 100,
    "crawlers.middlewares.sampling.SamplingMiddleware": 125,
    "crawlers.middlewares.logout.LogoutLinksMiddleware": 150,
    "crawlers.middlewares.doubts.DoubtsMiddleware": 175,
    "crawlers.middlewares.directives.DirectivesMiddleware": 200,
    "crawlers.middlewares.not_found.NotFoundMiddleware": 300,
    "crawlers.middlewares.render.RenderMiddleware": 400,
}
ITEM_PIPELINES = {"pipelines.storing.StorePipeline": 100}
EXTENSIONS_BASE = {"crawlers.jobs.crawling.lifecycle.Lifecycle": 10}
