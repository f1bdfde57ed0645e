"""siteseek serve"""

import logging
import os
import signal
import sys
import threading
from typing import Annotated

import typer

from sites.errors import ConfigError, SiteseekError
from siteseek.terminal import ConfigOption, say


def command(
    port: Annotated[int | None, typer.Option(min=0, max=65535, help="Default: web.port, or 8080.")] = None,
    host: Annotated[str | None, typer.Option(help="The address to listen on. Default: web.host, or loopback.")] = None,
    config: ConfigOption = None,
    supervised: Annotated[bool, typer.Option(hidden=True)] = False,
) -> None:
    """Serve the search pages, the API and the widget, without crawling."""
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s", level=logging.WARNING)

    from catalog.engine.connect import connect
    from catalog.engine.ports import announce_port
    from catalog.index.compacting import keep_compact
    from catalog.meaning.memory import keep_warm
    from crawlers.fetching.news_feeds import keep_news_fresh
    from siteseek.first_password import announce_admin
    from siteseek.vectors import keep_vectors
    from webui import create_app
    from webui.api.writes import PUSH_TOKEN
    from webui.searches.usage import usage_of
    from webui.serving import server

    app = create_app(config)
    service = app.extensions["siteseek"]
    web = service.config.web
    listener = server.listen(host or web.host, web.port if port is None else port)
    try:
        connect(service.config.engine, start=not supervised)  # `up` may know a better file than the one just read
    except ConfigError:
        raise
    except SiteseekError as error:
        say(f"{error}\nSearches are answered with 503 until the engine runs.")
    stop = threading.Event()
    for chore in (keep_news_fresh, service.refresher.watch, keep_vectors, keep_warm, keep_compact):
        threading.Thread(target=chore, args=(lambda: service.config, service.engine, stop), daemon=True).start()
    threading.Thread(target=service.searchers.run, args=(stop,), daemon=True).start()
    if os.environ.get(PUSH_TOKEN):  # so that the first request is as quick as the others
        service.refresher.wake()
    say(f"Search page: {web.public_url or server.url_of(listener)}/search")
    announce_admin(service.config, server.url_of(listener))
    usage_of(app).writer.start()  # old entries expire even if nobody searches
    with announce_port(listener.getsockname()[1]):
        server.serve(app, listener, web.threads)
    stop.set()
    service.refresher.close()
    usage_of(app).writer.finish(seconds=3)
